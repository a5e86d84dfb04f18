"""Regular time courses."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from closedloop.description import Mistake, NonNegative, Positive
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import TimedCue
from closedloop.stimulus.timeline import Timeline, steps_in


class Steady(TimedCue):
    """One level. On a light with a profile, this is a real gradient for a whole group."""

    kind: Literal["steady"] = "steady"
    level_w_m2: NonNegative

    def pattern(self, length_s: float, context: Context) -> Timeline:
        return Timeline.steady(self.level_w_m2)


class Steps(TimedCue):
    """Levels in turn, and then dark."""

    kind: Literal["steps"] = "steps"
    levels_w_m2: tuple[NonNegative, ...] = Field(min_length=1)
    step_s: Positive
    """How long each lasts."""

    def pattern(self, length_s: float, context: Context) -> Timeline:
        return Timeline(np.arange(len(self.levels_w_m2) + 1) * self.step_s, [*self.levels_w_m2, 0.0])


class Smooth(TimedCue):
    update_hz: Positive = 200.0
    """It is played as this many steps a second."""


class Ramp(Smooth):
    """From one level to another, which it then holds."""

    kind: Literal["ramp"] = "ramp"
    from_w_m2: NonNegative = 0.0
    to_w_m2: NonNegative
    ramp_s: Positive
    curve: Literal["linear", "exponential"] = "linear"

    @model_validator(mode="after")
    def _can_be_exponential(self) -> Self:
        if self.curve == "exponential" and 0 in (self.from_w_m2, self.to_w_m2):
            raise Mistake("an exponential ramp cannot start or end at 0", "curve")
        return self

    def pattern(self, length_s: float, context: Context) -> Timeline:
        times_s = np.arange(steps_in(min(self.ramp_s, length_s), self.update_hz) + 1) / self.update_hz
        done = np.minimum(times_s / self.ramp_s, 1)
        if self.curve == "exponential":
            return Timeline(times_s, self.from_w_m2 * (self.to_w_m2 / self.from_w_m2) ** done)
        return Timeline(times_s, self.from_w_m2 + (self.to_w_m2 - self.from_w_m2) * done)


class Sine(Smooth):
    """A sine wave between two levels. At phase 0 it is half way between them, and rising."""

    kind: Literal["sine"] = "sine"
    frequency_hz: Positive
    low_w_m2: NonNegative = 0.0
    high_w_m2: Positive
    phase_deg: float = 0.0

    @model_validator(mode="after")
    def _is_resolved(self) -> Self:
        if self.update_hz < 8 * self.frequency_hz:
            raise Mistake(f"a cycle needs 8 steps, so raise update_hz to {8 * self.frequency_hz:g}", "frequency_hz")
        return self

    def pattern(self, length_s: float, context: Context) -> Timeline:
        times_s = np.arange(steps_in(length_s, self.update_hz)) / self.update_hz
        middles_s = times_s + 0.5 / self.update_hz  # so that holding each step adds no lag
        wave = np.sin(2 * np.pi * self.frequency_hz * middles_s + np.radians(self.phase_deg))
        return Timeline(times_s, self.low_w_m2 + (self.high_w_m2 - self.low_w_m2) * (wave + 1) / 2)


class Pulses(TimedCue):
    """A regular train."""

    kind: Literal["pulses"] = "pulses"
    level_w_m2: NonNegative
    rate_hz: Positive
    pulse_s: Positive

    @model_validator(mode="after")
    def _has_gaps(self) -> Self:
        if self.pulse_s * self.rate_hz >= 1:
            raise Mistake(f"at {self.rate_hz:g} Hz it must be under {1 / self.rate_hz:g} s", "pulse_s")
        return self

    def pattern(self, length_s: float, context: Context) -> Timeline:
        onsets_s = np.arange(steps_in(length_s, self.rate_hz)) / self.rate_hz
        edges_s = np.column_stack([onsets_s, onsets_s + self.pulse_s]).ravel()
        return Timeline(edges_s, np.tile([self.level_w_m2, 0.0], len(onsets_s)))


class Ttl(TimedCue):
    """A TTL line that is high from each start to each end, to open a valve or to start another instrument."""

    kind: Literal["ttl"] = "ttl"

    def pattern(self, length_s: float, context: Context) -> Timeline:
        return Timeline.steady(1.0)

    def is_ttl(self) -> bool:
        return True
