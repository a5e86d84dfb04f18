"""Flashes at random times (Braun 2015)."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from closedloop.description import Name, NonNegative, Positive
from closedloop.stimulus import seeds
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import SeededCue, TimedCue
from closedloop.stimulus.timeline import Timeline, steps_in


class Flashes(TimedCue, SeededCue):
    """Flashes that never overlap, on a grid, with exponential gaps of at least one grid step."""

    kind: Literal["flashes"] = "flashes"
    rate_hz: Positive
    """Onsets a second, on average."""
    flash_s: Positive = 0.1
    grid_s: Positive = 0.01
    level_w_m2: NonNegative | None = None
    """What a flash adds."""
    gates: Name | None = None
    """In place of a level: a cue that is on only during the flashes."""

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if (self.level_w_m2 is None) == (self.gates is None):
            raise ValueError("give either level_w_m2 or gates")
        if self._flash_steps < 1 or abs(self.flash_s / self.grid_s - self._flash_steps) > 1e-6:
            raise ValueError(f"flash_s ({self.flash_s:g}) must be a whole number of grid_s ({self.grid_s:g})")
        if self._mean_gap_steps < 1 - 1e-9:
            fastest_hz = 1 / (self.flash_s + self.grid_s)
            raise ValueError(f"flashes of {self.flash_s:g} s would overlap. rate_hz can be {fastest_hz:.3g} at most")
        return self

    @property
    def _flash_steps(self) -> int:
        return round(self.flash_s / self.grid_s)

    @property
    def _mean_gap_steps(self) -> float:
        return 1 / (self.rate_hz * self.grid_s) - self._flash_steps

    @property
    def _level(self) -> float:
        return 1.0 if self.level_w_m2 is None else self.level_w_m2

    def gated(self) -> str | None:
        return self.gates

    def pattern(self, length_s: float, context: Context) -> Timeline:
        expected = steps_in(length_s, 2 * self.rate_hz) // 2
        draws = seeds.uniform(context.seed, expected + 10 * int(expected**0.5) + 50)
        stay = max(1 - 1 / self._mean_gap_steps, 1e-300)
        gaps = 1 + np.floor(np.log(draws) / np.log(stay))  # geometric: the exponential on a grid
        ends = np.cumsum(gaps + self._flash_steps)
        edges = np.column_stack([ends - self._flash_steps, ends]).ravel()
        return Timeline(edges * self.grid_s, np.tile([self._level, 0.0], len(ends)))

    def ceiling(self, context: Context) -> Timeline:
        return self.while_on(self._level, context)

    def shortest_step_s(self, context: Context) -> float:
        return self.grid_s
