"""Design: edit a protocol, see its cues, and try it on virtual larvae."""

import contextlib
import re
import tempfile
from functools import partial
from typing import Any

from PyQt5.QtWidgets import QMessageBox, QWidget

from closedloop.errors import InputError
from closedloop.experiment import outlook
from closedloop.experiment.checks import problems
from closedloop.experiment.planning import unchecked_plan
from closedloop.files.mistakes import Key
from closedloop.protocol import Protocol, library_names
from closedloop.protocol.library import LIBRARY
from closedloop.rig import Rig
from closedloop_app.gui.controls import Choice, button, choose_file, column, label, launch, panel, row, split
from closedloop_app.gui.cue_view import CueView
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.form import Form
from closedloop_app.gui.notice import in_words, sentence
from closedloop_app.gui.plots import draw_paths
from closedloop_app.gui.recent import trails
from closedloop_app.gui.tasks import Task

TRYING = "Trying it on virtual larvae"


class DesignPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._document, self._drawer = desk, desk.protocol, desk.worker()
        self.form, self.view = Form(desk.protocol), CueView()
        self.library = Choice(
            "Protocols from the papers.", [("Library…", ""), *((name, name) for name in library_names())]
        )
        self.library.activated.connect(lambda: self.open(self.library.currentData()))
        self.cue, self.condition = Choice("Which cue to draw."), Choice("Whose virtual larvae to draw.")
        self.cue.activated.connect(self._draw)
        self.condition.activated.connect(self._show_trial)
        self.verdict, self.outcome = label(wraps=True), label(role="dim", wraps=True)
        self.save_button = button("Save", "Save it, with its comments.", self.save)
        self.try_button = button("Try on virtual larvae", "Simulate each condition once. Nothing is kept.", self._try)
        edit = button("In my editor", "Open the file in your own editor. It reloads here when you save.", self._edit)
        files = row((self.library, 1), button("Open…", "Open a protocol file.", self.browse), self.save_button, edit)
        choices = row(label("Cue"), (self.cue, 1), self.try_button, label("Paths in"), (self.condition, 1))
        left, right = column(files, self.verdict, (self.form, 1)), column(choices, (self.view, 1), self.outcome)
        panel(row(split("design", (panel(left), 36), (panel(right), 64))), self)
        self.trial: dict[str, tuple[list[Any], str]] = {}
        """For each condition: the paths, and a sentence."""
        self.view.dragged.connect(self._drag)
        desk.protocol.changed.connect(self._refresh)
        desk.rig.changed.connect(self._draw)
        desk.mode_changed.connect(lambda: self.setEnabled(not desk.is_locked))
        self._refresh()

    def showEvent(self, event: Any) -> None:
        self._draw()

    def open(self, source: Any) -> None:
        self.library.setCurrentIndex(0)
        if source and self.may_discard():
            self._desk.open("protocol", source)

    def browse(self) -> None:
        self.open(choose_file(self, "Open a protocol", self._desk.folder.parent))

    def revert(self) -> None:
        assert self._document.draft
        self._document.open(self._document.draft.path)

    def save(self, as_new: bool = False) -> bool:
        """The library's own files are never changed."""
        draft = self._document.draft
        assert draft
        if not as_new and draft.path.parent != LIBRARY.resolve():
            if draft.is_changed:  # or it would undo what is half done in an editor
                self._document.save()
        elif path := choose_file(self, "Save the protocol", self._desk.folder.parent / draft.path.name, new=True):
            self._document.save(path)
            self._desk.open("protocol", path)
        else:
            return False
        return True

    def may_discard(self) -> bool:
        if not (self._document.draft and self._document.draft.is_changed):
            return True
        buttons = QMessageBox.Save | QMessageBox.Discard | QMessageBox.Cancel
        answer = QMessageBox.question(self, "closedloop", "Save the changes to the protocol?", buttons)
        return self.save() if answer == QMessageBox.Save else answer == QMessageBox.Discard

    def _edit(self) -> None:
        if self.save() and self._document.draft:
            launch(self._document.draft.path)

    def _drag(self, key: Key, point: list[float]) -> None:
        key = ("cue", self.cue.currentData(), *key)
        self._document.edit({key: point}, by_form=True)
        self.form.show_value(key)

    def _protocol(self) -> Protocol | None:
        return self._document.draft.value if self._document.draft else None

    def _refresh(self) -> None:
        self.trial = {}
        if self._desk.long_work.task and self._desk.long_work.task.title == TRYING:
            self._desk.long_work.cancel()
        if protocol := self._protocol():
            for choice, names in ((self.cue, protocol.cue), (self.condition, protocol.condition_names)):
                choice.offer([(name, name) for name in names], choice.currentData())
        self.try_button.setEnabled(protocol is not None)
        self._show_trial()
        self._draw()

    def _draw(self) -> None:
        protocol, name, rig = self._protocol(), self.cue.currentData(), None
        self._drawer.cancel()
        if self._document.trouble or protocol is None:
            mistakes = self._document.draft.mistakes if self._document.draft else []
            first = "".join(f" {'.'.join(map(str, key))}: {in_words(why)}" for key, why in mistakes[:1])
            self.verdict.setText(self._document.trouble or f"To mend: {len(mistakes)}, marked below.{first}")
            return self.view.show_nothing("Mend the protocol to see it")
        with contextlib.suppress(InputError):  # the simulated rig stands in for one that is not ready
            rig = self._desk.measured_rig()
        if self.isVisible():
            self._drawer.start(lambda task: self._work_out(task, protocol, rig, name), self._judge, self._fail)
        return None

    def _work_out(self, task: Task, protocol: Protocol, rig: Rig | None, name: str | None) -> tuple[str, list[str]]:
        plan = unchecked_plan(protocol, rig)
        if name:
            cue, context = protocol.cue[name], outlook.context_of(plan, name)
            pictures = outlook.spread(cue, context), outlook.courses(cue, context)
            self._drawer.call.emit(partial(self._show, name, cue, context.geometry, *pictures))  # even in mid-drag
        else:
            task.tell(self.view.show_nothing, "It has no cues")
        task.check()
        return plan.rig.name, problems(plan)

    def _show(self, *pictures: Any) -> None:
        if self._protocol():
            self.view.show_cue(*pictures)

    def _judge(self, result: tuple[str, list[str]]) -> None:
        rig, found = result
        named = [re.match(r"(?:cue\.)?([^\s.]*)", problem) for problem in found]
        self.form.show_mistakes((("cue", name[1]), problem) for name, problem in zip(named, found, strict=True) if name)
        where = "the simulated rig" if rig == "simulated" else f"the rig {rig}"
        self.verdict.setText(f"It cannot run on {where}: see below." if found else f"It can run on {where}.")

    def _fail(self, error: Exception) -> None:
        self.verdict.setText(sentence(error))
        self.view.show_nothing("Mend the protocol to see it")

    def _try(self) -> None:
        protocol = self._protocol()
        assert protocol
        self._desk.long_work.start(lambda task: _simulate(task, protocol), self._take_trial, title=TRYING)

    def _take_trial(self, trial: dict[str, tuple[list[Any], str]]) -> None:
        self.trial = trial
        self._show_trial()

    def _show_trial(self) -> None:
        paths, words = self.trial.get(self.condition.currentData(), ([], ""))
        draw_paths(self.view.paths, paths)
        self.condition.setEnabled(bool(self.trial))
        self.outcome.setText(words)


def _simulate(task: Task, protocol: Protocol) -> dict[str, tuple[list[Any], str]]:
    from closedloop.analysis.dishes import load_study  # slow to import
    from closedloop.analysis.preference import preference
    from closedloop.experiment.simulating import simulate

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        first_group = dict(list(protocol.model_dump()["groups"].items())[:1])
        alone = protocol.vary({"groups": {name: group | {"control": None} for name, group in first_group.items()}})
        study, trial = load_study(simulate(alone, 1, out=folder, watch=task.progress)), {}
        index = preference(study).tables["preference"].groupby("condition")["index"].last()
    for cohort, dishes in study.cohorts.items():
        labels = study.labels(cohort)
        paths = [path for dish in dishes for _, path in trails(dish.tracks.assign(arena=0).to_records())]
        counts = f"{labels['animals']} SIMULATED larvae (green) made {labels['turns']:,} turns"
        trial[cohort.condition] = paths, f"{counts}. Their preference index ended at {index[cohort.condition]:.2f}."
    return trial
