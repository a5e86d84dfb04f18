"""Shapes over the arena, from 0 to 1: those of virtual odor fields, and of masks and uneven light."""

import math
from abc import abstractmethod
from typing import ClassVar, Literal

from pydantic import Field

from closedloop.description import Description, Point, Positive
from closedloop.stimulus.context import Context, Surface


class Shape(Description):
    is_graded: ClassVar[bool] = True

    shape: str
    center_mm: Point = (0.0, 0.0)

    @abstractmethod
    def about_center(self, context: Context) -> Surface: ...

    def surface(self, context: Context) -> Surface:
        """In the arena's coordinates."""
        about_center, (center_x, center_y) = self.about_center(context), self.center_mm
        return lambda x, y: about_center(x - center_x, y - center_y)


class Gaussian(Shape):
    """exp(−r² / 2 sigma²), where r is the distance from the centre."""

    shape: Literal["gaussian"] = "gaussian"
    sigma_mm: Positive

    def about_center(self, context: Context) -> Surface:
        scale = -0.5 / self.sigma_mm**2
        return lambda x, y: math.exp(scale * (x * x + y * y))


class Exponential(Shape):
    """An exponential cone: exp(−r / decay)."""

    shape: Literal["exponential"] = "exponential"
    decay_mm: Positive

    def about_center(self, context: Context) -> Surface:
        scale = -1 / self.decay_mm
        return lambda x, y: math.exp(scale * math.hypot(x, y))


class Rimmed(Shape):
    """Schulze et al. (2015) describe these landscapes without formulas, so the formulas are ours."""

    rim_mm: Positive = 8.0
    """The radius of the rim."""
    decay_mm: Positive
    """Outside the rim it falls as exp(−(r − rim) / decay)."""

    @abstractmethod
    def inside(self, r_mm: float) -> float: ...

    def about_center(self, context: Context) -> Surface:
        inside, rim_mm, decay_mm = self.inside, self.rim_mm, self.decay_mm
        at_rim = self.at_rim()

        def surface(x: float, y: float) -> float:
            r_mm = math.hypot(x, y)
            return inside(r_mm) if r_mm < rim_mm else at_rim * math.exp((rim_mm - r_mm) / decay_mm)

        return surface

    def at_rim(self) -> float:
        return 1.0


class Volcano(Rimmed):
    """Peaks at the rim. Inside, it falls as exp(−(rim − r) / inner_decay)."""

    shape: Literal["volcano"] = "volcano"
    inner_decay_mm: Positive | None = None
    """The same as decay_mm by default."""

    def inside(self, r_mm: float) -> float:
        return math.exp((r_mm - self.rim_mm) / (self.inner_decay_mm or self.decay_mm))


class Well(Rimmed):
    """Peaks at the rim, and drops to the baseline inside it."""

    shape: Literal["well"] = "well"

    def inside(self, r_mm: float) -> float:
        return 0.0


class Mesa(Rimmed):
    """Flat at its peak inside the rim."""

    shape: Literal["mesa"] = "mesa"

    def inside(self, r_mm: float) -> float:
        return 1.0


class Hat(Rimmed):
    """Rises in a straight line from the rim to its peak at the centre."""

    shape: Literal["hat"] = "hat"
    rim_share: float = Field(0.5, gt=0, le=1)
    """The height at the rim, as a share of the peak."""

    def at_rim(self) -> float:
        return self.rim_share

    def inside(self, r_mm: float) -> float:
        return 1 - (1 - self.rim_share) * r_mm / self.rim_mm


class Directed(Shape):
    direction_deg: float = 0.0
    """Turns the shape anticlockwise about its centre."""

    @abstractmethod
    def unturned(self, x_mm: float, y_mm: float) -> float: ...

    def about_center(self, context: Context) -> Surface:
        unturned, angle = self.unturned, math.radians(self.direction_deg)
        cos, sin = math.cos(angle), math.sin(angle)
        return lambda x, y: unturned(x * cos + y * sin, y * cos - x * sin)


class Linear(Directed):
    """A slope that rises along +x, is half way up at the centre, and is flat beyond its ends."""

    shape: Literal["linear"] = "linear"
    length_mm: Positive
    """From its foot to its peak."""

    def unturned(self, x_mm: float, y_mm: float) -> float:
        return min(max(0.5 + x_mm / self.length_mm, 0.0), 1.0)


class HalfPlane(Directed):
    """Lit where x is beyond the centre."""

    is_graded: ClassVar[bool] = False
    shape: Literal["half_plane"] = "half_plane"

    def unturned(self, x_mm: float, y_mm: float) -> float:
        return float(x_mm >= 0)


class Quadrants(Directed):
    """Lit in the upper right and the lower left."""

    is_graded: ClassVar[bool] = False
    shape: Literal["quadrants"] = "quadrants"

    def unturned(self, x_mm: float, y_mm: float) -> float:
        return float((x_mm >= 0) == (y_mm >= 0))


class Checkerboard(Directed):
    """Squares with a corner at the centre. The one to its upper right is lit."""

    is_graded: ClassVar[bool] = False
    shape: Literal["checkerboard"] = "checkerboard"
    square_mm: Positive

    def unturned(self, x_mm: float, y_mm: float) -> float:
        return (x_mm // self.square_mm + y_mm // self.square_mm + 1) % 2
