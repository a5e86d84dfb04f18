"""The contract of a cue: frozen data that makes a runner for each arena."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Self, TypeAlias

import numpy as np
from pydantic import PositiveInt, model_validator

from closedloop.description import Description, Mistake, Name, NonNegative, Positive, Seed
from closedloop.records import INSTANT_S, Event, Floats, Pose
from closedloop.stimulus.context import Context
from closedloop.stimulus.timeline import Timeline, steps_in

WORST_ROUNDING = 0.1
GRADES = 256
"""How many levels stand for a continuous range."""
Runner: TypeAlias = Callable[[float, Pose | None, Sequence[Event]], tuple[float, float]]
"""Takes the time, the animal's pose and the events since it last ran. Gives a level, and when it next changes.

It runs at every frame and at the time that it names. The pose is None until an animal has been seen.
"""


class Cue(Description):
    kind: str


class PlayedCue(Cue):
    """A cue that the loop plays, on a light or a TTL line."""

    averaged_as: ClassVar[str] = "level"
    """What to average before turns. Independent levels have anticorrelated derivatives, so those take the level."""

    channel: Name | None = None
    """The light or TTL line that plays it. It can be left out where there is only one."""
    start_s: NonNegative = 0.0
    end_s: Positive | None = None
    """Like start_s, from the start of the run."""
    repeat_s: Positive | None = None
    """Start again this often. Noise then plays the same stretch each time."""
    repeats: PositiveInt | None = None
    """How many times it plays in all. Without this it repeats until the run ends."""

    @model_validator(mode="after")
    def _times_are_in_order(self) -> Self:
        if self.end_s is not None and self.end_s <= self.start_s:
            raise Mistake("it must be after start_s", "end_s")
        if self.repeats and not self.repeat_s:
            raise Mistake("it needs repeat_s, the time from one start to the next", "repeats")
        if self.repeat_s and self.repeat_s < self.length_s(self.repeat_s + self.start_s) - INSTANT_S:
            raise Mistake("it must be at least as long as from start_s to end_s", "repeat_s")
        return self

    @abstractmethod
    def runner(self, context: Context) -> Runner: ...

    @abstractmethod
    def ceiling(self, context: Context) -> Timeline:
        """The most that it can ask for at each time, whatever the animal does and whichever seed is drawn."""

    def levels(self, context: Context) -> Floats:
        """The levels that the light must be able to tell apart. A continuous range is given as many."""
        return np.unique(self.ceiling(context).levels)

    def allowed_error_w_m2(self, levels: Floats) -> Floats:
        """By how much the light's steps may miss each of its `levels`."""
        return np.full(len(levels), WORST_ROUNDING * levels.max())

    def shortest_step_s(self, context: Context) -> float:
        """The least time between two of its changes, apart from those that frames cause."""
        return self.while_on(1.0, context).shortest_step_s

    def needs_animal(self) -> bool:
        return True

    def needs_start_pose(self) -> bool:
        return False

    def is_ttl(self) -> bool:
        return False

    def gated(self) -> str | None:
        """The name of the cue that this one lets through, in place of giving light itself."""
        return None

    def yoked_to(self) -> str | None:
        """The condition from which it needs a partner."""
        return None

    def length_s(self, duration_s: float) -> float:
        """Of one play."""
        if self.end_s is not None:
            return self.end_s - self.start_s
        return self.repeat_s or duration_s - self.start_s

    def starts_s(self, duration_s: float) -> Floats:
        plays = (
            min(math.ceil((duration_s - self.start_s) / self.repeat_s), self.repeats or math.inf)
            if self.repeat_s
            else 1
        )
        return self.start_s + np.arange(steps_in(plays, 1)) * (self.repeat_s or 0.0)

    def scheduled(self, one_play: Timeline, duration_s: float) -> Timeline:
        """`one_play` from each of its starts to each of its ends, and dark between."""
        one_play = one_play.until(self.length_s(duration_s))
        starts_s = self.starts_s(duration_s)
        steps_in(len(starts_s), len(one_play.times_s))
        return Timeline((starts_s[:, None] + one_play.times_s).ravel(), np.tile(one_play.levels, len(starts_s)))

    def while_on(self, level: float, context: Context) -> Timeline:
        return self.scheduled(Timeline.steady(level), context.duration_s)


class SeededCue(PlayedCue):
    """A cue that draws random numbers."""

    seed: Seed | None = None
    """Freezes the sequence. Without it each run draws a new one, and records it."""


class TimedCue(PlayedCue):
    """A cue that does not depend on the animal, so that all of it is known before the start."""

    @abstractmethod
    def pattern(self, length_s: float, context: Context) -> Timeline:
        """One play, from time 0 to at least `length_s`."""

    def timeline(self, context: Context) -> Timeline:
        length_s = min(self.length_s(context.duration_s), context.duration_s)
        return self.scheduled(self.pattern(length_s, context), context.duration_s)

    def runner(self, context: Context) -> Runner:
        return self.timeline(context)

    def ceiling(self, context: Context) -> Timeline:
        return self.timeline(context)

    def shortest_step_s(self, context: Context) -> float:
        one_play = self.pattern(min(self.length_s(context.duration_s), context.duration_s), context)
        return min(one_play.shortest_step_s, super().shortest_step_s(context))

    def needs_animal(self) -> bool:
        return False
