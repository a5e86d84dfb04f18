"""The results that grow while a run goes on: the turn-triggered average, the preference index, and a threshold."""

import numpy as np
import pyqtgraph as pg
from PyQt5.QtCore import Qt

from closedloop.loop.caller import LiveAverage
from closedloop.records import Floats
from closedloop_app.gui import theme
from closedloop_app.gui.plots import Caption, curve, draw, entitle, styled
from closedloop_app.gui.recent import Search

NAMES = {"level": "Light (W/m²)", "derivative": "Change (W/m² per s)"}


class AveragePlot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._plot = plot = styled(self.getPlotItem(), "Time from the turn (s)", NAMES["level"])
        self._edges, self._mean = (pg.PlotCurveItem(), pg.PlotCurveItem()), curve(plot, theme.RED, width=2)
        plot.addItem(pg.FillBetweenItem(*self._edges, brush=pg.mkBrush(theme.RED + "50")))
        plot.addLine(x=0, pen=theme.EDGE)
        plot.setXRange(-3, 1, padding=0.01)
        self._caption = Caption(plot.getViewBox())
        self.shown: LiveAverage | None = None
        self.setToolTip("It takes in the earlier runs in this folder of the same condition and group.")

    def reset(self, why: str) -> None:
        if why != self._caption.text:
            self.shown = None
            self._caption.set(why)
            entitle(self._plot, "Light around turns")
            self._plot.setYRange(0, 1)
            for line in (self._mean, *self._edges):
                draw(line)

    def show_average(self, average: LiveAverage, channel: str, signal: str) -> None:
        if self.shown and np.array_equal(average.curve, self.shown.curve, equal_nan=True):
            return None
        self._plot.getAxis("left").setLabel(NAMES[signal])
        if not average.turns:
            return self.reset("Waiting for the first turn")
        self.shown, (lags_s, mean, *band) = average, average.curve
        self._caption.set("")
        draw(self._mean, lags_s, mean)
        for line, edge in zip(self._edges, np.where(np.isnan(band), mean, band), strict=True):
            draw(line, lags_s, edge)
        low, high = np.nanmin(average.curve[1:]), np.nanmax(average.curve[1:])
        self._plot.setYRange(low, high if high - low > 1e-6 else low + 1)
        entitle(self._plot, f"Light ({channel}) around {average.turns:,} turns, pooled: mean and 95% band")
        return None


class PreferencePlot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._plot = plot = styled(self.getPlotItem(), "Time (s)", "Share of larvae", "Preference index")
        self._chance = plot.addLine(y=0.5, pen=pg.mkPen(theme.EDGE, style=Qt.PenStyle.DashLine))
        plot.setYRange(0, 1)
        self._line, self._caption = curve(plot, theme.GREEN), Caption(plot.getViewBox())

    def reset(self, duration_s: float, preferred_deg: float) -> None:
        self._plot.setXRange(0, duration_s, padding=0)
        self.setToolTip(f"The share of larvae on the half of the arena towards {preferred_deg:g}°. 0° is to the right.")
        self.show_index(np.empty(0), np.empty(0))

    def show_index(self, times_s: Floats, index: Floats) -> None:
        draw(self._line, times_s, index)
        self._chance.setVisible(bool(len(index)))
        self._caption.set("" if len(index) else "It begins with the run")


class ThresholdPlot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._plot = plot = styled(self.getPlotItem(), "Pulse (W/m²)", "Chance of a response", "Psychometric curve")
        plot.setYRange(0, 1, padding=0.06)
        self._band = pg.LinearRegionItem(movable=False, brush=pg.mkBrush(theme.RED + "30"), pen=pg.mkPen(None))
        self._points = pg.ScatterPlotItem(pen=None, brush=theme.YELLOW)
        for item in (self._band, self._points):
            plot.addItem(item)
        self._line, self._caption = curve(plot, theme.RED, width=2), Caption(plot.getViewBox())
        self.setToolTip("The band is the threshold's 95% interval. A larger dot stands for more pulses.")

    def show_search(self, search: Search) -> None:
        for item in (self._band, self._points, self._line):
            item.setVisible(bool(search.pulses.any()))
        self._caption.set("" if search.pulses.any() else "Waiting for the first pulse")
        if not search.pulses.any():
            entitle(self._plot, "Psychometric curve")
            self._plot.getAxis("bottom").setTicks([[]])
        else:
            found, logs, pulses = search.posterior.estimate(), np.log10(search.posterior.levels[1:]), search.pulses[1:]
            draw(self._line, logs, search.posterior.curve()[1:])
            shares = search.responses[1:][pulses > 0] / pulses[pulses > 0]
            self._points.setData(logs[pulses > 0], shares, size=3 + 2 * np.sqrt(pulses[pulses > 0]).clip(max=6))
            self._band.setRegion(np.log10([found.low_w_m2, found.high_w_m2]))
            self._plot.setXRange(logs[0], logs[-1])
            self._plot.getAxis("bottom").setTicks([[(log, f"{10**log:.2g}") for log in logs[::4]]])
            entitle(
                self._plot,
                "Threshold {:.2g} W/m² ({:.2g} to {:.2g}), ".format(*found) + f"from {search.pulses.sum()} pulses",
            )
