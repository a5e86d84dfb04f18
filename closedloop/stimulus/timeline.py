"""A level that is known ahead of time."""

import math
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from closedloop.errors import InputError
from closedloop.records import INSTANT_S, Event, Floats, Pose

MOST_STEPS = 20_000_000


class Timeline:
    """Levels, each held until the next. It is dark before the first, and it is its own runner."""

    def __init__(self, times_s: ArrayLike, levels: ArrayLike) -> None:
        times_s = np.r_[0.0, np.asarray(times_s, float).round(9)]  # so that edges meant to coincide do
        levels = np.r_[0.0, np.asarray(levels, float)]
        last_at_its_time = np.r_[np.diff(times_s) > 0, True]
        times_s, levels = times_s[last_at_its_time], levels[last_at_its_time]
        changes = np.r_[True, np.diff(levels) != 0]
        self.times_s: Floats = times_s[changes]
        self.levels: Floats = levels[changes]
        self._ends_s, self._levels = np.r_[self.times_s[1:], math.inf].data, self.levels.data

    @classmethod
    def steady(cls, level: float) -> "Timeline":
        return cls([0.0], [level])

    def __call__(self, t_s: float, pose: Pose | None = None, events: Sequence[Event] = ()) -> tuple[float, float]:
        index = bisect_right(self._ends_s, t_s)
        return self._levels[index], self._ends_s[index]

    @property
    def shortest_step_s(self) -> float:
        """The dark before the first level is no step."""
        return float(np.diff(self.times_s[int(self.levels[0] == 0) :]).min(initial=math.inf))

    def at(self, times_s: ArrayLike) -> Floats:
        return self.levels[np.searchsorted(self.times_s[1:], np.add(times_s, INSTANT_S), "right")]

    def until(self, end_s: float) -> "Timeline":
        """The same, and dark from `end_s`."""
        kept = self.times_s < end_s - INSTANT_S
        return Timeline(np.r_[self.times_s[kept], end_s], np.r_[self.levels[kept], 0.0])

    def __add__(self, other: "Timeline") -> "Timeline":
        steps_in(len(self.times_s) + len(other.times_s) - 2, 1)
        times_s = np.union1d(self.times_s, other.times_s)
        return Timeline(times_s, self.at(times_s) + other.at(times_s))

    def __mul__(self, other: "Timeline") -> "Timeline":
        times_s = np.union1d(self.times_s, other.times_s)
        return Timeline(times_s, self.at(times_s) * other.at(times_s))


def steps_in(duration_s: float, rate_hz: float) -> int:
    """How many steps at `rate_hz` cover `duration_s`."""
    steps = math.ceil(duration_s * rate_hz - INSTANT_S)
    if steps > MOST_STEPS:
        raise InputError(
            f"it would take {steps:,} steps, and the limit is {MOST_STEPS:,}. Lower its rate or its length"
        )
    return max(steps, 1)
