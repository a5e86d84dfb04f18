"""Change a rig's file, and keep its comments."""

import datetime
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from closedloop.errors import InputError
from closedloop.files.mistakes import checked
from closedloop.files.text import read_text
from closedloop.rig.rig import DraftRig


def record(path: Path, what: str, changes: Mapping[tuple[str, ...], Any], **details: Any) -> None:
    """Set each key, and note today's date under `[calibrated]`. A result that is no valid rig is not written."""
    document = tomlkit.parse(read_text(path))
    note = tomlkit.inline_table()
    note.update({"date": datetime.date.today()} | {key: value for key, value in details.items() if value is not None})
    for (*tables, last), value in {**changes, ("calibrated", what): note}.items():
        table: Any = document
        for name in tables:
            table = table.setdefault(name, {})
        table[last] = value
    text = tomlkit.dumps(document)
    checked(DraftRig, tomllib.loads(text), path)
    draft = path.with_name(path.name + ".part")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. What was measured: {dict(changes)}") from error
