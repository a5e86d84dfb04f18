"""Folders for results, which must never overwrite a session's own files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from closedloop.errors import InputError
from closedloop.session.info import FILE


@contextmanager
def output_folder(out: Path) -> Iterator[Path]:
    """Make `out`, or use `derived/` inside it if it is a session. A failure to write there is bad input."""
    folder = out / "derived" if (out / FILE).exists() else out
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
    except OSError as error:
        raise InputError(
            f"{error.filename or folder} cannot be written: {error.strerror}. Close it, or choose another folder."
        ) from error
