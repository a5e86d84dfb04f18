"""A session's table that a spreadsheet has saved again."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from closedloop.errors import InputError
from closedloop.files.tables import TRUTHS, Table, parse_table
from closedloop.files.text import decode


def read_resaved(path: Path, data: bytes, types: dict[str, Any], vocabulary: dict[str, Any]) -> Any:
    """As it was written, and in that order."""
    table = parse_table(path, decode(data, path), list(types))
    words = {
        name: {word.casefold(): word for word in known.drop_null().to_pylist()} for name, known in vocabulary.items()
    }
    columns = {}
    for name, kind in types.items():
        if name in words or kind == pa.bool_():
            columns[name] = _worded(table, name, words.get(name, TRUTHS), kind)
        elif kind == pa.string():
            columns[name] = pa.array([text or None for text in table.text(name)], kind)
        else:
            numbers = table.numbers(name, with_gaps=name not in ("t_s", "frame"))
            if kind == pa.int64() and (odd := np.flatnonzero(np.nan_to_num(numbers) % 1)).size:
                raise InputError(f"{table.place(odd[0])}: {name} is no whole number. Restore it from a copy.")
            columns[name] = pa.array(numbers, from_pandas=True).cast(kind)
    order = next(keys for keys in (["detected_s"], ["frame", "animal"], ["frame"], ["t_s"]) if set(keys) <= set(types))
    return pa.table(columns).sort_by([(key, "ascending") for key in order])


def _worded(table: Table, name: str, known: dict[str, Any], kind: Any) -> Any:
    codes, words = table.codes(name, with_gaps=True)
    for code, word in enumerate(words):
        if word.casefold() not in known:
            place, choices = table.place(int(np.argmax(codes == code))), ", ".join(known)
            raise InputError(f'{place}: {name} is "{word}", and was one of {choices}. Restore it from a copy.')
    return pa.array([known[word.casefold()] for word in words], kind).take(pa.array(codes, mask=codes < 0))
