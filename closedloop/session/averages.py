"""The turn-triggered averages that grow while a session is written."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from closedloop.averaging import BlockSums, TriggeredAverage, Window
from closedloop.session import columns
from closedloop.session.cohort import Kind, kinds_in, sequence_of
from closedloop.session.info import Info
from closedloop.session.session import counted_in

Pools = dict[Kind, BlockSums]


class SessionAverages:
    def __init__(self, info: Info, pools: Pools | None = None) -> None:
        """It adds to `pools`, if it is given some."""
        self.pools = {} if pools is None else pools
        self._averages: dict[tuple[str, str], TriggeredAverage] = {}
        self._starts_s: dict[str, float] = {}
        self._ends_s: dict[str, float] = {}
        arenas = {arena["name"]: arena for arena in info["arenas"]}
        for (arena, channel), kind in kinds_in(info).items():
            window = Window(kind.signal)
            sums = self.pools.setdefault(kind, BlockSums(window.lags_s))
            self._averages[arena, channel] = TriggeredAverage(window, sums, sequence_of(info, arenas[arena], channel))

    @property
    def used(self) -> int:
        return sum(len(average.used_s) for average in self._averages.values())

    def feed(self, light: Any, events: Any, now_s: float) -> None:
        """Add rows of the two tables, which are complete up to `now_s`. Each arena's times count from its start."""
        lit_arena, lit_channel, lit_s, w_m2 = (np.asarray(light[name]) for name in ("arena", "channel", "t_s", "w_m2"))
        arenas, times_s, animals, names = (np.asarray(events[name]) for name in ("arena", "t_s", "animal", "event"))
        is_start, is_end = names == "start", (names == "end") | (names == "left")
        self._starts_s |= zip(arenas[is_start], times_s[is_start], strict=True)
        self._ends_s |= zip(arenas[is_end], times_s[is_end], strict=True)
        for (arena, channel), average in self._averages.items():
            lit, here = (lit_arena == arena) & (lit_channel == channel), arenas == arena
            start_s = self._starts_s.get(arena, 0.0)
            average.add_stimulus(lit_s[lit] - start_s, w_m2[lit])
            average.add_events(
                zip((times_s[here] - start_s).tolist(), animals[here].tolist(), names[here], strict=True)
            )
            average.advance(min(now_s, self._ends_s.get(arena, math.inf)) - start_s)


def earlier_pools(info: Info, out: Path) -> Pools:
    """Of the sessions in `out` that an analysis would pool with this one."""
    pools, wanted = Pools(), set(kinds_in(info).values())
    for session in counted_in(out):
        if wanted & set(kinds_in(session.info).values()):
            light, events = (columns.from_csv(session.path, table) for table in ("light", "events"))
            SessionAverages(session.info, pools).feed(light, events, session.info["timing"]["duration_s"])
    return pools
