"""A session at a glance."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc

from closedloop.errors import InputError
from closedloop.session import columns
from closedloop.session.session import Session


class Glance(NamedTuple):
    path: Path
    status: str
    reason: str
    started: str = ""
    protocol: str = ""
    condition: str = ""
    group: str = ""
    simulated: bool = False
    duration_s: float | None = None
    skipped_percent: float | None = None
    head_known_percent: float | None = None
    turns: int | None = None
    excluded: str = ""


def glance(folder: Path) -> Glance:
    """One that cannot be read has the status "damaged"."""
    try:
        session = Session(folder)
        info, timing = session.info, session.info.get("timing")
        named = [
            ", ".join(dict.fromkeys(arena[key] or "" for arena in info["arenas"])) for key in ("condition", "group")
        ]
        started = f"{datetime.fromisoformat(info['started']):%Y-%m-%d %H:%M:%S}"
        found = Glance(folder, session.status, info["reason"], started, info["protocol"]["name"], named[0], named[1])
        found = found._replace(simulated=session.simulated, excluded=session.excluded, turns=info.get("turns"))
        if not (timing and timing["frames"]):
            return found
        return found._replace(
            duration_s=timing["duration_s"],
            skipped_percent=skipped_percent(timing),
            head_known_percent=_head_known_percent(folder),
        )
    except InputError as error:
        return Glance(folder, "damaged", str(error), protocol=folder.name)


def skipped_percent(timing: dict[str, int]) -> float:
    return 100 * timing["skipped"] / max(timing["frames"] + timing["skipped"], 1)


@lru_cache(maxsize=100_000)
def _head_known_percent(folder: Path) -> float:
    """Only of a session that has ended, and so never changes."""
    qualities = columns.from_csv(folder, "tracks", ["quality"])["quality"]
    return 100 * float(pc.mean(pc.equal(qualities, "ok")).as_py() or 0.0)
