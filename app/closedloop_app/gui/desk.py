"""What the pages share: the protocol, the rig, the data folder, and who has the devices."""

from pathlib import Path
from typing import Any

import platformdirs
from PyQt5.QtCore import QObject, QSettings, pyqtSignal

from closedloop.errors import InputError
from closedloop.files.mistakes import checked
from closedloop.protocol import Protocol
from closedloop.protocol.library import protocol_path
from closedloop.rig import Rig
from closedloop.rig.rig import DraftRig
from closedloop_app.gui.document import Document
from closedloop_app.gui.notice import Notice
from closedloop_app.gui.tasks import Worker

FIRST_PROTOCOL = "gaussian-gradient"
MOST_RECENT = 8


class Desk(QObject):
    sessions_changed = pyqtSignal()
    """Also when the folder does."""
    mode_changed = pyqtSignal()
    """Blind, or locked."""

    def __init__(self, parent: QObject, settings: QSettings) -> None:
        super().__init__(parent)
        self.settings, self.notice = settings, Notice()
        self.protocol, self.rig = Document(self, Protocol), Document(self, DraftRig, saves_itself=True)
        self.devices, self.long_work = self.worker(), self.worker()
        self.folder = Path(settings.value("folder", str(platformdirs.user_documents_path() / "closedloop")))
        self.is_blind: bool = settings.value("blind", False, bool)
        self.is_locked = False
        """A run is going on."""
        self.protocol.open(protocol_path(FIRST_PROTOCOL))
        for kind in ("protocol", "rig"):
            try:
                self.open(kind, settings.value(kind, FIRST_PROTOCOL if kind == "protocol" else ""))
            except InputError as error:
                self.notice.complain(InputError(f"The last {kind} could not be opened, so another is in use. {error}"))

    def worker(self) -> Worker:
        return Worker(self, self.notice.complain)

    def document(self, kind: str) -> Document[Any]:
        return self.protocol if kind == "protocol" else self.rig

    def open(self, kind: str, source: str | Path) -> None:
        """A protocol or a rig. With no `source`, the simulated rig."""
        path = protocol_path(source) if kind == "protocol" else Path(source) if source else None
        self.document(kind).open(path)
        self.settings.setValue(kind, str(source))
        if path and path == Path(source):
            self.settings.setValue(f"recent_{kind}", list(dict.fromkeys([str(path), *self.recent(kind)]))[:MOST_RECENT])

    def recent(self, kind: str) -> list[str]:
        return list(self.settings.value(f"recent_{kind}", [], list))

    def measured_rig(self) -> Rig | None:
        """None is the simulated one. Raises InputError if it cannot run yet."""
        draft = self.rig.checked()
        return checked(Rig, draft.model_dump(exclude_unset=True)) if draft else None

    def set_folder(self, folder: Path) -> None:
        self.folder = folder
        self.settings.setValue("folder", str(folder))
        self.sessions_changed.emit()

    def set_blind(self, is_blind: bool) -> None:
        self.is_blind = is_blind
        self.settings.setValue("blind", is_blind)
        self.mode_changed.emit()

    def set_locked(self, is_locked: bool) -> None:
        if is_locked != self.is_locked:
            self.is_locked = is_locked
            self.mode_changed.emit()
