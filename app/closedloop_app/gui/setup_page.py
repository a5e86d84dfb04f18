"""Set up: describe the rig, see what its camera and the tracker see, and calibrate it."""

import time
from typing import Any

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QWidget

from closedloop.experiment.doctor import exposure
from closedloop.experiment.workbench import workbench
from closedloop.loop.view import Glimpse
from closedloop.rig import Rig, SimulatedCamera
from closedloop.rig.editing import new_rig
from closedloop_app.gui.arena_handles import ArenaHandles
from closedloop_app.gui.camera_view import CameraView
from closedloop_app.gui.controls import button, choose_file, column, label, panel, row, scrolling, split
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.form import Form
from closedloop_app.gui.steps import Steps
from closedloop_app.gui.tasks import Task

TICK_MS, SETTLE_S, MEASURE_S = 33, 0.5, 0.5
NO_FILE = (
    "This is the SIMULATED rig: a drawn larva in a 90 mm dish, with whatever lights a protocol needs.\n\n"
    "It needs no setting up, so you can go straight on to Design and Run.\n\n"
    "For your own bench, or to practise calibrating, choose New rig."
)


class SetupPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.camera, self.form = desk, CameraView(), Form(desk.rig)
        self._simulated = Rig(camera=SimulatedCamera())
        self.handles = ArenaHandles(self.camera, desk.rig)
        self.steps = Steps(desk, self.handles.marks_px)
        self.steps.marking.connect(self.handles.show_marks)
        self._about, self.seen = label(wraps=True), label(role="dim", wraps=True)
        self.new = button("New rig…", "Make a rig file. It is saved at every change.", self.make_rig)
        self.retry = button("Look again", "Search for cameras and ports, and open the camera.", self._look_again)
        self.add_arena = button("Add arena", "Then drag it into place. It needs the scale.", self.handles.add_arena)
        files = row(self.new, button("Open…", "Open a rig file.", self.open_rig), self.retry)
        self._left = panel(column(files, self._about, (self.form, 1)))
        middle = panel(column((self.camera, 1), row((self.seen, 1), self.add_arena)))
        self._right = right = scrolling(self.steps)
        right.setMinimumWidth(290)
        panel(row(split("setup", (self._left, 31), (middle, 46), (right, 23))), self)
        self._preview: Task | None = None
        self._latest: Glimpse | None = None
        self._changed_s = self._measured_s = 0.0
        desk.rig.changed.connect(self._show_rig)
        timer = QTimer(self)
        timer.timeout.connect(self._tick)
        timer.start(TICK_MS)
        self._show_rig()

    def make_rig(self) -> None:
        if path := choose_file(self, "New rig", self._desk.folder.parent / "rig.toml", new=True):
            self._desk.open("rig", new_rig(path))

    def open_rig(self) -> None:
        if path := choose_file(self, "Open a rig", self._desk.folder.parent):
            self._desk.open("rig", path)

    def hideEvent(self, event: Any) -> None:
        """The steps end too, so that no light stays on out of sight."""
        if not event.spontaneous():
            self._close_camera("The camera is closed")
            self.steps.cancel()

    def _rig(self) -> Rig | None:
        """With as many larvae as the protocol has."""
        draft, protocol = self._desk.rig.draft, self._desk.protocol.draft
        rig = draft.value if draft else self._simulated
        return rig and rig.holding(protocol.value.animals if protocol and protocol.value else None)

    def _show_rig(self) -> None:
        document, rig = self._desk.rig, self._rig()
        mend = "Mend what is marked below. Until then it is not saved." if rig is None else ""
        self._about.setText(document.trouble or mend or (document.draft.path.name if document.draft else NO_FILE))
        self._right.setVisible(document.draft is not None)
        self.steps.show_rig(rig)
        self.camera.set_rig(rig)
        self.handles.show_rig(rig)
        self._close_camera(None if rig else "The rig has a mistake")

    def _look_again(self) -> None:
        self._desk.notice.clear()
        self.form.rebuild()
        self._close_camera(None)

    def _close_camera(self, why: str | None) -> None:
        if self._preview:
            self._preview.cancel()
        self._preview, self._latest, self._changed_s = None, None, time.perf_counter()
        if why:
            self.camera.clear(why)
            self.seen.clear()

    def _tick(self) -> None:
        if not self.isVisible():
            return
        desk, rig = self._desk, self._rig()
        is_free, has_file = not (desk.is_locked or self.steps.is_busy), desk.rig.draft is not None
        self._left.setEnabled(is_free)
        self.steps.setEnabled(not desk.is_locked)
        self.camera.setEnabled(is_free)
        self.add_arena.setEnabled(is_free and has_file and bool(rig and rig.camera.mm_per_px))
        self.steps.tidy()
        if not is_free:
            self._close_camera("A run has the camera" if desk.is_locked else None)
        elif rig and self._preview is None and time.perf_counter() - self._changed_s > SETTLE_S:
            self.camera.caption.set(
                "" if self.camera.glimpse else "Opening the camera.\nThe very first time takes a minute."
            )
            self._preview = desk.devices.start(lambda task: self._watch(task, rig), failed=self._fail)
        glimpse, self._latest = self._latest, None
        if glimpse and rig:
            self._draw(glimpse, rig)

    def _watch(self, task: Task, rig: Rig) -> None:
        while True:  # a recording starts over
            with workbench(rig) as bench:
                for glimpse in bench.glimpses():
                    task.check()
                    self._latest = glimpse
                    task.cancelled.wait(TICK_MS / 2000)

    def _fail(self, error: Exception) -> None:
        self.camera.clear("There is no image.\nMend the camera, and choose Look again.")
        self._desk.notice.complain(error)

    def _draw(self, glimpse: Glimpse, rig: Rig) -> None:
        self.camera.show_glimpse(glimpse)
        if time.perf_counter() - self._measured_s > MEASURE_S:
            self._measured_s, (_, result, mend) = time.perf_counter(), exposure(glimpse.image[::4, ::4])
            found = f"The tracker sees {len(glimpse.bodies)} of {rig.tracking.animals * len(rig.arena_names)} larvae."
            tracker = found if rig.camera.mm_per_px else "The tracker needs the scale."
            self.seen.setText(f"Exposure: {result} (shown pink). {mend}\n{tracker}")
