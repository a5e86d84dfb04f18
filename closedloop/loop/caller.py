"""A run, as the window, the command or a script holds it."""

import contextlib
import os
import pickle
import signal
import time
from pathlib import Path
from typing import NamedTuple

import cloudpickle

from closedloop.errors import InputError, RunFailed
from closedloop.loop import aftermath
from closedloop.loop.family import Child
from closedloop.loop.plan import Plan
from closedloop.loop.shared import Phase, Shared
from closedloop.loop.view import Glimpse, View
from closedloop.records import Floats, Rows
from closedloop.session.annotations import annotate
from closedloop.session.cohort import Kind, kinds_in
from closedloop.session.session import Session

WIND_DOWN_S = 0.25
"""How long a loop whose supervisor has died is given to go dark by itself."""


class Progress(NamedTuple):
    armed: bool
    """The devices are open and dark, and the plate is steady."""
    started: bool
    plate_c: Floats
    t_s: float
    duration_s: float
    frames: int
    skipped: int
    latency_ms: float
    """The median of the last few frames."""
    turns: int


class LiveAverage(NamedTuple):
    turns: int
    curve: Floats
    """Rows of lag_s, mean, low and high."""


class Run:
    """It opens its devices at once, and waits in the dark for `begin`."""

    def __init__(self, plan: Plan, out: Path) -> None:
        self._orders = aftermath.Orders.of(plan, out)
        jobs = cloudpickle.dumps(plan), pickle.dumps(self._orders)
        self._shared = Shared()
        self._supervisor = Child("closedloop.loop.supervisor", self._shared)
        self._shared.close()
        self._view, self._seen, self._notes = View(self._shared), dict[str, int](), list[tuple[float, str]]()
        self._session: Session | None = None
        for job in jobs:
            self._supervisor.give(job)

    def progress(self) -> Progress:
        loop, status = self._shared.loop, self._shared.supervisor
        counts = (status[name].item() for name in ("frames", "skipped", "latency_ms", "turns"))
        times_s = float(status["t_s"]), float(loop["duration_s"])
        stage = bool(status["armed"]), bool(loop["started_unix_s"]), status["plate_c"].copy()
        return Progress._make([*stage, *times_s, *counts])

    def averages(self) -> dict[Kind, LiveAverage]:
        """The turn-triggered averages so far."""
        kinds, status = dict.fromkeys(kinds_in(self._orders.info).values()), self._shared.supervisor
        return dict(zip(kinds, map(LiveAverage, status["averaged"].tolist(), status["average"].copy()), strict=False))

    def glimpse(self) -> Glimpse | None:
        """A new picture, if there is one. This, `note` and `swap` are for a plan that is `watched`."""
        return self._view.take()

    def new_rows(self, table: str) -> Rows:
        """Those since it was last asked, without waiting for the disk."""
        rows, self._seen[table] = self._shared.rings[table].since(self._seen.get(table, 0))
        return rows

    def now_s(self) -> float:
        loop = self._shared.loop
        return float(time.perf_counter() - loop["origin_s"]) if loop["started_unix_s"] else 0.0

    def note(self, t_s: float, text: str) -> None:
        """Log it as an event. One that comes too late for that goes into the session's annotations."""
        self._notes.append((t_s, text))
        self._supervisor.tell("note", f"{t_s} {text}")
        if self._session:
            self._keep_late_notes(self._session)

    def _keep_late_notes(self, session: Session) -> None:
        logged = int((session.events["event"] == "note").sum()) if self._notes else 0
        while len(self._notes) > logged:
            annotate(session.path, "At {:.1f} s: {}".format(*self._notes.pop(logged)))

    def swap(self, animal: int) -> None:
        """Exchange its head and tail."""
        self._supervisor.tell("swap", str(animal))

    def begin(self) -> None:
        """Let it start, as soon as it is armed."""
        self._supervisor.tell("go")

    def stop(self, reason: str) -> None:
        self._supervisor.tell("stop", reason)
        self._shared.loop["halt"] = reason

    def has_ended(self, within_s: float) -> bool:
        return self._supervisor.has_ended(within_s)

    def finish(self) -> Session:
        """Wait for the end. Raises InputError if the run was refused, and RunFailed if it failed."""
        self._supervisor.process.wait()
        self._supervisor.end()
        loop, status = self._shared.loop, self._shared.supervisor
        if self._supervisor.process.returncode != 0:
            self._take_over()
        if not status["folder"]:
            if status["refusal"] or loop["status"] == "refused":
                raise InputError(f"{status['refusal'] or loop['reason']} {status['warning']}".strip())
            reason = f"{loop['reason'] or 'Its process died.'} {status['warning']}".strip()
            raise RunFailed(f"The run did not start. {reason}\n{loop['trace']}".strip())
        session = Session(Path(status["folder"]))
        self._keep_late_notes(session)
        self._session = session
        if session.status not in ("complete", "aborted"):
            raise RunFailed(f"{session.info['reason'] or loop['reason']} {status['warning']}".strip(), session.path)
        if status["warning"]:
            raise RunFailed(f"Its session is {session.status}, but there is a fault. {status['warning']}", session.path)
        return session

    def _take_over(self) -> None:
        """The supervisor died. See that the lights are off, save the rows that it had not, and close the session."""
        shared, deadline_s = self._shared, time.perf_counter() + WIND_DOWN_S
        while shared.loop["phase"] == Phase.READY and time.perf_counter() < deadline_s:
            time.sleep(0.01)
        if shared.loop["phase"] == Phase.READY:
            with contextlib.suppress(OSError):
                os.kill(int(shared.loop["pid"]), getattr(signal, "SIGKILL", signal.SIGTERM))
        aftermath.blame(shared, "The supervisor's process died.")
        aftermath.ensure_dark(shared, self._orders)
        if shared.supervisor["folder"]:
            from closedloop.loop.recorder import Recorder  # slow to import, and rarely needed

            aftermath.log_fault(shared, self._orders)
            with contextlib.suppress(OSError):  # then the session stays "running", which `finish` reports as failed
                Recorder(Path(shared.supervisor["folder"]), shared).close()
                aftermath.conclude(shared)
