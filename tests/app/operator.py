"""Someone at the window, who only clicks and types. Tests, benchmarks and screenshots share it."""

import time

from PyQt5.QtCore import QEvent, QEventLoop, QMetaObject, QPointF, QSettings, Qt, QTimer
from PyQt5.QtGui import QMouseEvent
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication, QFileDialog, QLineEdit, QPushButton

from closedloop_app.gui.conductor import Stage
from closedloop_app.gui.window import Window

PAGES = ["setup", "design", "run", "review"]


def pause(seconds):
    """Unlike QTest.qWait, this lets other Python threads run."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


class Operator:
    def __init__(self, folder, size=(1366, 768), **remembered):
        self.folder, settings = folder, QSettings(str(folder / "settings.ini"), QSettings.IniFormat)
        for key, value in {"folder": folder / "data", **remembered}.items():
            settings.setValue(key, str(value))
        self.window = window = Window(settings)
        self.setup, self.design, self.run, self.review = (getattr(window, f"{page}_page") for page in PAGES)
        self.desk = window.desk
        window.resize(*size)
        window.show()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.window.isVisible():
            self.window.quit()
            self.wait(lambda: not self.run.conductor.has_begun)
            self.window.quit()
        self.window.deleteLater()
        pause(0.01)

    @property
    def news(self):
        return self.desk.notice.words.text() if self.desk.notice.isVisible() else ""

    def wait(self, condition, patience_s=150):
        deadline_s = time.perf_counter() + patience_s
        while not condition():
            assert time.perf_counter() < deadline_s, f"It never happened. {self.news} {self.run.state.text()}"
            pause(0.02)

    def press(self, key, modifier=Qt.NoModifier):
        QApplication.setActiveWindow(self.window)
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def go_to(self, page):
        self.press(str(PAGES.index(page) + 1), Qt.ControlModifier)

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.LeftButton)

    def click_named(self, parent, text):
        (found,) = [one for one in parent.findChildren(QPushButton) if one.text() == text and one.isVisible()]
        self.click(found)

    def type(self, line, text):
        self.click(line)
        QTest.keyClick(line, "a", Qt.ControlModifier)
        QTest.keyClick(line, Qt.Key_Delete)
        QTest.keyClicks(line, text)

    def choose(self, choice, value):
        while steps := choice.findData(value) - choice.currentIndex():
            QTest.keyClick(choice, Qt.Key_Down if steps > 0 else Qt.Key_Up)

    def drag(self, view, box, start, end):
        """Between two points in the coordinates of a plot."""
        first, last = (view.mapFromScene(box.mapViewToScene(QPointF(*point))) for point in (start, end))
        moves = [(QEvent.MouseMove, first + (last - first) * (step / 4), Qt.NoButton) for step in range(1, 5)]
        steps = [(QEvent.MouseMove, first, Qt.NoButton), (QEvent.MouseButtonPress, first, Qt.LeftButton), *moves]
        for index, (kind, place, which) in enumerate([*steps, (QEvent.MouseButtonRelease, last, Qt.LeftButton)]):
            held = Qt.LeftButton if 0 < index < len(steps) else Qt.NoButton
            event = QMouseEvent(kind, place, view.viewport().mapToGlobal(place), which, held, Qt.NoModifier)
            QApplication.sendEvent(view.viewport(), event)
            pause(0.03)

    def name_file(self, path):
        """In the next file dialog."""

        def answer():
            dialog = QApplication.activeModalWidget()
            if not isinstance(dialog, QFileDialog):
                return QTimer.singleShot(20, answer)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            # Queued, since a call from Python would hold its lock while the dialog waits for a thread that needs it.
            return QMetaObject.invokeMethod(dialog, "accept", Qt.QueuedConnection)

        QTimer.singleShot(20, answer)

    def wait_until_armed(self):
        self.wait(lambda: self.run.conductor.stage is Stage.ARMED)

    def start(self):
        self.wait_until_armed()
        for _ in self.run.plan.to_confirm:
            self.press(Qt.Key_Return)
        self.press(Qt.Key_Space)
        assert self.run.conductor.stage is Stage.RUNNING

    def wait_until(self, t_s):
        self.wait(lambda: self.run.conductor.run.progress().t_s >= t_s)

    def wait_for_the_end(self):
        self.wait(lambda: not self.run.conductor.has_begun)
