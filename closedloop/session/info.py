"""`session.json`."""

import json
from pathlib import Path
from typing import Any, TypeAlias

from closedloop.errors import InputError
from closedloop.files.text import read_text, replace_text

FORMAT = 1
FILE = "session.json"
Info: TypeAlias = dict[str, Any]


def read_info(folder: Path) -> Info:
    path = folder / FILE
    if not path.is_file():
        raise InputError(f"{folder} is not a session: it has no {FILE}.")
    try:
        info: Info = json.loads(read_text(path))
        is_newer = info["format"] > FORMAT
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a copy.") from error
    if is_newer:
        raise InputError(f"{folder} has format {info['format']}, and this version reads {FORMAT}. Upgrade closedloop.")
    return info


def write_info(folder: Path, info: Info) -> None:
    replace_text(folder / FILE, json.dumps(info, indent=2, ensure_ascii=False, allow_nan=False))


def cues_in(info: Info, arena: Info) -> dict[str, Info]:
    protocol = info["protocol"]
    return {name: protocol["cue"][name] for name in protocol["conditions"].get(arena["condition"], protocol["cue"])}
