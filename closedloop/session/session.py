"""Open a session."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from closedloop.errors import InputError
from closedloop.session.info import FILE, read_info

if TYPE_CHECKING:
    from pandas import DataFrame


class Session:
    """A session folder. Each table is read when it is first used."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.info = read_info(path)
        """The contents of `session.json`."""

    @property
    def status(self) -> str:
        return str(self.info["status"])

    @property
    def simulated(self) -> bool:
        return bool(self.info["simulated"])

    @cached_property
    def frames(self) -> "DataFrame":
        return self._read("frames")

    @cached_property
    def tracks(self) -> "DataFrame":
        return self._read("tracks")

    @cached_property
    def light(self) -> "DataFrame":
        return self._read("light")

    @cached_property
    def photodiode(self) -> "DataFrame":
        return self._read("photodiode")

    @cached_property
    def events(self) -> "DataFrame":
        events = self._read("events")
        events["detail"] = events["detail"].str.removeprefix("'")
        return events

    def _read(self, table: str) -> "DataFrame":
        from closedloop.session.columns import (
            from_csv,
        )  # slow to import, and listing sessions does not need it

        return from_csv(self.path, table).to_pandas()

    def __repr__(self) -> str:
        return f"<Session {self.path}: {self.status}{', simulated' if self.simulated else ''}>"


def load_session(path: str | Path) -> Session:
    """Open a session folder, finished or not. This never runs code from it."""
    folder = Path(path).expanduser().resolve()
    return Session(folder.parent if folder.name == FILE else folder)


def find_sessions(paths: Iterable[str | Path]) -> list[Session]:
    """Every session at or below `paths`, once each."""
    folders: list[Path] = []
    for path in paths:
        found = sorted(file.parent for file in Path(path).expanduser().resolve().rglob(FILE))
        if not found:
            raise InputError(f"There is no session in {path}. Give a session's folder, or a folder of them.")
        folders += found
    return [Session(folder) for folder in dict.fromkeys(folders)]
