"""Text from a user's file, and back."""

import io
import os
import time
from pathlib import Path

from closedloop.errors import InputError

LARGEST_BYTES = 1 << 30


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise InputError(f"{path} is over the limit of {LARGEST_BYTES >> 30} GB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error


def decode(content: bytes, path: Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8 (in Excel, as CSV UTF-8).") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def replace_text(path: Path, text: str) -> None:
    """In one step, so that the file is always whole."""
    path = path.resolve()
    draft = path.with_name(f"{path.name}.part")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    for tries_left in range(20, -1, -1):
        try:
            draft.replace(path)
            return
        except PermissionError:  # Windows refuses while a reader or a virus scanner has it open
            if not tries_left:
                raise
            time.sleep(0.05)
