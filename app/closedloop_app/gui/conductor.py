"""One run after another, as the window holds them: opened in the dark, started by a key, and always seen to its end."""

from enum import Enum, auto
from pathlib import Path

from PyQt5.QtCore import QObject, pyqtSignal

from closedloop.loop.caller import Run
from closedloop.loop.plan import Plan
from closedloop.session.session import Session
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.tasks import Task


class Stage(Enum):
    IDLE = auto()
    PREPARING = auto()
    ARMED = auto()
    RUNNING = auto()
    STOPPING = auto()


class Conductor(QObject):
    changed = pyqtSignal()
    ended = pyqtSignal(object, object)
    """With the run, if it had been opened, and its session or its error."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self.stage = desk, Stage.IDLE
        self.run: Run | None = None
        self._task: Task | None = None

    @property
    def has_begun(self) -> bool:
        return self.stage in (Stage.RUNNING, Stage.STOPPING)

    def prepare(self, plan: Plan, out: Path) -> None:
        def hold(task: Task) -> Session:
            run = Run(plan, out)
            task.tell(setattr, self, "run", run)
            while not (run.has_ended(0.03) or task.cancelled.is_set()):
                if self.stage is Stage.PREPARING and run.progress().armed:
                    task.tell(self._arm)
            run.stop("The window let go of the rig.")
            return run.finish()

        assert not self.has_begun
        self._task, self.run = self._desk.devices.start(hold, self._end, self._end), None
        self._enter(Stage.PREPARING)

    def release(self) -> None:
        """Close the devices, unless the run has begun."""
        if self._task and not self.has_begun:
            self._task.cancel()
            self.run = None
            self._enter(Stage.IDLE)

    def begin(self) -> None:
        assert self.run
        self.run.begin()
        self._enter(Stage.RUNNING)

    def stop(self, reason: str) -> None:
        if self.run and self.stage is Stage.RUNNING:
            self.run.stop(reason)
            self._enter(Stage.STOPPING)

    def _arm(self) -> None:
        if self.stage is Stage.PREPARING:
            self._enter(Stage.ARMED)

    def _end(self, result: Session | Exception) -> None:
        run, self.run = self.run if self.has_begun else None, None
        self._enter(Stage.IDLE)
        self.ended.emit(run, result)

    def _enter(self, stage: Stage) -> None:
        self.stage = stage
        self._desk.set_locked(self.has_begun)
        self.changed.emit()
