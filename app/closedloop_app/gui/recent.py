"""The last minute of a run, thinned for drawing. It never grows, so drawing costs the same after hours."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from closedloop.averaging.halves import is_preferred
from closedloop.loop.caller import Run
from closedloop.loop.plan import Plan
from closedloop.records import EVENT, LIGHT, TRACK, Floats, Pose, Quality, Rows
from closedloop.stimulus import Quest

KEPT_S, TRACK_HZ = 60.0, 15
TRAIL_POINTS, MOST_COUNTS = 3000, 1000


def trails(tracks: Any) -> Iterator[tuple[Any, Any]]:
    """Each animal's arena, and the path of its centroid as x + 1j * y."""
    tracks = tracks[np.argsort(tracks["animal"], kind="stable")]
    for own in np.split(tracks, np.flatnonzero(np.diff(tracks["animal"])) + 1) if len(tracks) else []:
        stride = len(tracks) // TRAIL_POINTS + 1
        own = np.r_[own[::stride], own[-1:]]
        yield own["arena"][0], own["centroid_x_mm"] + 1j * own["centroid_y_mm"]


class Search:
    """A quest cue's progress, followed from its events."""

    def __init__(self, name: str, cue: Quest) -> None:
        self._name, self.posterior, self._level = name, cue.posterior(), 0
        self.pulses, self.responses = np.zeros((2, len(self.posterior.levels)), int)

    def take(self, events: Rows) -> None:
        for event, value in events[events["detail"] == self._name][["event", "value"]].tolist():
            if event == "probe":
                self._level = int(abs(self.posterior.levels - value).argmin())
            elif event == "response" and value in (0, 1):
                self.posterior.update(self.posterior.levels[self._level], value == 1)
                self.pulses[self._level] += 1
                self.responses[self._level] += value == 1


class Recent:
    def __init__(self, plan: Plan, preferred_deg: float) -> None:
        self.searches = {
            index: Search(name, cue)
            for index, arena in enumerate(plan.arenas)
            for name, cue in plan.protocol.cues_in(arena.condition).items()
            if isinstance(cue, Quest)
        }
        self.tracks, self.turns, self._light = np.empty(0, TRACK), np.empty(0, EVENT), np.empty(0, LIGHT)
        self.starts: dict[int, Pose] = {}
        """The first whole pose in each arena."""
        self.now_s = self.fps = 0.0
        self._arenas, self._preferred_deg, self._frames_s = len(plan.arenas), preferred_deg, np.empty(0)
        self._counts: list[tuple[float, Rows, Rows]] = []
        self._count_s = 0.5

    def take(self, run: Run) -> None:
        frames_s = np.r_[self._frames_s, run.new_rows("frames")["t_s"]]
        self._frames_s = frames_s = frames_s[frames_s >= frames_s.max(initial=0) - 2]
        if len(frames_s) > 1:
            self.now_s, self.fps = frames_s[-1], (len(frames_s) - 1) / np.ptp(frames_s)
        self._take_tracks(run.new_rows("tracks"))
        events, light = run.new_rows("events"), np.concatenate([self._light, run.new_rows("light")])
        self.turns = self._lately(np.concatenate([self.turns, events[events["event"] == "turn"]]))
        for arena, search in self.searches.items():
            search.take(events[events["arena"] == arena])
        old = light[light["t_s"] <= self.now_s - KEPT_S][::-1]
        held = old[np.unique(old["arena"] * 1000 + old["channel"], return_index=True)[1]]
        self._light = np.concatenate([held, self._lately(light)])

    @property
    def present(self) -> Rows:
        """The animals of the last frame, lost or not."""
        animals: Rows = self.tracks["animal"][self.tracks["frame"] == self.tracks["frame"][-1:]]
        return animals

    def light(self, arena: int, channel: int) -> tuple[Floats, Floats]:
        rows = (self._light["arena"] == arena) & (self._light["channel"] == channel)
        return self._light["t_s"][rows], self._light["w_m2"][rows]

    def preference(self, arenas: list[int]) -> tuple[Floats, Floats]:
        """Times, and the share of these arenas' larvae on the preferred half."""
        if not self._counts:
            return np.empty(0), np.empty(0)
        times_s, preferred, total = map(np.array, zip(*self._counts, strict=True))
        total = total[:, arenas].sum(axis=1)
        return times_s, preferred[:, arenas].sum(axis=1) / np.where(total, total, np.nan)

    def _lately(self, rows: Rows) -> Rows:
        kept: Rows = rows[rows["t_s"] > self.now_s - KEPT_S]
        return kept

    def _take_tracks(self, rows: Rows) -> None:
        whole = rows[rows["quality"] == Quality.OK]
        for arena, first in zip(*np.unique(whole["arena"], return_index=True), strict=True):
            self.starts.setdefault(int(arena), Pose(*whole[first].tolist()))
        ticks = np.floor(rows["t_s"] * TRACK_HZ)
        last_tick = np.floor(self.tracks["t_s"][-1] * TRACK_HZ) if len(self.tracks) else -1
        rows = rows[np.isin(rows["frame"], rows["frame"][np.diff(ticks, prepend=last_tick) > 0])]
        self.tracks = self._lately(np.concatenate([self.tracks, rows]))
        if len(rows) and (not self._counts or rows["t_s"][-1] >= self._counts[-1][0] + self._count_s):
            self._count(rows["t_s"][-1], rows[(rows["frame"] == rows["frame"][-1]) & (rows["quality"] != Quality.LOST)])

    def _count(self, t_s: float, rows: Rows) -> None:
        preferred = is_preferred(rows["centroid_x_mm"], rows["centroid_y_mm"], self._preferred_deg)
        counts = (np.bincount(rows["arena"], weights, self._arenas) for weights in (preferred, None))
        self._counts.append((t_s, next(counts), next(counts)))
        if len(self._counts) > MOST_COUNTS:
            self._counts, self._count_s = self._counts[::2], 2 * self._count_s
