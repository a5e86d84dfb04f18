"""What every plot shares."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt5.QtWidgets import QApplication

from closedloop_app.gui.theme import DIM, TEXT

AXIS_PX = 58


def styled(plot: Any, x: str = "", y: str = "", title: str | None = None) -> Any:
    """A PlotItem that the mouse does not move."""
    plot.setMouseEnabled(False, False)
    plot.setMenuEnabled(False)
    plot.hideButtons()
    small = QApplication.font()
    small.setPixelSize(11)
    for side, name in (("bottom", x), ("left", y)):
        axis = plot.getAxis(side)
        axis.enableAutoSIPrefix(False)
        axis.setLabel(html.escape(name) or None)
        axis.label.setFont(small)
        axis.setStyle(tickFont=small, maxTickLevel=1)
    plot.getAxis("left").setWidth(AXIS_PX)
    if title is not None:
        entitle(plot, title)
    return plot


def entitle(plot: Any, title: str) -> None:
    if plot.titleLabel.text != html.escape(title):
        plot.setTitle(html.escape(title), color=TEXT, size="12px")
        plot.titleLabel.setMinimumWidth(0)


def curve(view: Any, colour: str, **pen: Any) -> Any:
    """A line that breaks at each NaN."""
    view.addItem(made := pg.PlotCurveItem(pen=pg.mkPen(colour, **pen), connect="finite"))
    return made


def draw(line: Any, x: Any = (), y: Any = ()) -> None:
    line.setData(np.asarray(x, float), np.asarray(y, float), connect="finite")


def draw_paths(line: Any, paths: Any) -> None:
    """Each path is an array of x + 1j * y."""
    points = np.concatenate([np.r_[path, np.nan] for path in paths] or [[]])
    draw(line, points.real, points.imag)


class Caption:
    """Words in the middle of a view, for when it has nothing else to show."""

    def __init__(self, view: Any) -> None:
        self._label = pg.LabelItem("", color=DIM)
        self._label.setParentItem(view)
        self._label.anchor((0.5, 0.5), (0.5, 0.5))
        self.text = ""

    def set(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self._label.setText(html.escape(text).replace("\n", "<br>"))
            self._label.resize(0, 0)
            self._label.anchor((0.5, 0.5), (0.5, 0.5))
