"""One cue, over the arena and through time. A field's centre can be dragged."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt5.QtCore import QRectF, pyqtSignal

from closedloop.experiment.outlook import Course, Spread, is_light
from closedloop.stimulus import Cue, Manual, Triggered
from closedloop.stimulus.context import Geometry
from closedloop.stimulus.fields import Field
from closedloop_app.gui import theme
from closedloop_app.gui.camera_view import rim
from closedloop_app.gui.plots import Caption, curve, draw, draw_paths, entitle, styled

HEAT = pg.ColorMap([0, 0.65, 1], [theme.BACK, theme.RED, theme.YELLOW])


class CueView(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    dragged = pyqtSignal(tuple, list)
    """The key within the cue, and its new point."""

    def __init__(self) -> None:
        super().__init__()
        self.space = styled(self.addPlot(0, 0, colspan=2), "x (mm)", "y (mm)", "")
        self.space.setAspectLocked()
        self.image = pg.ImageItem(np.zeros((2, 2)))
        self.space.addItem(self.image)
        self._bar = pg.ColorBarItem(colorMap=HEAT, interactive=False, width=14)
        self._bar.setImageItem(self.image, insert_in=self.space)
        self._rims, self.paths = curve(self.space, theme.DIM), curve(self.space, theme.GREEN)
        self.target = pg.TargetItem(size=20, pen=pg.mkPen(theme.BLACK), brush=theme.TEXT, hoverBrush=theme.GREEN)
        self.target.sigPositionChanged.connect(self._drag)
        self.space.addItem(self.target)
        self._caption, self._key = Caption(self.space.getViewBox()), tuple[str, ...]()
        self._times = [styled(self.addPlot(1, column), "Time (s)", "", "") for column in (0, 1)]
        self.lines = [curve(plot, theme.RED) for plot in self._times]
        self.ci.layout.setRowStretchFactor(0, 7)
        self.ci.layout.setRowStretchFactor(1, 3)

    def show_nothing(self, why: str) -> None:
        for item in (self.image, self.target, self._bar):
            item.hide()
        for line in self.lines:
            draw(line)
        self._caption.set(why)

    def show_cue(self, name: str, cue: Cue, geometry: Geometry, spread: Spread | None, courses: list[Course]) -> None:
        point, self._key, rims = None, (), [rim(geometry)]
        if isinstance(cue, Field):
            point, self._key = cue.center_mm, ("center_mm",)
        elif isinstance(cue, Manual):
            point, self._key = cue.source_mm, ("source_mm",)
        elif isinstance(cue, Triggered) and (region := cue.region):
            point, self._key = region.center_mm, ("region", "center_mm")
            size_mm = region.size_mm or (2 * (region.radius_mm or 0),) * 2
            rims.append(complex(*point) + rim(Geometry(size_mm=size_mm, round=not region.size_mm)))
        self.target.setVisible(point is not None)
        if point is not None and not self.target.moving:
            self.target.blockSignals(True)
            self.target.setPos(point)
            self.target.blockSignals(False)
        is_placed = isinstance(cue, Field) and cue.needs_start_pose()
        self.space.getAxis("bottom").setLabel("Ahead of the larva's start (mm)" if is_placed else "x (mm)")
        self.space.getAxis("left").setLabel("To its left (mm)" if is_placed else "y (mm)")
        entitle(self.space, f"{name}, over the arena" + ". Drag the cross to move it." * (point is not None))
        draw_paths(self._rims, rims)
        self._show_spread(geometry, spread)
        self._caption.set("" if spread or point else "It has no shape in space")
        for index, (plot, line) in enumerate(zip(self._times, self.lines, strict=True)):
            title, times_s, levels = courses[min(index, len(courses) - 1)]
            end_s = times_s[-1] if index < len(courses) else min(10, times_s[-1])
            entitle(plot, title if index < len(courses) else "Its start")
            draw(line, times_s, levels)
            plot.getAxis("left").setLabel("Light (W/m²)" if is_light(cue) else "Off (0) or on (1)")
            plot.setXRange(times_s[0], end_s, padding=0.01)
            plot.setYRange(0, 1.05 * (levels.max() or 1))

    def _show_spread(self, geometry: Geometry, spread: Spread | None) -> None:
        width_mm, height_mm = geometry.size_mm
        area = QRectF(-width_mm / 2, -height_mm / 2, width_mm, height_mm)
        self.space.setRange(area, padding=0.02)
        self.image.setVisible(bool(spread))
        self._bar.setVisible(bool(spread))
        if spread:
            values, unit, most = spread
            self.image.setImage(values, autoLevels=False)
            self.image.setRect(area)
            self._bar.setLevels((np.nanmin(values) - 0.1, np.nanmax(values)) if most is None else (0, most or 1))
            self._bar.getAxis("left").setLabel(unit)

    def _drag(self, target: Any) -> None:
        self.dragged.emit(self._key, [round(target.pos().x(), 1), round(target.pos().y(), 1)])
