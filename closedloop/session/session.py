"""Open a session."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from closedloop.errors import InputError
from closedloop.files.text import read_bytes
from closedloop.session.annotations import annotate, read_annotations
from closedloop.session.info import FILE, read_info

if TYPE_CHECKING:
    from pandas import DataFrame

    from closedloop.files.inputs import Inputs

UNFINISHED = ".unfinished-"
"""Begins the name of a folder in which a job of a batch is written, until it is whole."""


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

    @property
    def excluded(self) -> str:
        """Why it is left out of its series and of every analysis. Empty if it is not."""
        return str(read_annotations(self.path)["excluded"] or "")

    def exclude(self, reason: str) -> None:
        """Leave it out, without touching its data."""
        if not reason.strip():
            raise InputError("Give the reason for excluding it.")
        annotate(self.path, f"Excluded: {reason}", excluded=reason)

    def include(self) -> None:
        annotate(self.path, "Taken in again.", excluded="")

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

    def inputs(self) -> "Inputs":
        """Its own copies, in place of the files that its protocol and rig named."""
        from closedloop.files.inputs import Inputs

        copies = {Path(named): self.path / "inputs" / Path(copy).name for named, copy in self.info["inputs"].items()}
        return Inputs({named: read_bytes(copy) for named, copy in copies.items()})

    def _read(self, table: str) -> "DataFrame":
        from closedloop.session.columns import from_csv  # slow to import, and listing sessions does not need it

        return from_csv(self.path, table).to_pandas()

    def __repr__(self) -> str:
        return f"<Session {self.path}: {self.status}{', simulated' if self.simulated else ''}>"


def load_session(path: str | Path) -> Session:
    """Open a session folder, finished or not. This never runs code from it."""
    folder = Path(path).expanduser().resolve()
    return Session(folder.parent if folder.name == FILE else folder)


def session_folders(path: str | Path) -> list[Path]:
    """At or below `path`."""
    files = Path(path).expanduser().resolve().rglob(FILE)
    return sorted(file.parent for file in files if not file.parent.parent.name.startswith(UNFINISHED))


def find_folders(paths: Iterable[str | Path]) -> list[Path]:
    """Of every session at or below `paths`, once each."""
    folders: list[Path] = []
    for path in paths:
        if not (found := session_folders(path)):
            raise InputError(f"There is no session in {path}. Give a session's folder, or a folder of them.")
        folders += found
    return list(dict.fromkeys(folders))


def find_sessions(paths: Iterable[str | Path]) -> list[Session]:
    return list(map(Session, find_folders(paths)))


def that_count(sources: Iterable[Session | Path], unfinished: bool = False) -> tuple[list[Session], list[str]]:
    """Those that count, in a series and in an analysis, and a sentence for each of the others.

    Of a job that was done twice, the later counts.
    """
    counted, notes = dict[str, Session](), []
    for source in sources:
        try:
            session = source if isinstance(source, Session) else Session(source)
            reason = session.excluded
        except InputError as error:
            notes.append(f"A session is left out. {error}")
            continue
        info, name = session.info, session.path.name
        identity = info.get("job") or str([info["started"], info["seed"], info["arenas"], info["protocol"]["name"]])
        if session.status != "complete" and not unfinished:
            notes.append(f"{name} is left out: its status is {session.status}. --unfinished takes it in.")
        elif reason:
            notes.append(f"{name} is left out: it was excluded ({reason}).")
        elif counted.setdefault(identity, session) is not session:
            older, counted[identity] = sorted([session, counted[identity]], key=lambda one: one.info["started"])
            notes.append(f"{older.path.name} is left out: it is a copy of {counted[identity].path.name}.")
    return list(counted.values()), notes


def counted_in(out: Path) -> list[Session]:
    return that_count(session_folders(out))[0]
