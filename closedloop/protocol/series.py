"""How a protocol's runs make up a series: its animals, their order, and what is compared."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from closedloop.description import Description, Mistake, Name, NonNegative, Positive, Seed

MOST_REPEATS = 10_000
Repeats = Annotated[int, Field(ge=1, le=MOST_REPEATS)]


class Animal(Description):
    """What sort of animal it is. Those that differ are never pooled."""

    genotype: str | None = None
    stage: str | None = None
    """Such as "L3"."""
    retinal: bool | None = None
    """Whether it was fed all-trans retinal. Without it, the simulated larva is blind to the light."""


class Group(Animal):
    """A sort of animal. Every group gets every condition."""

    control: Name | None = None
    """The group that it is compared with."""


class Schedule(Description):
    repeats: Repeats | None = None
    """Runs of each condition for each group. Without it the series has no end."""
    repeats_of: dict[Name, Repeats] = {}
    """For conditions that have another number."""
    order: Literal["interleaved", "sequential"] = "interleaved"
    """Interleaved runs come in blocks, each a shuffle of every condition and group."""
    seed: Seed = 0
    """For the shuffles."""


class Integration(Description):
    """Which cues the analysis compares, and which half of the arena counts as preferred."""

    cues: tuple[Name, ...] = Field(min_length=1, max_length=2)
    noise: Name | None = None
    preferred_deg: float = 0.0
    conflict: bool = False
    """True where a cue is meant to pull the other way."""


class Trials(Description):
    """When a response is scored, for `analyze learning`. The stimuli are ordinary cues."""

    cue: Name | None = None
    """Each of its starts begins a training trial."""
    every_s: float | None = Field(None, ge=1)
    """In place of a cue: a trial begins this often."""
    test_cue: Name | None = None
    """Each of its starts begins a test of retention."""
    response: Literal["turn", "turn_left", "turn_right", "stop", "back_up", "run"] = "turn"
    """With a side, the first turn in the window is scored, and a trial with no turn is left out."""
    window_s: tuple[NonNegative, Positive]
    """From the trial's start."""
    paired: Name = "paired"
    control: Name = "unpaired"
    """These two are the conditions that are tested."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.cue is None) == (self.every_s is None):
            raise Mistake("give either cue or every_s", "cue")
        if not self.window_s[0] < self.window_s[1] <= self.window_s[0] + (self.every_s or math.inf):
            raise Mistake("it must end after it begins, and not overlap the next", "window_s")
        return self
