"""A protocol or a rig that is open in the window, and follows its file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic

from PyQt5.QtCore import QObject, QTimer, pyqtSignal

from closedloop.errors import InputError
from closedloop.files.draft import Draft
from closedloop.files.mistakes import Key, Model
from closedloop.files.text import read_text

LOOK_MS = 400


class Signals(QObject):
    changed = pyqtSignal()
    replaced = pyqtSignal()
    """Comes first, when it was not by a form."""


class Document(Generic[Model]):
    def __init__(self, parent: QObject, model: type[Model], saves_itself: bool = False) -> None:
        self._model, self._saves_itself, self._signals = model, saves_itself, Signals(parent)
        self.changed, self.replaced = self._signals.changed, self._signals.replaced
        self.draft: Draft[Model] | None = None
        self.trouble = ""
        """Why the draft cannot be taken for what its file says."""
        timer = QTimer(self._signals)
        timer.timeout.connect(self.follow_file)
        timer.start(LOOK_MS)

    def open(self, path: Path | None) -> None:
        self.draft, self.trouble = Draft(self._model, path) if path else None, ""
        self.replaced.emit()
        self.changed.emit()

    def edit(self, changes: Mapping[Any, Any], by_form: bool = False) -> None:
        assert self.draft
        self.draft.set(changes)
        try:
            if self._saves_itself and self.draft.value and not self.trouble:
                self.draft.save()
        finally:
            if not by_form:
                self.replaced.emit()
            self.changed.emit()

    def object_to(self, key: Key, why: str) -> None:
        assert self.draft
        self.draft.object_to(key, why)
        self.changed.emit()

    def save(self, path: Path | None = None) -> None:
        assert self.draft
        self.draft.save(path)
        self.open(self.draft.path)

    def checked(self) -> Model | None:
        """None if nothing is open."""
        if self.trouble:
            raise InputError(self.trouble)
        return self.draft.checked() if self.draft else None

    def follow_file(self) -> None:
        draft, trouble = self.draft, ""
        try:
            if draft and read_text(draft.path) != draft.saved:
                if not draft.is_changed:
                    return self.open(draft.path)
                mend = "Open it again." if self._saves_itself else "Save yours, or revert."
                trouble = f"{draft.path.name} was changed both here and by another program. {mend}"
        except InputError as error:
            trouble = str(error)
        if trouble != self.trouble:
            self.trouble = trouble
            self.changed.emit()
        return None
