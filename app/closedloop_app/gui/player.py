"""One session's video, track and light, at one moment."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PyQt5.QtCore import QElapsedTimer, Qt, QTimer
from PyQt5.QtWidgets import QSlider, QWidget

from closedloop_app.gui.camera_view import CameraView
from closedloop_app.gui.controls import Choice, action, button, column, label, panel, row, split, tipped
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.recent import KEPT_S, trails
from closedloop_app.gui.traces import Traces

if TYPE_CHECKING:
    from closedloop_app.gui.recording import Recording

NONE_CHOSEN = "Choose a session"


def _load(path: Path) -> "Recording":
    from closedloop_app.gui.recording import Recording  # slow to import

    return Recording(path)


class Player(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._loader = desk, desk.worker()
        self.recording: Recording | None = None
        self.camera, self.close_up = CameraView(), CameraView(is_close_up=True)
        self.traces, self.clock = Traces("Time from the frame shown (s)", -15, 15), label()
        self.slider = tipped(QSlider(Qt.Orientation.Horizontal), "Drag through the run. The arrow keys step one frame.")
        self.animal, self.remarks = Choice("Whose traces and turns to show."), label(role="dim", wraps=True)
        self.play = button("Play", "Play or pause (Space).", self._toggle)
        self.back = button("◀ Turn", "Go to this larva's turn before (comma).", lambda: self.jump(-1))
        self.on = button("Turn ▶", "Go to this larva's next turn (full stop).", lambda: self.jump(1))
        for keys, do in {"Space": self._toggle, ",": self.back.click, ".": self.on.click}.items():
            self.addAction(action(self, "", keys, do))
        self._bar = panel(row(self.play, self.back, self.on, (self.slider, 1), self.clock, self.animal))
        views = split("review-views", (self.camera, 7), (self.close_up, 4), (self.traces, 10))
        panel(column((views, 1), self._bar, self.remarks), self)
        self._timer, self._watch, self._from_s = QTimer(self), QElapsedTimer(), 0.0
        self._timer.timeout.connect(self._advance)
        self.slider.valueChanged.connect(self._draw)
        self.animal.activated.connect(self._draw)
        self.camera.picked.connect(self._pick)
        desk.mode_changed.connect(self._draw)
        self.open(None)

    def open(self, path: Path | None) -> None:
        self.recording = None
        self._pause()
        self._loader.cancel()
        self._bar.setEnabled(False)
        self.remarks.clear()
        self.camera.clear("Loading" if path else NONE_CHOSEN)
        self.close_up.clear("Close-up")
        self.traces.reset("" if path else NONE_CHOSEN)
        if path:
            self._loader.start(lambda task: _load(path), self._adopt, self._fail)

    def hideEvent(self, event: Any) -> None:
        self._pause()

    def _fail(self, error: Exception) -> None:
        self.camera.clear("It cannot be shown")
        self._desk.notice.complain(error)

    def _adopt(self, recording: "Recording") -> None:
        self.remarks.setText(recording.remarks)
        if not len(recording.times_s):
            return self.camera.clear("It has no frames")
        for view in (self.camera, self.close_up):
            view.set_rig(recording.scenery.rig)
        self.animal.offer([(f"Larva {animal}", animal) for animal in recording.animals])
        self.slider.setRange(0, len(recording.times_s) - 1)
        self.slider.setPageStep(max(len(recording.times_s) // 20, 1))
        self.slider.setValue(0)
        self.recording = recording
        self._bar.setEnabled(True)
        return self._draw()

    def _pick(self, animal: int) -> None:
        self.animal.setCurrentIndex(self.animal.findData(animal))
        self._draw()

    def jump(self, direction: int) -> None:
        """To the first frame at or after a turn's onset."""
        assert self.recording
        frames = np.searchsorted(self.recording.times_s, self.recording.turns_s(self.animal.currentData()) - 1e-6)
        ahead = frames[direction * (frames - self.slider.value()) > 0][::direction]
        self._pause()
        self.slider.setValue(int(ahead[0]) if len(ahead) else self.slider.value())

    def _toggle(self) -> None:
        if self._timer.isActive() or not self.recording:
            return self._pause()
        self._from_s = self.recording.times_s[self.slider.value() % (self.slider.maximum() or 1)]
        self._watch.start()
        self._timer.start(33)
        return self.play.setText("Pause")

    def _pause(self) -> None:
        self._timer.stop()
        self.play.setText("Play")

    def _advance(self) -> None:
        assert self.recording
        self.slider.setValue(int(np.searchsorted(self.recording.times_s, self._from_s + self._watch.elapsed() / 1000)))
        if self.slider.value() == self.slider.maximum() or self.slider.isSliderDown():
            self._pause()

    def _draw(self) -> None:
        if not (recording := self.recording):
            return
        index, animal, is_blind = self.slider.value(), self.animal.currentData(), self._desk.is_blind
        t_s, (glimpse, is_filmed) = recording.times_s[index], recording.glimpse(index)
        for view in (self.camera, self.close_up):
            view.show_glimpse(glimpse, animal)
        self.camera.show_trails(trails(recording.between(t_s - KEPT_S, t_s)))
        for number, arena in enumerate(recording.arenas):
            self.camera.show_light(arena["name"], None if is_blind else recording.light_over(number, t_s))
        track, lights = recording.of_animal(animal)
        self.traces.show_animal(t_s, f"Larva {animal}", track, recording.turns_s(animal), None if is_blind else lights)
        self.clock.setText(f"{t_s:.2f} s of {recording.times_s[-1]:.0f}" + ", not filmed" * (not is_filmed))
