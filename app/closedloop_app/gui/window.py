"""The frame around the four pages: the light-off button, the news, progress, and closing safely."""

from typing import Any

from PyQt5.QtCore import QSettings, QSize, Qt, QTimer
from PyQt5.QtWidgets import QMainWindow, QMessageBox, QProgressBar, QSplitter, QStackedWidget, QTabBar, QWidget

from closedloop.errors import InputError
from closedloop.files.draft import Draft
from closedloop.loop.dark import STILL_ON, force_dark
from closedloop_app.gui import theme
from closedloop_app.gui.conductor import Stage
from closedloop_app.gui.controls import button, column, label, row, tipped
from closedloop_app.gui.design_page import DesignPage
from closedloop_app.gui.desk import Desk
from closedloop_app.gui.menus import fill_menus
from closedloop_app.gui.review_page import ReviewPage
from closedloop_app.gui.run_page import RunPage
from closedloop_app.gui.setup_page import SetupPage
from closedloop_app.gui.tasks import Task, Worker

LET_GO_S = 5.0
FIRST_SIZE, TITLE_PX = QSize(1366, 768), 32


class Window(QMainWindow):
    def __init__(self, settings: QSettings) -> None:
        super().__init__()
        theme.apply()
        self.desk = desk = Desk(self, settings)
        self.setup_page, self.design_page = SetupPage(desk), DesignPage(desk)
        self.run_page, self.review_page = RunPage(desk), ReviewPage(desk)
        self.tabs, pages = QTabBar(), QStackedWidget()
        named = {
            "Set up": self.setup_page,
            "Design": self.design_page,
            "Run": self.run_page,
            "Review": self.review_page,
        }
        for name, page in named.items():
            self.tabs.addTab(name)
            pages.addWidget(page)
        self.tabs.setDrawBase(False)
        self.tabs.currentChanged.connect(lambda index: self.run_page.replan() if index == 0 else None)
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.simulated = tipped(label("SIMULATED", "badge"), "Some of this rig is simulated, and its sessions say so.")
        self._blind, self._in_use = label("BLIND", "badge"), label(role="dim")
        self.dark = button(
            "LIGHT OFF (F12)", "Turn every light off now. A run ends, and is kept.", self.light_off, "danger"
        )
        self.dark.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        top = row(self.tabs, None, self._in_use, self._blind, self.simulated, self.dark)
        for badge in (self._blind, self.simulated):
            top.setAlignment(badge, Qt.AlignmentFlag.AlignVCenter)
        self.setCentralWidget(middle := QWidget())
        middle.setLayout(layout := column(top, desk.notice, (pages, 1)))
        layout.setContentsMargins(8, 4, 8, 0)
        self._locked_actions, self._darkener = fill_menus(self), desk.worker()
        self._build_status_bar()
        self.question: QMessageBox | None = None
        self._is_leaving = False
        for signal in (desk.protocol.changed, desk.rig.changed, desk.mode_changed, desk.sessions_changed):
            signal.connect(self._refresh)
        self.run_page.conductor.ended.connect(self._after_run)
        self._restore()
        self._refresh()

    def _build_status_bar(self) -> None:
        self._folder, self._work, self.progress = label(role="dim"), label(), QProgressBar()
        self.cancel = button("Cancel", "Stop this work.", self._cancel_work)
        self._folder.setMinimumWidth(1)
        self.progress.setFixedWidth(220)
        bar, timer = self.statusBar(), QTimer(self)
        assert bar
        bar.addWidget(self._folder, 1)
        bar.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        for widget in (self._work, self.progress, self.cancel):
            bar.addPermanentWidget(widget)
        timer.timeout.connect(self._show_progress)
        timer.start(100)
        self.desk.mode_changed.connect(self._show_progress)
        self._show_progress()

    def _titled_task(self) -> Task | None:
        tasks = [worker.task for worker in (self.desk.devices, self.desk.long_work) if worker.is_busy]
        return next((task for task in tasks if task and task.title and not task.cancelled.is_set()), None)

    def _cancel_work(self) -> None:
        if task := self._titled_task():
            task.cancel()

    def _show_progress(self) -> None:
        task = self._titled_task()
        for entry in self._locked_actions:  # whose dialogs would stand between the operator and the light-off button
            entry.setEnabled(not (self.desk.is_locked or self.setup_page.steps.is_busy))
        for widget in (self._work, self.progress, self.cancel):
            widget.setVisible(task is not None)
        if task:
            self._work.setText(task.title)
            self.progress.setRange(0, 100 * bool(task.share))
            self.progress.setValue(round(100 * task.share))

    def _refresh(self) -> None:
        desk, protocol, rig = self.desk, self.desk.protocol.draft, self.desk.rig.draft
        assert protocol
        self.setWindowTitle(f"{protocol.path.stem}[*] · closedloop")
        self.setWindowModified(protocol.is_changed)
        self._in_use.setText(
            f"{protocol.path.stem}{' (not saved)' * protocol.is_changed}{f' on {rig.path.stem}' if rig else ''}  "
        )
        self.simulated.setVisible(rig is None or bool(rig.value and rig.value.has_stand_ins))
        self._blind.setVisible(desk.is_blind)
        self._folder.setText(f"Data folder: {desk.folder}")

    def light_off(self) -> None:
        """A run sees to its own lights. Outside one, they are forced off, whoever left them on."""
        desk, conductor, draft = self.desk, self.run_page.conductor, self.desk.rig.draft
        if conductor.has_begun:
            return conductor.stop("Stopped by the light-off button.")
        holder = desk.devices.task if conductor.stage is not Stage.IDLE or self.setup_page.steps.is_busy else None
        self.run_page.replan(opens_rig=False)
        if holder:
            holder.cancel()

        def darken(task: Task) -> None:
            if holder:
                holder.ended.wait(LET_GO_S)
            if rig is None and draft:
                raise InputError(f"{STILL_ON} The rig has a mistake, so its ports are not known.")
            if failure := force_dark(rig.outputs if rig else {}):
                raise InputError(f"{STILL_ON} {failure}")

        def done(_: None) -> None:
            if rig and any(output.link for output in rig.outputs.values()):
                desk.notice.hide()
                return desk.notice.say("Every light is off.")
            return desk.notice.say("The simulated light is off. No rig with a real one is open.")

        rig = draft and (draft.value or Draft(draft.model, draft.path, draft.saved).value)
        self._darkener.start(darken, done)
        return None

    def quit(self) -> None:
        """Without asking."""
        self._is_leaving = True
        self.run_page.conductor.stop("The window was closed.")
        self.close()

    def closeEvent(self, event: Any) -> None:
        has_begun = self.run_page.conductor.has_begun
        self.run_page.send_note()
        self.setup_page.steps.cancel()
        event.setAccepted(not has_begun and (self._is_leaving or self.design_page.may_discard()))
        if event.isAccepted():
            self._remember()
            self.hide()
            for timer in self.findChildren(QTimer):
                timer.stop()
            for task in filter(None, [worker.task for worker in self.desk.findChildren(Worker)]):
                task.cancel()
                task.ended.wait(LET_GO_S)
        elif has_begun and not self._is_leaving:
            self._ask_to_stop()

    def _ask_to_stop(self) -> None:
        """Not modal, so that the light-off button still works."""
        text = "A run is going on. Stop it and close?\nThe light goes off, and the data so far is kept."
        text += "\nThe changes to the protocol are not saved." * self.isWindowModified()
        if self.question:
            self.question.close()
        self.question = question = QMessageBox(QMessageBox.NoIcon, "closedloop", text, parent=self)
        stop = question.addButton("Stop and close", QMessageBox.DestructiveRole)
        question.setDefaultButton(question.addButton("Keep running", QMessageBox.RejectRole))
        assert stop
        stop.clicked.connect(self.quit)
        question.setWindowModality(Qt.WindowModality.NonModal)
        question.show()

    def _after_run(self, run: object, result: object) -> None:
        """It stays open if there is something to be told."""
        was_leaving, self._is_leaving = self._is_leaving, False
        if was_leaving and not isinstance(result, Exception):
            self.quit()

    def _remember(self) -> None:
        settings = self.desk.settings
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("page", self.tabs.currentIndex())
        for splitter in self.findChildren(QSplitter):
            settings.setValue(f"layout/{splitter.objectName()}", splitter.saveState())
        settings.sync()

    def _restore(self) -> None:
        settings, screen = self.desk.settings, self.screen()
        assert screen
        self.resize(FIRST_SIZE.boundedTo(screen.availableSize() - QSize(0, TITLE_PX)))
        if geometry := settings.value("geometry"):
            self.restoreGeometry(geometry)
        self.tabs.setCurrentIndex(settings.value("page", 0, int))
        for splitter in self.findChildren(QSplitter):
            if state := settings.value(f"layout/{splitter.objectName()}"):
                splitter.restoreState(state)
