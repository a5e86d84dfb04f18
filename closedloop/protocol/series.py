"""How a protocol's runs make up a series: its animals, their order, and what is compared."""

from typing import Annotated, Literal

from pydantic import Field

from closedloop.description import Description, Name, Seed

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
