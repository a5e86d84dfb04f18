"""Review: the sessions in the data folder, one of them played back, and the report."""

import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import QAbstractItemView, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from closedloop.errors import InputError
from closedloop.session.session import Session, session_folders
from closedloop_app.gui import theme
from closedloop_app.gui.controls import button, choose_folder, column, entry, label, launch, panel, row, split, tipped
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.player import Player
from closedloop_app.gui.tasks import Task

if TYPE_CHECKING:
    from closedloop.session.listing import Glance

COLUMNS = {
    "started": "Started", "protocol": "Protocol", "condition": "Condition", "group": "Group", "status": "Status",
    "duration_s": "Length (s)", "skipped_percent": "Skipped (%)", "head_known_percent": "Head known (%)",
    "turns": "Turns", "excluded": "Excluded",
}  # fmt: skip
PATH = Qt.ItemDataRole.UserRole


class ReviewPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lister, self.player = desk, desk.worker(), Player(desk)
        self.table = tipped(QTreeWidget(), "Click a session to see it. Shift or Ctrl choose several for a report.")
        self.table.setHeaderLabels(COLUMNS.values())
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setAlternatingRowColors(True)
        self.table.setSelectionMode(QAbstractItemView.ExtendedSelection)
        self.table.setSortingEnabled(True)
        self.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
        self.table.itemSelectionChanged.connect(self._choose)
        self.count, self.reason = label(role="dim"), entry("Why it should not count", "The data stay as they are.")
        self.exclude = button("Exclude", "Leave these out of the series and of every analysis.", self._exclude)
        self.include = button("Take in again", "Undo an exclusion.", self._include)
        self.report = button("Report", "Write and open a report on those chosen, or else on all.", self._report)
        self.reason.returnPressed.connect(self.exclude.click)
        folder = button("Folder…", "Choose the folder that runs are saved in and listed from.", self.choose_folder)
        self._tools = panel(row(folder, (self.count, 1), (self.reason, 1), self.exclude, self.include, self.report))
        top = panel(column(self._tools, (self.table, 1)))
        panel(row(split("review", (top, 32), (self.player, 68), down=True)), self)
        self._shown: Path | None = None
        desk.sessions_changed.connect(lambda: self._show(None))  # which may have been still running
        desk.sessions_changed.connect(self.refresh)
        desk.mode_changed.connect(self._allow)
        self._allow()

    def showEvent(self, event: Any) -> None:
        self.refresh()

    def choose_folder(self) -> None:
        if folder := choose_folder(self, "The data folder", self._desk.folder):
            self._desk.set_folder(folder)

    def refresh(self) -> None:
        if self.isVisible():
            self.count.setText("Reading the folder")
            self._lister.start(lambda task: self._list(task, self._desk.folder), self._fill)

    def _list(self, task: Task, folder: Path) -> list["Glance"]:
        from closedloop.session.listing import glance  # slow to import

        folders, found, told_s = session_folders(folder), [], time.perf_counter()
        for path in reversed(folders):
            task.check()
            found.append(glance(path))
            if time.perf_counter() - told_s > 0.5:
                task.tell(self._fill, list(found), f" of {len(folders)} read")
                told_s = time.perf_counter()
        return found

    def _fill(self, glances: list["Glance"], more: str = "") -> None:
        chosen, items = set(self._chosen()), [_item(found) for found in glances]
        self.table.blockSignals(True)
        self.table.clear()
        self.table.addTopLevelItems(items)
        for item in items:
            item.setSelected(item.data(0, PATH) in chosen)
        if not self._chosen() and (first := self.table.topLevelItem(0)) and not more:
            self._show(first.data(0, PATH))
        self.table.blockSignals(False)
        if header := self.table.header():
            header.resizeSections(QHeaderView.ResizeToContents)
        self.count.setText(f"Sessions: {len(items)}{more}" if items else "No session yet in the data folder")
        self._choose()

    def _chosen(self) -> list[Path]:
        return [item.data(0, PATH) for item in self.table.selectedItems()]

    def _choose(self) -> None:
        if (chosen := self._chosen()) and self._shown not in chosen:
            self._show(chosen[0])
        self._allow()

    def _show(self, path: Path | None) -> None:
        if path != self._shown:
            self._shown = path
            self.player.open(path)

    def _allow(self) -> None:
        """The report names the conditions, so a blind operator has none."""
        self._tools.setEnabled(not self._desk.is_locked)
        self.table.setColumnHidden(list(COLUMNS).index("condition"), self._desk.is_blind)
        self.report.setEnabled(bool(self.table.topLevelItemCount()) and not self._desk.is_blind)
        for widget in (self.exclude, self.include, self.reason):
            widget.setEnabled(bool(self._chosen()))

    def _exclude(self) -> None:
        try:
            for path in self._chosen():
                Session(path).exclude(self.reason.text().strip())
            self.reason.clear()
        except InputError as error:
            self._desk.notice.complain(error)
        self._desk.sessions_changed.emit()

    def _include(self) -> None:
        for session in map(Session, self._chosen()):
            if session.excluded:
                session.include()
        self._desk.sessions_changed.emit()

    def _report(self) -> None:
        sources, out = self._chosen() or [self._desk.folder], self._desk.folder / "reports"

        def write(task: Task) -> Path:
            from closedloop.analysis.report import report  # slow to import

            return report(sources, out / f"{datetime.now():%Y-%m-%d_%H-%M-%S}_report.html", task.progress)

        def done(path: Path) -> None:
            self._desk.notice.say(f"The report is in {path}")
            launch(path)

        self._desk.long_work.start(write, done, title="Writing the report")


def _item(found: "Glance") -> QTreeWidgetItem:
    item, cells = QTreeWidgetItem(), found._replace(status=found.status + ", simulated" * found.simulated)
    for index, cell in enumerate(getattr(cells, name) for name in COLUMNS):
        item.setData(index, Qt.ItemDataRole.DisplayRole, round(cell, 1) if isinstance(cell, float) else cell)
        if found.excluded or found.status != "complete":
            item.setForeground(index, QColor(theme.DIM if found.excluded else theme.RED))
    item.setData(0, PATH, found.path)
    return item
