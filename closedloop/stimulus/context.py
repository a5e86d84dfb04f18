"""What a cue may know of the run that it plays in. Cues do no I/O: their files come to them through here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from closedloop.description import Point
from closedloop.records import Floats, Pose

Surface: TypeAlias = Callable[[float, float], float]
"""A value at each x and y, in millimetres."""

USUAL_DISH_MM = 90.0


class Columns(Protocol):
    def numbers(self, name: str) -> Floats: ...

    def times_s(self, name: str) -> Floats: ...

    def text(self, name: str) -> NDArray[np.object_]: ...

    def place(self, row: int) -> str: ...


class Files(Protocol):
    def text(self, path: Path) -> str: ...

    def table(self, path: Path, required: Sequence[str]) -> Columns: ...

    def grid(self, path: Path) -> NDArray[Any]: ...


@dataclass
class Stage:
    """What an arena shares with its cues while it runs."""

    start_pose: Pose | None = None
    said: list[tuple[str, float, str]] = field(default_factory=list)
    """Events that cues have emitted: name, value and detail. The loop dates and logs them."""
    is_done: bool = False
    """A cue sets this, along with an event, to end the arena early and complete."""


@dataclass(frozen=True)
class Geometry:
    mm_per_px: float = 0.09
    mirrored: bool = False
    center_px: Point | None = None
    """Of the arena, where the rig gives one."""
    size_mm: Point = (USUAL_DISH_MM, USUAL_DISH_MM)
    round: bool = True

    def sample(self, surface: Surface, points: int = 121) -> Floats:
        """The surface on a grid over the arena, with rows going up in y, and NaN outside it."""
        x, y = np.meshgrid(np.linspace(-1, 1, points), np.linspace(-1, 1, points))
        values = np.vectorize(surface, otypes=[float])(x * self.size_mm[0] / 2, y * self.size_mm[1] / 2)
        return np.where(self.round & (np.hypot(x, y) > 1), math.nan, values)


@dataclass(frozen=True)
class Context:
    duration_s: float
    seed: int = 0
    name: str = "cue"
    geometry: Geometry = Geometry()
    profile: Surface | None = None
    """The share of the light's level that reaches each point."""
    stage: Stage = field(default_factory=Stage)
    given_files: Files | None = None
    partner: tuple[Path, str] | None = None
    """The session and the arena that this one is yoked to."""

    @property
    def files(self) -> Files:
        assert self.given_files is not None
        return self.given_files

    def emit(self, event: str, value: float = math.nan) -> None:
        self.stage.said.append((event, value, self.name))
