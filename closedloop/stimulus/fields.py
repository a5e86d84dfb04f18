"""Virtual odor fields: light that depends on where the animal is."""

import cmath
import math
from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

import numpy as np
import pydantic

from closedloop.description import Mistake, NonNegative, Positive
from closedloop.records import BodyPoint, Event, Floats, Pose, Quality, point_getter
from closedloop.stimulus import maps, plumes, shapes
from closedloop.stimulus.context import Context, Surface
from closedloop.stimulus.cue import GRADES, PlayedCue, Runner, SeededCue
from closedloop.stimulus.timeline import Timeline

_LOST = int(Quality.LOST)
DIMMEST_PROFILE = 1e-9


class Movie(NamedTuple):
    frame: Callable[[int], Surface]
    """About the centre."""
    rate_hz: float
    """0 for a still field."""


class Field(shapes.Shape, PlayedCue):
    """Light that follows one animal: the baseline, plus the shape times the rise from there to the peak."""

    averaged_as: ClassVar[str] = "derivative"

    kind: Literal["field"] = "field"
    peak_w_m2: NonNegative
    baseline_w_m2: NonNegative = 0.0
    at: BodyPoint = "head"
    """The point of the body at which it is looked up."""
    placed_by: Literal["arena", "start"] = "arena"
    """With "start", center_mm is ahead of and to the left of the animal's starting centroid, and the run waits for
    its head to be known."""

    @pydantic.model_validator(mode="after")
    def _peak_is_the_top(self) -> Self:
        if self.baseline_w_m2 > self.peak_w_m2:
            raise Mistake("it cannot be above peak_w_m2", "baseline_w_m2")
        return self

    def needs_start_pose(self) -> bool:
        return self.placed_by == "start"

    def turns_with_start(self) -> bool:
        return True

    def movie(self, context: Context) -> Movie:
        still = self.about_center(context)
        return Movie(lambda frame: still, 0.0)

    def shortest_step_s(self, context: Context) -> float:
        rate_hz = self.movie(context).rate_hz
        return min(1 / rate_hz if rate_hz else math.inf, super().shortest_step_s(context))

    def w_m2(self, context: Context, start: Pose | None = None, t_s: float = 0.0) -> Surface:
        """What the animal is meant to get. One that is placed by a `start`, and is given none, is in its frame."""
        (frames, rate_hz), rise = self.movie(context), self.peak_w_m2 - self.baseline_w_m2
        about = frames(int(max(t_s - self.start_s, 0) * rate_hz))
        origin, turn = self.placement(start) if start and self.needs_start_pose() else (complex(*self.center_mm), 1)

        def surface(x: float, y: float) -> float:
            local = (complex(x, y) - origin) * turn
            return self.baseline_w_m2 + rise * about(local.real, local.imag)

        return surface

    def runner(self, context: Context) -> Runner:
        (frames, rate_hz), point_of, profile = self.movie(context), point_getter(self.at), context.profile
        baseline, rise, center = self.baseline_w_m2, self.peak_w_m2 - self.baseline_w_m2, complex(*self.center_mm)
        origin, turn, is_placed = center, 1 + 0j, not self.needs_start_pose()
        surface, level, next_s = frames(0), 0.0, math.inf

        def run(t_s: float, pose: Pose | None, events: Sequence[Event]) -> tuple[float, float]:
            nonlocal origin, turn, is_placed, surface, level, next_s
            if pose is None or pose.quality == _LOST:
                return level, math.inf
            if not is_placed:
                (origin, turn), is_placed = self.placement(context.stage.start_pose or pose), True
            if rate_hz:
                frame = int((t_s - self.start_s) * rate_hz)
                surface, next_s = frames(frame), self.start_s + (frame + 1) / rate_hz
            x_mm, y_mm = point_of(pose)
            local = (complex(x_mm, y_mm) - origin) * turn
            level = baseline + rise * surface(local.real, local.imag)
            if profile:
                level /= max(profile(x_mm, y_mm), DIMMEST_PROFILE)
            return level, next_s

        return run

    def placement(self, start: Pose) -> tuple[complex, complex]:
        """Its centre in the arena, and the turn from the arena's axes to its own."""
        facing = complex(start.head_x_mm - start.tail_x_mm, start.head_y_mm - start.tail_y_mm)
        ahead = cmath.rect(1, cmath.phase(facing) if self.turns_with_start() else 0.0)
        return complex(start.centroid_x_mm, start.centroid_y_mm) + complex(*self.center_mm) * ahead, ahead.conjugate()

    def ceiling(self, context: Context) -> Timeline:
        moves, most = self.movie(context).rate_hz > 0, self.peak_w_m2
        if context.profile:
            could_be_anywhere = self.needs_start_pose() or moves
            wanted = most if could_be_anywhere else context.geometry.sample(self.w_m2(context))
            most = float(np.nanmax(wanted / np.maximum(context.geometry.sample(context.profile), DIMMEST_PROFILE)))
        return self.while_on(most, context)

    def levels(self, context: Context) -> Floats:
        return np.linspace(self.baseline_w_m2, self.peak_w_m2, GRADES if self.is_graded else 2)


