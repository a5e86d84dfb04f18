"""Between rows in memory and the text of the session's tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from closedloop.errors import InputError
from closedloop.records import NOBODY, TABLES, Quality, Rows, State
from closedloop.session.info import Info, read_info

DECIMALS = {"_mm_s": 4, "_s": 6, "_ms": 4, "_mm": 4, "_deg": 2, "": 7}
"""By the end of a column's name: a microsecond, a tenth of a micron."""
SPREADSHEET_ROWS = 1_048_575
WORDED = ("arena", "channel", "state", "quality")
FORMULA_STARTS = ("=", "+", "-", "@", "'")


def vocabulary(info: Info) -> dict[str, Any]:
    """The words that stand in the tables for numbered things."""
    words = {
        "arena": [arena["name"] for arena in info["arenas"]],
        "channel": info["channels"],
        "state": [None if state is State.UNKNOWN else state.name.lower() for state in State],
        "quality": [quality.name.lower() for quality in Quality],
    }
    return {column: pa.array(names, pa.string()) for column, names in words.items()}


def to_table(rows: Rows, words: dict[str, Any]) -> Any:
    """Rows exactly as they will read back from the file."""
    return pa.table({name: _to_column(name, rows[name], words) for name in rows.dtype.names or ()})


def _to_column(name: str, values: Rows, words: dict[str, Any]) -> Any:
    if values.dtype.kind == "f":
        decimals = next(places for ending, places in DECIMALS.items() if name.endswith(ending))
        return pa.array(values.round(decimals) + 0.0, mask=np.isnan(values))  # adding zero removes its sign
    if values.dtype.kind == "U":
        return pa.array([_as_cell(text) for text in values.tolist()], pa.string())
    numbers = pa.array(values.astype(np.int64), mask=values == NOBODY)
    return words[name].take(numbers) if name in words else numbers


def _as_cell(text: str) -> str | None:
    """On one line, and behind an apostrophe if a spreadsheet would take it for a formula."""
    text = " ".join(text.split())
    return "'" + text if text.startswith(FORMULA_STARTS) else text or None


def to_csv(table: Any) -> bytes:
    quoting = "needed" if "detail" in table.column_names else "none"  # only free text can hold a comma
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting))
    return bytes(sink.getvalue())


def write_frame(table: Any, path: Path) -> None:
    """Save a DataFrame, with its text kept as text for spreadsheets."""
    texts = table.select_dtypes(exclude=["number", "bool"]).map(
        lambda cell: _as_cell(cell) if isinstance(cell, str) else cell
    )
    table.assign(**texts).to_csv(path, index=False, lineterminator="\n")


def from_csv(folder: Path, table: str, columns: list[str] | None = None) -> Any:
    """Read a table, without a last row that is still being written or was cut short."""
    path, dtype = folder / f"{table}.csv", TABLES[table]
    kinds = {"f": pa.float64(), "i": pa.int64(), "b": pa.bool_(), "U": pa.string()}
    types = {name: pa.string() if name in WORDED else kinds[dtype[name].kind] for name in dtype.names or ()}
    options = pyarrow.csv.ConvertOptions(
        column_types=types, include_columns=columns, null_values=[""], strings_can_be_null=True
    )
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Restore it from a copy.") from error
    info = read_info(folder)
    if (read := _as_written(data, types, options, info)) is None:
        from closedloop.session.resaved import read_resaved  # rarely needed

        read = read_resaved(path, data, types, vocabulary(info)).select(columns or list(types))
    ends_s = read["t_s"][-1].as_py() if len(read) == SPREADSHEET_ROWS and "t_s" in read.column_names else np.inf
    if ends_s < info.get("timing", {}).get("duration_s", 0) - 1:
        raise InputError(f"{path} was cut off at a spreadsheet's last row. Restore it from a copy.")
    return read


def _as_written(data: bytes, types: dict[str, Any], options: Any, info: Info) -> Any:
    """None if another program has saved it since."""
    whole, last_row = data.rfind(b"\n") + 1, data[data.rfind(b"\n") + 1 :]
    if not data.startswith(",".join(types).encode() + b"\n"):
        return None
    if info["status"] != "running" and last_row.count(b",") >= len(types) - 1:
        return None
    try:
        read = pyarrow.csv.read_csv(pa.py_buffer(data)[:whole], convert_options=options)
    except pa.ArrowInvalid:
        return None
    for name, words in vocabulary(info).items():
        if name in read.column_names and not set(read[name].unique().to_pylist()) <= {None, *words.to_pylist()}:
            return None
    frames = read["frame"].to_numpy() if "frame" in read.column_names else np.empty(0)
    is_tidy = ("t_s" not in read.column_names or np.isfinite(read["t_s"].to_numpy()).all()) and (
        np.diff(frames) >= 0
    ).all()
    return read if is_tidy else None
