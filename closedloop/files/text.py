"""Text from a user's file."""

import io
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
