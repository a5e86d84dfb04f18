"""A run as it goes on. Pictures are drawn at every tick, and the rest in turn, so that no tick is long."""

import math

import numpy as np
from PyQt5.QtWidgets import QStackedWidget, QWidget

from closedloop.experiment.scenery import Scenery
from closedloop.loop.caller import Run
from closedloop.loop.plan import Plan
from closedloop.protocol import Protocol
from closedloop.session.cohort import kinds_in
from closedloop_app.gui.camera_view import CameraView
from closedloop_app.gui.controls import column, label, panel, row, split, tipped
from closedloop_app.gui.recent import Recent, trails
from closedloop_app.gui.summaries import AveragePlot, PreferencePlot, ThresholdPlot
from closedloop_app.gui.traces import HIDDEN, Traces

READOUTS = {
    "Time left": "Minutes and seconds until the run ends.",
    "Frame rate": "Frames that were tracked, over the last two seconds.",
    "Latency": "From a frame being ready to the light being set: the median of the last few frames.",
    "Skipped": "Frames that came too late to be used.",
    "Turns": "In this run, of all its larvae.",
    "Preference": "The share of larvae on the preferred half: the mean of the run so far.",
    "Plate": "The temperature at its left and right ends.",
}


class LiveView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.camera, self.close_up = CameraView(), CameraView(is_close_up=True)
        self.traces, self.average, self.preference = (
            Traces("Time from now (s)", -30, 0),
            AveragePlot(),
            PreferencePlot(),
        )
        self.readouts = {name: tipped(label(role="big"), tip) for name, tip in READOUTS.items()}
        strip = row(*((column(label(name, "dim"), value), 1) for name, value in self.readouts.items()))
        below = split("run-small", (self.close_up, 4), (self.preference, 6))
        pictures = split("run-pictures", (self.camera, 7), (below, 3), down=True)
        self.threshold, self._results = ThresholdPlot(), QStackedWidget()
        for plot in (self.average, self.threshold):
            self._results.addWidget(plot)
        plots = split("run-plots", (self.traces, 13), (self._results, 7), down=True)
        panel(column(strip, (split("run-live", (pictures, 9), (plots, 10)), 1)), self)
        self.chosen: int | None = None
        """The animal that the close-up and the traces are of."""
        self.pictures_drawn = self._ticks = self._arena = 0
        self.camera.picked.connect(lambda animal: setattr(self, "chosen", animal))
        self._protocol: Protocol | None = None
        self._forget(60)

    def _forget(self, duration_s: float) -> None:
        self.traces.reset("They begin with the run")
        self.average.reset("It begins with the run")
        self.preference.reset(duration_s, 0)
        self._results.setCurrentWidget(self.average)
        for readout in self.readouts.values():
            readout.setText("—")

    def clear(self, why: str) -> None:
        self.camera.clear(why)
        self.close_up.clear("Close-up")

    def adopt(self, plan: Plan) -> None:
        """The plots of the last run stay until this one begins, unless they are of another protocol."""
        if plan.protocol != self._protocol:
            self._protocol = plan.protocol
            self._forget(plan.protocol.duration_s)
        self._plan, info = plan, plan.describe()
        self._scenery, self._kinds, self._arenas = Scenery(info, plan.inputs), kinds_in(info), info["arenas"]
        self._preferred_deg = plan.protocol.integration.preferred_deg if plan.protocol.integration else 0.0
        self._recent, self._arena = Recent(plan, self._preferred_deg), 0
        for view in (self.camera, self.close_up):
            view.set_rig(plan.rig)

    def begin(self) -> None:
        self.traces.reset("Waiting for the start")
        self.preference.reset(self._plan.protocol.duration_s, self._preferred_deg)

    def tick(self, run: Run, has_begun: bool) -> None:
        if glimpse := run.glimpse():
            bodies = glimpse.bodies
            is_kept = has_begun and self.chosen in self._recent.present  # though lost, or S would swap another
            if len(bodies) and self.chosen not in bodies["animal"] and not is_kept:
                self.chosen = int(bodies["animal"][0])
            self._arena = next(iter(bodies["arena"][bodies["animal"] == self.chosen].tolist()), self._arena)
            self.camera.show_glimpse(glimpse, self.chosen)
            self.close_up.show_glimpse(glimpse, self.chosen)
            self.pictures_drawn += 1
        self._ticks += 1
        if has_begun and self._ticks % 3 == 0:
            self._recent.take(run)
            self._draw_traces()
        if self._ticks % 6 == 1:
            self._draw_over_camera()
        if self._ticks % 12 == 5:
            self.draw_results(run) if has_begun else self._draw_plate(run)

    def _draw_traces(self) -> None:
        recent, plan, arena = self._recent, self._plan, self._arenas[self._arena]
        lit = [channel for channel, played in arena["channels"].items() if played["cues"]]
        lights = {channel: recent.light(self._arena, plan.channels.index(channel)) for channel in lit}
        name = f"Larva {self.chosen or 0}" + f" in {arena['name']}" * (len(plan.arenas) > 1)
        track, turns = (rows[rows["animal"] == self.chosen] for rows in (recent.tracks, recent.turns))
        if recent.now_s:
            self.traces.show_animal(recent.now_s, name, track, turns["t_s"], None if plan.blind else lights)

    def _draw_over_camera(self) -> None:
        names, recent = self._plan.rig.arena_names, self._recent
        self.camera.show_trails((names[arena], points) for arena, points in trails(recent.tracks))
        for index, name in enumerate([] if self._plan.blind else names):
            self.camera.show_light(name, self._scenery.over(index, recent.starts.get(index), recent.now_s))

    def draw_results(self, run: Run) -> None:
        """Of the chosen larva's condition and group."""
        progress, here = run.progress(), self._plan.arenas[self._arena]
        self._recent.take(run)
        search, averages = None if self._plan.blind else self._recent.searches.get(self._arena), run.averages()
        self._results.setCurrentWidget(self.threshold if search else self.average)
        if search:
            self.threshold.show_search(search)
        kinds = [kind for (arena, _), kind in self._kinds.items() if arena == here.name and kind in averages]
        if kinds and not self._plan.blind:
            kind = max(kinds, key=lambda kind: np.ptp(np.nan_to_num(averages[kind].curve[1])))
            self.average.show_average(averages[kind], kind.channel, kind.signal)
        else:
            self.average.reset(HIDDEN if self._plan.blind else "This condition plays no light")
        alike = [(arena.condition, arena.group) == (here.condition, here.group) for arena in self._plan.arenas]
        times_s, index = self._recent.preference(np.flatnonzero(alike).tolist())
        self.preference.show_index(times_s, index)
        values = {
            "Time left": "{}:{:02}".format(*divmod(max(round(progress.duration_s - progress.t_s), 0), 60)),
            "Frame rate": f"{self._recent.fps:.1f} fps",
            "Latency": "—" if math.isnan(progress.latency_ms) else f"{progress.latency_ms:.2f} ms",
            "Skipped": f"{progress.skipped:,}",
            "Turns": f"{progress.turns:,}",
            "Preference": f"{np.nanmean(index):.2f}" if np.isfinite(index).any() else "—",
        }
        for name, text in values.items():
            self.readouts[name].setText(text)
        self._draw_plate(run)

    def _draw_plate(self, run: Run) -> None:
        ends = "{:.1f}–{:.1f} °C".format(*run.progress().plate_c)
        self.readouts["Plate"].setText(
            "none" if not self._plan.rig.temperature else "hidden" if self._plan.blind else ends
        )
