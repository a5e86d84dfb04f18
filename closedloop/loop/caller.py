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
from closedloop.records import Floats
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
    averaged: int
    """The turns in `average`."""
    average: Floats
    """The turn-triggered average so far: rows of lag_s, mean, low and high."""


class Run:
    """It opens its devices at once, and waits in the dark for `begin`."""

    def __init__(self, plan: Plan, out: Path) -> None:
        self._orders = aftermath.Orders.of(plan, out)
        jobs = cloudpickle.dumps(plan), pickle.dumps(self._orders)
        self._shared = Shared()
        self._supervisor = Child("closedloop.loop.supervisor", self._shared)
        self._shared.close()
        for job in jobs:
            self._supervisor.give(job)

    def progress(self) -> Progress:
        loop, status = self._shared.loop, self._shared.supervisor
        counts = (status[name].item() for name in ("frames", "skipped", "latency_ms", "turns", "averaged"))
        times_s = float(status["t_s"]), float(loop["duration_s"])
        stage = bool(status["armed"]), bool(loop["started_unix_s"]), status["plate_c"].copy()
        return Progress._make([*stage, *times_s, *counts, status["average"].copy()])

    def begin(self) -> None:
        """Let it start, as soon as it is armed."""
        self._supervisor.tell("go")

    def stop(self, reason: str) -> None:
        self._supervisor.tell("stop", reason)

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
                raise InputError(str(status["refusal"] or loop["reason"]))
            raise RunFailed(f"The run did not start. {loop['reason'] or 'Its process died.'}\n{loop['trace']}".strip())
        session = Session(Path(status["folder"]))
        if session.status not in ("complete", "aborted"):
            raise RunFailed(session.info["reason"] or str(loop["reason"]), session.path)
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
