"""Sessions that come out the same each time, so that a batch can skip those done and repeat any that is cut off."""

import contextlib
import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from closedloop.errors import InputError, RunFailed
from closedloop.loop.plan import Plan
from closedloop.session.session import UNFINISHED, Session, session_folders
from closedloop.session.writer import claim


def keyed(plan: Plan, *more: object) -> Plan:
    """With a fingerprint of all that it will do. `more` stands in for its camera's path."""
    info = plan.describe()
    camera = {key: value for key, value in info["rig"]["camera"].items() if key != "path"}
    partners = [arena.partner and Session(arena.partner.session).info["job"] for arena in plan.arenas]
    arenas = [arena | {"partner": partner} for arena, partner in zip(info["arenas"], partners, strict=True)]
    text = json.dumps([plan.seed, info["protocol"], info["rig"] | {"camera": camera}, arenas, more], sort_keys=True)
    return replace(plan, job=hashlib.sha256(text.encode()).hexdigest()[:16])


def done_in(out: Path) -> dict[str | None, Path]:
    """The complete sessions, by job."""
    done = {}
    for folder in session_folders(out):
        with contextlib.suppress(InputError):  # one that is damaged is done again
            if (info := Session(folder).info).get("job") and info["status"] == "complete":
                done[info["job"]] = folder
    return done


class Job(NamedTuple):
    plan: Plan
    folder: Path
    """Where its session is to be."""


def do(job: Job) -> Path:
    """In this process. The session appears only once it has ended, so a worker that is killed leaves no half of one."""
    from closedloop.loop.solo import run_solo  # only the workers need it

    plan, folder = job
    aside = folder.with_name(f"{UNFINISHED}{plan.job}")
    shutil.rmtree(aside, ignore_errors=True)
    if plan.job in done_in(folder):  # its worker died before its answer was fetched
        return folder
    try:
        return _bring_out(run_solo(plan, aside, folder.name), folder)
    except RunFailed as failure:
        raise RunFailed(failure.reason, failure.path and _bring_out(failure.path, folder)) from None


def _bring_out(made: Path, wanted: Path) -> Path:
    folder = claim(wanted, made.rename)
    made.parent.rmdir()
    return folder
