"""Virtual odor fields: light that depends on where the animal is."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Literal, TypeAlias

import pydantic

from closedloop.description import NonNegative, Point, Positive
from closedloop.records import Event, Pose
from closedloop.stimulus.cue import Context, Cue, Runner
from closedloop.stimulus.timeline import Timeline

Shape: TypeAlias = Callable[[float, float], float]
"""From 0 to 1, at a point given from the field's centre."""


class Field(Cue):
    kind: Literal["field"] = "field"
    center_mm: Point = (0.0, 0.0)
    peak_w_m2: NonNegative

    @abstractmethod
    def make_shape(self) -> Shape: ...

    def runner(self, context: Context) -> Runner:
        shape, (center_x_mm, center_y_mm), peak_w_m2 = self.make_shape(), self.center_mm, self.peak_w_m2

        def run(t_s: float, pose: Pose | None, events: Sequence[Event]) -> tuple[float, float]:
            if pose is None:
                return 0.0, math.inf
            return peak_w_m2 * shape(pose.head_x_mm - center_x_mm, pose.head_y_mm - center_y_mm), math.inf

        return run

    def ceiling(self, context: Context) -> Timeline:
        return Timeline.steady(self.peak_w_m2)


class Gaussian(Field):
    """exp(−r² / 2σ²)."""

    shape: Literal["gaussian"] = "gaussian"
    sigma_mm: Positive

    def make_shape(self) -> Shape:
        scale = -0.5 / self.sigma_mm**2
        return lambda x, y: math.exp(scale * (x * x + y * y))


class Exponential(Field):
    """An exponential cone: exp(−r / decay_mm)."""

    shape: Literal["exponential"] = "exponential"
    decay_mm: Positive

    def make_shape(self) -> Shape:
        scale = -1 / self.decay_mm
        return lambda x, y: math.exp(scale * math.hypot(x, y))


class Linear(Field):
    """A slope that is half way up at the centre, and flat beyond its ends."""

    shape: Literal["linear"] = "linear"
    length_mm: Positive
    """From its foot to its peak."""
    direction_deg: float = 0.0
    """Uphill."""

    def make_shape(self) -> Shape:
        angle = math.radians(self.direction_deg)
        along_x, along_y = math.cos(angle) / self.length_mm, math.sin(angle) / self.length_mm
        return lambda x, y: min(max(0.5 + x * along_x + y * along_y, 0.0), 1.0)


AnyField = Annotated[Gaussian | Exponential | Linear, pydantic.Field(discriminator="shape")]
