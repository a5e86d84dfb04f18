"""The turn-triggered averages that grow while a session is written."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from closedloop.averaging import BlockSums, TriggeredAverage, Window
from closedloop.averaging.triggered import Signal
from closedloop.session.cohort import Cohort, cohort_of, sequence_of
from closedloop.session.info import Info


class Kind(NamedTuple):
    cohort: Cohort
    channel: str
    signal: Signal


class SessionAverages:
    def __init__(self, info: Info) -> None:
        self.pools: dict[Kind, BlockSums] = {}
        self._averages: dict[tuple[str, str], TriggeredAverage] = {}
        self._ends_s: dict[str, float] = {}
        for arena in info["arenas"]:
            for channel, played in arena["channels"].items():
                if played["cues"]:
                    window = replace(Window(), signal=played["averaged_as"])
                    sums = self.pools.setdefault(
                        Kind(cohort_of(info, arena), channel, window.signal), BlockSums(window.lags_s)
                    )
                    self._averages[arena["name"], channel] = TriggeredAverage(
                        window, sums, sequence_of(info, arena, channel)
                    )

    @property
    def used(self) -> int:
        return sum(len(average.used_s) for average in self._averages.values())

    def feed(self, light: Any, events: Any, now_s: float) -> None:
        """Add rows of the two tables, which are complete up to `now_s`."""
        lit_arena, lit_channel, lit_s, w_m2 = (np.asarray(light[name]) for name in ("arena", "channel", "t_s", "w_m2"))
        arenas, times_s, animals, names = (np.asarray(events[name]) for name in ("arena", "t_s", "animal", "event"))
        is_end = (names == "end") | (names == "left")
        self._ends_s |= zip(arenas[is_end], times_s[is_end], strict=True)
        for (arena, channel), average in self._averages.items():
            lit = (lit_arena == arena) & (lit_channel == channel)
            average.add_stimulus(lit_s[lit], w_m2[lit])
            here = arenas == arena
            average.add_events(zip(times_s[here].tolist(), animals[here].tolist(), names[here], strict=True))
            average.advance(min(now_s, self._ends_s.get(arena, math.inf)))
