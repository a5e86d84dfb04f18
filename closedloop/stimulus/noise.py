"""Noise for reverse correlation."""

from abc import abstractmethod
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from closedloop.description import Mistake, NonNegative, Positive
from closedloop.records import Floats
from closedloop.stimulus import seeds
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import GRADES, SeededCue, TimedCue
from closedloop.stimulus.timeline import Timeline, steps_in

TAPS = {
    2: (1,), 3: (2,), 4: (3,), 5: (3,), 6: (5,), 7: (6,), 8: (7, 6, 1), 9: (5,), 10: (7,), 11: (9,),
    12: (11, 10, 4), 13: (12, 11, 8), 14: (13, 12, 2), 15: (14,), 16: (15, 13, 4), 17: (14,), 18: (11,),
}  # fmt: skip
"""For each order, the middle powers of a primitive polynomial."""


class Noise(TimedCue, SeededCue):
    """A new level at a fixed rate, between two bounds."""

    rate_hz: Positive
    """New levels a second."""
    low_w_m2: NonNegative = 0.0
    high_w_m2: Positive

    @model_validator(mode="after")
    def _bounds_are_in_order(self) -> Self:
        if self.low_w_m2 >= self.high_w_m2:
            raise ValueError("high_w_m2 must be above low_w_m2")
        return self

    @abstractmethod
    def shares(self, count: int, seed: int) -> Floats:
        """The first `count` levels, from 0 for the low bound to 1 for the high."""

    @property
    def span_w_m2(self) -> float:
        return self.high_w_m2 - self.low_w_m2

    def pattern(self, length_s: float, context: Context) -> Timeline:
        count = steps_in(length_s, self.rate_hz)
        return Timeline(
            np.arange(count) / self.rate_hz, self.low_w_m2 + self.span_w_m2 * self.shares(count, context.seed)
        )

    def ceiling(self, context: Context) -> Timeline:
        steps_in(min(self.length_s(context.duration_s), context.duration_s), self.rate_hz)
        return self.while_on(self.high_w_m2, context)

    def levels(self, context: Context) -> Floats:
        is_binary = len(np.unique(self.shares(GRADES, 0))) <= 2
        return np.linspace(self.low_w_m2, self.high_w_m2, 2 if is_binary else GRADES)

    def shortest_step_s(self, context: Context) -> float:
        return min(1 / self.rate_hz, self.while_on(1.0, context).shortest_step_s)


class WhiteNoise(Noise):
    """Independent levels at a fixed rate."""

    kind: Literal["white_noise"] = "white_noise"
    distribution: Literal["binary", "uniform", "gaussian"] = "binary"
    sd_w_m2: Positive | None = None
    """Of gaussian noise, which is centred between the bounds and clipped to them. A sixth of their range by default."""

    @model_validator(mode="after")
    def _sd_is_used(self) -> Self:
        if self.sd_w_m2 is not None and self.distribution != "gaussian":
            raise ValueError('sd_w_m2 is only for distribution = "gaussian"')
        return self

    def shares(self, count: int, seed: int) -> Floats:
        if self.distribution == "gaussian":
            sd = self.sd_w_m2 / self.span_w_m2 if self.sd_w_m2 else 1 / 6
            return np.clip(0.5 + seeds.normal(seed, count) * sd, 0, 1)
        shares = seeds.uniform(seed, count)
        return shares.round() if self.distribution == "binary" else shares


class BrownianNoise(Noise):
    """A random walk that reflects from its bounds (Gepner et al. 2015). Its derivative is white."""

    averaged_as: ClassVar[str] = "derivative"

    kind: Literal["brownian"] = "brownian"
    step_w_m2: Positive
    """The standard deviation of a step."""
    first_w_m2: NonNegative | None = None
    """Half way between the bounds by default."""

    @model_validator(mode="after")
    def _starts_within_bounds(self) -> Self:
        if self.first_w_m2 is not None and not self.low_w_m2 <= self.first_w_m2 <= self.high_w_m2:
            raise Mistake("it must lie between low_w_m2 and high_w_m2", "first_w_m2")
        return self

    def shares(self, count: int, seed: int) -> Floats:
        first = 0.5 if self.first_w_m2 is None else (self.first_w_m2 - self.low_w_m2) / self.span_w_m2
        walk: Floats = first + np.r_[0, np.cumsum(seeds.normal(seed, count - 1))] * self.step_w_m2 / self.span_w_m2
        return 1 - np.abs(1 - walk % 2)  # folding a free walk reflects it


class MSequence(Noise):
    """A maximum-length binary sequence, which loops. The seed chooses where it begins."""

    kind: Literal["m_sequence"] = "m_sequence"
    order: int = Field(ge=min(TAPS), le=max(TAPS))
    """Its period is 2^order − 1 steps."""

    def shares(self, count: int, seed: int) -> Floats:
        period = 2**self.order - 1
        state = 1 + int(seeds.uniform(seed, 1)[0] * period)
        feedback = sum(1 << tap for tap in (0, *TAPS[self.order]))
        bits = []
        for _ in range(min(count, period)):
            bits.append(float(state & 1))
            state = state >> 1 | ((state & feedback).bit_count() & 1) << (self.order - 1)
        return np.resize(bits, count)
