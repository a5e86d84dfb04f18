"""Turn-triggered averages of a session's tables. The supervisor feeds it as rows arrive, and analysis all at once."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from closedloop.averaging import BlockSums, TriggeredAverage, Window
from closedloop.averaging.triggered import Signal
from closedloop.session.info import Info


class Kind(NamedTuple):
    """What must agree for turns to be pooled."""

    protocol: str
    condition: str
    group: str
    channel: str
    simulated: bool
    definition: str
    signal: Signal
    setting: str
    """All else that must agree, as text."""


@dataclass
class Pool:
    sums: BlockSums
    members: list[TriggeredAverage]

    @property
    def left_out(self) -> int:
        return sum(member.seen - member.used for member in self.members)


class SessionAverages:
    def __init__(self, info: Info, window: Window, signal: Signal | None, pools: dict[Kind, Pool]) -> None:
        """Without a `signal`, each light takes the one that suits its cues."""
        self._averages: dict[tuple[str, str], TriggeredAverage] = {}
        self._ends_s: dict[str, float] = {}
        for arena, kind, sequence in _lights(info, signal):
            pool = pools.setdefault(kind, Pool(BlockSums(window.lags_s), []))
            average = TriggeredAverage(replace(window, signal=kind.signal), pool.sums, sequence)
            self._averages[arena, kind.channel] = average
            pool.members.append(average)

    def feed(self, light: Any, events: Any, now_s: float) -> None:
        """Add rows of the two tables, which are complete up to `now_s`."""
        lit_arena, lit_channel, lit_s, w_m2 = (np.asarray(light[name]) for name in ("arena", "channel", "t_s", "w_m2"))
        arenas, times_s, animals, names = (np.asarray(events[name]) for name in ("arena", "t_s", "animal", "event"))
        self._ends_s |= zip(arenas[names == "end"], times_s[names == "end"], strict=True)
        for (arena, channel), average in self._averages.items():
            lit = (lit_arena == arena) & (lit_channel == channel)
            average.add_stimulus(lit_s[lit], w_m2[lit])
            here = arenas == arena
            average.add_events(zip(times_s[here].tolist(), animals[here].tolist(), names[here], strict=True))
            average.advance(min(now_s, self._ends_s.get(arena, math.inf)))


def _lights(info: Info, signal: Signal | None) -> Iterator[tuple[str, Kind, str]]:
    """Each arena's lights, with what they can be pooled with, and a key that those with one sequence share."""
    protocol = info["protocol"]
    for arena in info["arenas"]:
        for channel, played in arena["channels"].items():
            setting = json.dumps([arena["design"], arena["group"], arena["animal"]], sort_keys=True)
            chosen = signal or played["averaged_as"]
            kind = Kind(
                protocol["name"],
                arena["condition"],
                arena["group"] or "",
                channel,
                info["simulated"],
                protocol["turns"],
                chosen,
                setting,
            )
            drawn = [arena["seeds"][name] for name in played["cues"] if name in arena["seeds"]]
            shared = drawn if drawn or played["averaged_as"] == "level" else [info["seed"], arena["name"]]
            yield arena["name"], kind, str(shared)
