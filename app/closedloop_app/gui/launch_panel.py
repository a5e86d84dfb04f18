"""Before a run: what is due, who the animals are, and what the operator must confirm."""

from collections.abc import Sequence
from typing import Any

from PyQt5.QtCore import QSettings, pyqtSignal
from PyQt5.QtWidgets import QCheckBox, QFormLayout, QProgressBar, QWidget

from closedloop.experiment.planning import where
from closedloop.experiment.schedule import Series
from closedloop.loop.plan import Plan
from closedloop.protocol import Animal, Protocol
from closedloop_app.gui.controls import Choice, box, button, column, entry, label, panel, row, tipped


class LaunchPanel(QWidget):
    edited = pyqtSignal()
    ticked = pyqtSignal()

    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        self._settings, self._is_blind = settings, False
        self.due, self.progress = label(role="big", wraps=True), tipped(QProgressBar(), "Dishes that count so far.")
        self.condition = Choice("The next one due, or another.")
        self.group = Choice("The next one due, or another.")
        self.lines = {
            "genotype": entry("not recorded", "Such as Or42a>Chrimson. Runs are pooled only where this is the same."),
            "stage": entry("not recorded", "Such as L3. Runs are pooled only where this is the same."),
            "operator": entry("not recorded", "Your name, kept with each session."),
        }
        retinal = [("not recorded", ""), ("fed", "yes"), ("not fed", "no")]
        self.retinal = Choice("Whether they were fed all-trans retinal.", retinal, settings.value("retinal", ""))
        videos = [("as the rig says", ""), ("none", "none"), ("around each larva", "crops"), ("whole frames", "frames")]
        self.video = Choice("What to film.", videos, settings.value("video", ""))
        for name, line in self.lines.items():
            line.setText(settings.value(name, ""))
            line.textEdited.connect(self._remember)
        for choice in (self.condition, self.group, self.retinal, self.video):
            choice.activated.connect(self._remember)
        self._details, self._list = QFormLayout(), column()
        self._details.setVerticalSpacing(4)
        choices = {"condition": self.condition, "group": self.group, "retinal": self.retinal, "video": self.video}
        for name in ("condition", "group", "genotype", "stage", "retinal", "operator", "video"):
            self._details.addRow(name.capitalize(), (choices | self.lines)[name])
        self.reveal = button("Show to a colleague", "These give the condition away.", self._show_items)
        self.reveal.setCheckable(True)
        self._items: list[tuple[QCheckBox, Any, str, bool]] = []
        self.inputs = box("Details", self._details)
        self.confirm = box("Confirm (Enter)", column(self._list, self.reveal))
        panel(column(box("This dish", column(self.due, self.progress)), self.inputs, self.confirm, None), self)
        self.ask_for([], [])

    def _remember(self) -> None:
        texts = {name: line.text() for name, line in self.lines.items()}
        for name, value in (texts | {"retinal": self.retinal.currentData(), "video": self.video.currentData()}).items():
            self._settings.setValue(name, value)
        self.edited.emit()

    def offer(self, protocol: Protocol | None, is_blind: bool) -> None:
        """A protocol's groups say who the animals are."""
        self._is_blind, groups = is_blind, list(protocol.groups) if protocol else []
        conditions = protocol.condition_names if protocol and not is_blind else []
        for choice, names in ((self.condition, conditions), (self.group, groups)):
            choice.offer([("next due", None), *zip(names, names, strict=True)], choice.currentData())
        for widget in (self.group, self.lines["genotype"], self.lines["stage"], self.retinal):
            for part in filter(None, (widget, self._details.labelForField(widget))):
                part.setVisible(bool(groups) == (widget is self.group))

    def animal(self) -> Animal:
        if not self.group.isHidden():
            return Animal()
        genotype, stage = (self.lines[name].text().strip() or None for name in ("genotype", "stage"))
        return Animal(
            genotype=genotype, stage=stage, retinal={"yes": True, "no": False}.get(self.retinal.currentData())
        )

    def show_series(self, series: Series) -> None:
        total, done = series.total, series.done.total()
        counted = total - sum(1 for _ in series.due()) if total else 0
        self.progress.setRange(0, total or 1)
        self.progress.setValue(counted)
        self.progress.setFormat(f"{counted} of {total} dishes done" if total else f"Dishes done: {done}")
        if series.changed:
            self.progress.setFormat(f"{self.progress.format()}; {series.changed} before an edit")

    def show_plan(self, plan: Plan) -> None:
        lines = []
        for arena in plan.arenas:
            condition = plan.protocol.name if not plan.protocol.conditions else arena.condition
            words = ", ".join(filter(None, ["Condition hidden" if plan.blind else condition, arena.group]))
            lines.append(where(plan, arena) + words)
        self.due.setText("\n".join(lines))

    def ask_for(self, animals: Sequence[str], cues: Sequence[str]) -> None:
        """Nothing is ticked: each start is confirmed anew."""
        while (old := self._list.takeAt(0)) and (widget := old.widget()):
            widget.hide()
            widget.deleteLater()
        self._items = []
        for text in [*animals, *cues]:
            tick, words = tipped(QCheckBox(), "Tick it once it is so."), label(wraps=True)
            tick.toggled.connect(self._on_tick)
            self._list.addWidget(panel(row(tick, (words, 1))))
            self._items.append((tick, words, text, self._is_blind and text in cues))
        self.confirm.setVisible(bool(self._items))
        self.reveal.setVisible(self._is_blind and bool(cues))
        self.reveal.setChecked(False)
        self._show_items()

    def _show_items(self) -> None:
        for tick, words, text, is_secret in self._items:
            is_shown = not is_secret or self.reveal.isChecked()
            words.setText(text if is_shown else "For a colleague to confirm")
            tick.setEnabled(is_shown)

    def _on_tick(self) -> None:
        if self.is_confirmed:
            self.reveal.setChecked(False)
            self._show_items()
        self.ticked.emit()

    @property
    def is_confirmed(self) -> bool:
        return bool(self._items) and all(tick.isChecked() for tick, *_ in self._items)

    def tick_next(self) -> None:
        for tick, *_ in self._items:
            if tick.isEnabled() and not tick.isChecked():
                tick.setFocus()
                return tick.setChecked(True)
        return None