class Gaussian(shapes.Gaussian, Field):
    __doc__ = shapes.Gaussian.__doc__


class Exponential(shapes.Exponential, Field):
    __doc__ = shapes.Exponential.__doc__


class Linear(shapes.Linear, Field):
    __doc__ = shapes.Linear.__doc__


class Volcano(shapes.Volcano, Field):
    __doc__ = shapes.Volcano.__doc__


class Well(shapes.Well, Field):
    __doc__ = shapes.Well.__doc__


class Mesa(shapes.Mesa, Field):
    __doc__ = shapes.Mesa.__doc__


class Hat(shapes.Hat, Field):
    __doc__ = shapes.Hat.__doc__


class HalfPlane(shapes.HalfPlane, Field):
    __doc__ = shapes.HalfPlane.__doc__


class Quadrants(shapes.Quadrants, Field):
    __doc__ = shapes.Quadrants.__doc__


class Checkerboard(shapes.Checkerboard, Field):
    __doc__ = shapes.Checkerboard.__doc__


class Map(maps.Map, Field):
    __doc__ = maps.Map.__doc__

    def needs_start_pose(self) -> bool:
        return self.placed_by == "start" or bool(self.pivr_start())

    def turns_with_start(self) -> bool:
        return len(self.pivr_start()) != 2

    def movie(self, context: Context) -> Movie:
        frames = self.frames(context)
        return Movie(lambda frame: frames[frame % len(frames)], self.frames_hz() if len(frames) > 1 else 0.0)

    def levels(self, context: Context) -> Floats:
        return self.baseline_w_m2 + (self.peak_w_m2 - self.baseline_w_m2) * self.shares(context)


class Plume(plumes.Plume, Field):
    __doc__ = plumes.Plume.__doc__


class Puffs(plumes.Puffs, Field, SeededCue):
    __doc__ = plumes.Puffs.__doc__

    update_hz: Positive = 50.0
    """The puffs move this many times a second, whatever the camera's rate."""

    def movie(self, context: Context) -> Movie:
        at, rate_hz = self.in_time(context), self.update_hz
        return Movie(lambda frame: at(frame / rate_hz), rate_hz)


Radial = Gaussian | Exponential | Volcano | Well | Mesa | Hat
AnyField = Annotated[
    Radial | Linear | HalfPlane | Quadrants | Checkerboard | Plume | Puffs | Map,
    pydantic.Field(discriminator="shape"),
]
FIELDS: pydantic.TypeAdapter[Field] = pydantic.TypeAdapter(AnyField, config=pydantic.ConfigDict(defer_build=True))
AnyProfile = Annotated[
    shapes.Gaussian
    | shapes.Exponential
    | shapes.Linear
    | shapes.HalfPlane
    | shapes.Quadrants
    | shapes.Checkerboard
    | maps.Map,
    pydantic.Field(discriminator="shape"),
]
