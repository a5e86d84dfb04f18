"""The steps that make a rig fit to run: its scale, its lights, and the check."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QLineEdit, QWidget

from closedloop.description import Point
from closedloop.errors import InputError
from closedloop.experiment import calibrate
from closedloop.experiment.doctor import Finding, examine
from closedloop.files.numbers import number_in
from closedloop.rig import Rig
from closedloop_app.gui.controls import Choice, box, button, choose_file, column, entry, label, panel, row
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.notice import in_words
from closedloop_app.gui.tasks import Task

DRIVES = 11


def _number(line: QLineEdit, what: str) -> float:
    if (number := number_in(line.text())) is None:
        line.setFocus()
        raise InputError(f"Type {what} first, as a plain number with no unit and no thousands separator.")
    return number


class Steps(QWidget):
    marking = pyqtSignal(bool)

    def __init__(self, desk: Desk, marks: Callable[[], list[Point]]) -> None:
        super().__init__()
        self._desk, self._marks = desk, marks
        self.task: Task | None = None
        self.scale_state, self.light_state = label(wraps=True), label(wraps=True)
        self.findings = label("Not checked yet. The check flashes the lights, so take the larvae out.", wraps=True)
        self.method = Choice("What you know the size of.", [("The dish's inner diameter", False), ("Two marks", True)])
        self.method.activated.connect(lambda: self.marking.emit(self.method.currentData()))
        self.length = entry("Such as 90", "The diameter, or how far apart the marks are. Drag a cross onto each mark.")
        self.measure_scale = button("Measure", "Work out the scale, and save it in the rig.", self._safely(self._scale))
        self.light = Choice("Which light to measure.")
        self.unit = Choice("The unit that the meter shows.", [(unit, unit) for unit in ("W/m²", "µW/mm²", "mW/cm²")])
        self.wavelength = entry("Wavelength (nm)", "Kept with the calibration.")
        self.dial = entry("Driver's dial", "Its setting, which is kept with the calibration.")
        tip = "Put the meter on the agar where the light is brightest. The light is then stepped up."
        self.measure_light = button("Measure", tip, self._safely(self._step_light))
        from_table = button("From a table…", "Columns drive and reading.", self._safely(self._read_light))
        self.question, self.reading = label(role="big", wraps=True), entry("The meter's reading", "Then press Enter.")
        self.reading.returnPressed.connect(self._safely(self._answer))
        self._prompt = panel(column(self.question, self.reading))
        self._prompt.hide()
        self.check = button("Check the rig", "Time the camera and the lights.", self._safely(self._examine))
        self._starts = [self.measure_scale, self.measure_light, from_table, self.check]
        scale = column(self.scale_state, self.method, row(self.length, label("mm"), self.measure_scale))
        settings = column(row(self.light, self.unit), row(self.wavelength, self.dial))
        light = column(self.light_state, settings, row(self.measure_light, from_table), self._prompt)
        check = column(self.check, self.findings)
        panel(column(box("1  Scale", scale), box("2  Light", light), box("3  Check", check), None), self)

    @property
    def is_busy(self) -> bool:
        return bool(self.task and not self.task.ended.is_set())

    def show_rig(self, rig: Rig | None) -> None:
        if rig is None:
            return
        dates = {name: f", measured on {note.date}." for name, note in rig.calibrated.items()}
        scale = rig.camera.mm_per_px
        self.scale_state.setText(f"{scale:g} mm a pixel{dates.get('scale', '.')}" if scale else "Not measured yet.")
        lines = [
            f"{name} reaches {light.calibration[-1][1]:g} W/m²{dates.get(f'light-{name}', '.')}"
            if light.calibration
            else f"{name} is not measured yet."
            for name, light in rig.light.items()
        ]
        self.light_state.setText("\n".join(lines) or "The rig has no light.")
        self.light.offer([(name, name) for name in rig.light], self.light.currentData())

    def cancel(self) -> None:
        if self.task:
            self.task.cancel()

    def tidy(self) -> None:
        for start in self._starts:
            start.setEnabled(not self.is_busy)
        self._prompt.setVisible(self._prompt.isVisible() and self.is_busy)

    def _safely(self, step: Callable[[], None]) -> Callable[[], None]:
        def guarded() -> None:
            try:
                step()
            except InputError as error:
                self._desk.notice.complain(error)

        return guarded

    def _start(self, title: str, job: Callable[[Task, Path], Any]) -> None:
        """`job` gives a sentence about its result."""
        desk = self._desk
        desk.rig.checked()
        assert desk.rig.draft
        if desk.rig.draft.is_changed:
            desk.rig.save()
        path = desk.rig.draft.path

        def done(result: str) -> None:
            desk.rig.follow_file()
            desk.notice.say(result)

        desk.notice.clear()
        self.task = desk.devices.start(lambda task: job(task, path), done, title=title)

    def _scale(self) -> None:
        length_mm, (first, second), by_marks = (
            _number(self.length, "the length"),
            self._marks(),
            self.method.currentData(),
        )

        def measure(task: Task, path: Path) -> str:
            if by_marks:
                return f"The scale is {calibrate.scale_from_points(path, first, second, length_mm):g} mm a pixel."
            return f"The scale is {calibrate.scale_from_dish(path, length_mm):g} mm a pixel, and the dish is the arena."

        self._start("Measuring the scale", measure)

    def _calibrate(self, read: Callable[[Task, Path, str, str], Any]) -> None:
        name, unit, dial = self.light.currentData(), self.unit.currentData(), self.dial.text().strip() or None
        wavelength_nm = _number(self.wavelength, "the wavelength") if self.wavelength.text().strip() else None

        def measure(task: Task, path: Path) -> str:
            points = calibrate.light(path, name, read(task, path, name, unit), wavelength_nm, dial)
            return f"{name} reaches {points[-1][1]:g} W/m², and is off again."

        self._start("Measuring the light", measure)

    def _step_light(self) -> None:
        def read(task: Task, path: Path, name: str, unit: str) -> Any:
            def read_meter(drive: float) -> float:
                task.progress(drive, 1)
                return float(task.ask(self._ask, f"At {drive:.0%}, in {unit}:"))

            return calibrate.step_through_drives(path, name, read_meter, unit, DRIVES)

        self._calibrate(read)

    def _read_light(self) -> None:
        if table := choose_file(self, "The meter's readings", self._desk.folder, "Tables (*.csv *.tsv *.txt)"):
            self._calibrate(lambda task, path, name, unit: calibrate.light_from_table(table, unit))

    def _ask(self, question: str) -> None:
        self.question.setText(question)
        self._prompt.show()
        self.reading.setEnabled(True)
        self.reading.setFocus()

    def _answer(self) -> None:
        """No second answer can be typed before the light has moved on."""
        assert self.task
        self.task.answer(_number(self.reading, "the reading"))
        self.reading.clear()
        self.reading.setEnabled(False)

    def _examine(self) -> None:
        def check(task: Task, path: Path) -> str:
            found: list[Finding] = []
            for finding in examine(path, task.check):
                found += [finding] * (finding.subject != "firmware")
                lines = [f"{subject}: {result}" + f"\n⚠ {mend}" * bool(mend) for subject, result, mend in found]
                task.tell(self.findings.setText, in_words("\n".join(lines)))
            mends = sum(bool(finding.mend) for finding in found)
            return f"The check found {mends} to mend. See step 3." if mends else "The check found nothing to mend."

        self._start("Checking the rig", check)
