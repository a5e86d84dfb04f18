"""Light, speed, bend and turns, on one time axis."""

import html
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyqtgraph as pg
from PyQt5.QtCore import Qt

from closedloop.experiment.outlook import staircase
from closedloop.records import Floats
from closedloop_app.gui import theme
from closedloop_app.gui.plots import Caption, curve, draw, draw_paths, entitle, styled

MOST_POINTS = 900
BEND_DEG = 130
LIGHTS = (theme.RED, theme.PINK, theme.YELLOW, theme.GREEN)
HIDDEN = "Hidden in blind mode"


class Traces(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    def __init__(self, time_name: str, first_s: float, last_s: float) -> None:
        """Its axis counts from the present, so that it need not be drawn again."""
        super().__init__()
        self._span_s, names = (first_s, last_s), ["Light (W/m²)", "Speed (mm/s)", "Bend (°)"]
        self._plots = [styled(self.addPlot(row, 0), time_name * (row == 2), name) for row, name in enumerate(names)]
        self.ci.setSpacing(4)
        for row, plot in enumerate(self._plots):
            plot.setXRange(first_s, last_s, padding=0)
            plot.getAxis("bottom").setStyle(showValues=row == 2)
            plot.getViewBox().setMinimumHeight(50)
            plot.addLine(x=0, pen=theme.TEXT)
        self._plots[2].setYRange(-BEND_DEG, BEND_DEG, padding=0)
        self._turns = [curve(plot, theme.DIM, style=Qt.PenStyle.DashLine) for plot in self._plots]
        self._speed, self._bend = curve(self._plots[1], theme.GREEN), curve(self._plots[2], theme.YELLOW)
        self._lights, self._tops = dict[str, Any](), [0.0, 0.0]
        self._legend = self._plots[0].addLegend(offset=(4, 1), colCount=4, labelTextColor=theme.TEXT, verSpacing=-8)
        self._captions = [Caption(plot.getViewBox()) for plot in self._plots]
        self.reset("")

    def resizeEvent(self, event: Any) -> None:
        """The three get equal room, after the title and the axis have had theirs."""
        super().resizeEvent(event)
        for row, extra_px in enumerate([30, 0, 36] if event else []):
            self.ci.layout.setRowPreferredHeight(row, (self.height() - 100) / 3 + extra_px)

    def reset(self, why: str) -> None:
        for line in self._lights.values():
            self._plots[0].removeItem(line)
        self._legend.clear()
        self._lights, self._tops = {}, [0.0, 0.0]
        for line in (self._speed, self._bend, *self._turns):
            draw(line)
        for index, caption in enumerate(self._captions):
            caption.set(why * (index == 1))
        self._raise_tops(0.06, 1.0)
        entitle(self._plots[0], "Light, speed and bend. Dashes mark turns.")

    def show_animal(
        self, now_s: float, name: str, track: Any, turns_s: Floats, lights: Mapping[str, tuple[Floats, Floats]] | None
    ) -> None:
        """`track` is its rows of tracks.csv, and `lights` the times and levels by channel, or None to hide them."""
        first_s, last_s = (now_s + end_s for end_s in self._span_s)
        track = track[slice(*np.searchsorted(track["t_s"], [first_s, last_s]))]
        track, brightest = track[:: len(track) // MOST_POINTS + 1], 0.0
        draw(self._speed, track["t_s"] - now_s, track["speed_mm_s"])
        draw(self._bend, track["t_s"] - now_s, track["bend_deg"])
        for channel in self._lights.keys() - (lights or {}).keys():
            draw(self._lights[channel])
        for channel, (times_s, w_m2) in sorted((lights or {}).items()):
            corners_s, levels = staircase(times_s, w_m2, first_s, last_s, MOST_POINTS)
            draw(self._light(channel), corners_s - now_s, levels)
            brightest = max(brightest, np.nan_to_num(levels).max(initial=0))
        speeds = track["speed_mm_s"][np.isfinite(track["speed_mm_s"])]
        self._raise_tops(brightest, np.percentile(speeds, 98) if len(speeds) else 0)
        for line in self._turns:
            draw_paths(line, (turns_s[(turns_s > first_s) & (turns_s < last_s)] - now_s)[:, None] + [-400j, 400j])
        self._captions[0].set(HIDDEN if lights is None else "" if lights else "No light is played")
        self._captions[1].set("")
        entitle(self._plots[0], f"{name}. Dashes mark turns.")

    def _light(self, channel: str) -> Any:
        if channel not in self._lights:
            self._lights[channel] = curve(self._plots[0], LIGHTS[len(self._lights) % len(LIGHTS)])
            self._legend.addItem(self._lights[channel], html.escape(channel))
        return self._lights[channel]

    def _raise_tops(self, *highest: float) -> None:
        for index, value in enumerate(highest):
            if value > 0.7 * self._tops[index]:
                self._tops[index] = top = 1.7 * value
                self._plots[index].setYRange(-0.04 * top, top, padding=0)
