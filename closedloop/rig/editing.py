"""Make a rig's file, and write what was measured into it."""

import datetime
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import tomlkit

from closedloop.description import as_name
from closedloop.errors import InputError
from closedloop.files.draft import Draft
from closedloop.rig.rig import DraftRig


def record(path: Path, what: str, changes: Mapping[tuple[str, ...], Any], **details: Any) -> None:
    """Set each key, and note today's date under `[calibrated]`. A result that is no valid rig is not written."""
    draft, note = Draft(DraftRig, path), tomlkit.inline_table()
    note.update({"date": datetime.date.today()} | {key: value for key, value in details.items() if value is not None})
    draft.set({**changes, ("calibrated", what): note})
    draft.checked()
    try:
        draft.save()
    except InputError as error:
        raise InputError(f"{error} What was measured: {dict(changes)}") from error


def new_rig(path: Path) -> Path:
    """Write a simulated rig to start from, named after its file."""
    draft = Draft(
        DraftRig, path, (resources.files("closedloop_protocols") / "new-rig.toml").read_text(encoding="utf-8")
    )
    draft.set({("name",): as_name(path.stem)})
    draft.save()
    return draft.path
