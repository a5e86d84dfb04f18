"""`session.json`."""

import json
import os
import time
from pathlib import Path
from typing import Any, TypeAlias

from closedloop.errors import InputError
from closedloop.files.text import read_text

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
    """Replace the file in one step, so that it is always whole."""
    draft = folder / f"{FILE}.part"
    with draft.open("w", encoding="utf-8") as file:
        json.dump(info, file, indent=2, ensure_ascii=False, allow_nan=False)
        file.flush()
        os.fsync(file.fileno())
    for tries_left in range(20, -1, -1):
        try:
            draft.replace(folder / FILE)
            return
        except PermissionError:  # Windows refuses while a reader or a virus scanner has it open
            if not tries_left:
                raise
            time.sleep(0.05)
