"""Independent levels at a fixed rate."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from closedloop.description import NonNegative, Positive
from closedloop.stimulus import seeds
from closedloop.stimulus.cue import Context, SeededCue, TimedCue
from closedloop.stimulus.timeline import Timeline, steps_in


class Noise(TimedCue):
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

    def ceiling(self, context: Context) -> Timeline:
        return Timeline.steady(self.high_w_m2)


class WhiteNoise(Noise, SeededCue):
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

    def timeline(self, context: Context) -> Timeline:
        count, span = steps_in(context.duration_s, self.rate_hz), self.high_w_m2 - self.low_w_m2
        if self.distribution == "gaussian":
            shares = np.clip(0.5 + seeds.normal(context.seed, count) * (self.sd_w_m2 or span / 6) / span, 0, 1)
        else:
            shares = seeds.uniform(context.seed, count)
        if self.distribution == "binary":
            shares = shares.round()
        return Timeline(np.arange(count) / self.rate_hz, self.low_w_m2 + span * shares)
