"""The small widgets that every page is made of. Whatever text they are given stays text."""

import html
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from PyQt5.QtCore import Qt, QUrl
from PyQt5.QtGui import QDesktopServices, QWheelEvent
from PyQt5.QtWidgets import (
    QAction,
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QFrame,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)  # fmt: skip

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""With a number, it stretches by that much. None is empty space that stretches."""


def tipped(widget: AnyWidget, tip: str) -> AnyWidget:
    widget.setToolTip(tip and f"<p>{html.escape(tip)}</p>")
    return widget


def label(text: str = "", role: str = "", wraps: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    made.setWordWrap(wraps)
    return made


def button(text: str, tip: str, on_click: Callable[[], Any], role: str = "") -> QPushButton:
    made = tipped(QPushButton(text), tip)
    made.setProperty("role", role)
    made.clicked.connect(lambda: on_click())
    return made


def entry(hint: str, tip: str) -> QLineEdit:
    made = tipped(QLineEdit(), tip)
    made.setPlaceholderText(hint)
    return made


def action(parent: QWidget, text: str, keys: Any, on_trigger: Callable[[], Any]) -> QAction:
    made = QAction(text, parent)
    made.setShortcuts(keys if isinstance(keys, list) else [keys])
    made.setAutoRepeat(False)
    made.triggered.connect(lambda: on_trigger())
    return made


class Choice(QComboBox):
    """A list that the wheel passes over, so that scrolling a form never changes an experiment."""

    def __init__(self, tip: str, options: Iterable[tuple[str, Any]] = (), chosen: Any = None) -> None:
        super().__init__()
        tipped(self, tip).setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(7)
        self.offer(options, chosen)

    def offer(self, options: Iterable[tuple[str, Any]], chosen: Any = None) -> None:
        self.clear()
        for text, value in options:
            self.addItem(text, value)
        self.setCurrentIndex(max(self.findData(chosen), 0))

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event
        event.ignore()


def _filled(layout: QBoxLayout, items: Iterable[Item]) -> QBoxLayout:
    for item in items:
        thing, stretch = item if isinstance(item, tuple) else (item, 0)
        if thing is None:
            layout.addStretch(1)
        elif isinstance(thing, QLayout):
            layout.addLayout(thing, stretch)
        else:
            layout.addWidget(thing, stretch)
    return layout


def row(*items: Item) -> QBoxLayout:
    return _filled(QHBoxLayout(), items)


def column(*items: Item) -> QBoxLayout:
    return _filled(QVBoxLayout(), items)


def panel(layout: QLayout, into: QWidget | None = None) -> QWidget:
    made = into or QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    made.setLayout(layout)
    return made


def box(title: str, layout: QLayout) -> QGroupBox:
    made = QGroupBox(title.replace("&", "&&"))
    layout.setContentsMargins(8, 8, 8, 6)
    made.setLayout(layout)
    return made


def scrolling(content: QWidget, into: QScrollArea | None = None) -> QScrollArea:
    made = into or QScrollArea()
    made.setWidgetResizable(True)
    made.setFrameShape(QFrame.NoFrame)
    made.setWidget(content)
    return made


def split(name: str, *parts: tuple[QWidget, int], down: bool = False) -> QSplitter:
    """Its `name` is what the window remembers it by. Each part has its share of the room."""
    made = QSplitter(Qt.Orientation.Vertical if down else Qt.Orientation.Horizontal)
    made.setObjectName(name)
    made.setChildrenCollapsible(False)
    made.setHandleWidth(8)
    for widget, _ in parts:
        made.addWidget(widget)
    made.setSizes([100 * share for _, share in parts])
    return made


def choose_file(
    parent: QWidget, title: str, near: Path, kinds: str = "TOML (*.toml)", new: bool = False
) -> Path | None:
    """In Qt's own dialog, since the system's may be white. A `new` one ends in .toml."""
    ask = QFileDialog.getSaveFileName if new else QFileDialog.getOpenFileName
    name, _ = ask(parent, title, str(near), kinds, options=QFileDialog.DontUseNativeDialog)
    if name and new and not name.endswith(".toml") and Path(name := f"{name}.toml").exists():
        answer = QMessageBox.question(
            parent, title, f"{Path(name).name} exists. Replace it?", defaultButton=QMessageBox.No
        )
        return Path(name) if answer == QMessageBox.Yes else None
    return Path(name) if name else None


def choose_folder(parent: QWidget, title: str, near: Path) -> Path | None:
    options = QFileDialog.DontUseNativeDialog | QFileDialog.ShowDirsOnly
    name = QFileDialog.getExistingDirectory(parent, title, str(near), options)
    return Path(name) if name else None


def launch(path: Path) -> None:
    """Open it in the user's own program."""
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))
