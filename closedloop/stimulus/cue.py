"""The contract of a cue: frozen data that makes a runner for each arena."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from closedloop.description import Description, Name, Seed
from closedloop.records import Event, Pose
from closedloop.stimulus.timeline import Timeline

Runner: TypeAlias = Callable[[float, Pose | None, Sequence[Event]], tuple[float, float]]
"""Takes the time, the animal's pose and the events since it last ran. Gives a level, and when it next changes.

It runs at every frame and at the time that it names. The pose is None until an animal has been seen.
"""


@dataclass(frozen=True)
class Context:
    """What a cue may know of the arena and the run that it plays in."""

    duration_s: float
    seed: int = 0


class Cue(Description):
    follows_animal: ClassVar[bool] = True
    averaged_as: ClassVar[str] = "derivative"
    """What to average before turns. Independent levels have anticorrelated derivatives, so those take the level."""

    kind: str
    channel: Name | None = None
    """The light that plays it. It can be left out where there is only one."""

    @abstractmethod
    def runner(self, context: Context) -> Runner: ...

    @abstractmethod
    def ceiling(self, context: Context) -> Timeline:
        """The most that it can ask for at each time, whatever the animal does and whichever seed is drawn."""


class SeededCue(Cue):
    """A cue that draws random numbers."""

    seed: Seed | None = None
    """Freezes the sequence. Without it each run draws a new one, and records it."""


class TimedCue(Cue):
    """A cue that does not depend on the animal, so that all of it is known before the start."""

    follows_animal: ClassVar[bool] = False
    averaged_as: ClassVar[str] = "level"

    @abstractmethod
    def timeline(self, context: Context) -> Timeline: ...

    def runner(self, context: Context) -> Runner:
        return self.timeline(context)

    def ceiling(self, context: Context) -> Timeline:
        return self.timeline(context)
