"""The window. It calls the same engine as the command line, and only watches the loop."""

import signal
import sys
from pathlib import Path

from PyQt5.QtCore import QSettings, Qt, QTimer
from PyQt5.QtWidgets import QApplication

from closedloop_app.gui.window import Window


def open_window(demo_folder: Path | None = None) -> int:
    """Return when it is closed. A demo starts white noise on the simulated rig, and leaves the settings alone."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_EnableHighDpiScaling)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_UseHighDpiPixmaps)
    QApplication.setHighDpiScaleFactorRoundingPolicy(Qt.HighDpiScaleFactorRoundingPolicy.PassThrough)
    application = QApplication(["closedloop"])
    settings = QSettings("closedloop", "demo" if demo_folder else "closedloop")
    if demo_folder:
        settings.clear()
        for key, value in {"folder": str(demo_folder.resolve()), "protocol": "white-noise", "page": 2}.items():
            settings.setValue(key, value)
    window = Window(settings)
    sys.excepthook = lambda kind, error, trace: window.desk.notice.complain(error)  # PyQt would abort
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window.quit))
    window.show()
    if demo_folder:
        window.run_page.start_when_armed()
    return application.exec()


def main() -> None:
    sys.exit(open_window())
