"""Odor on the wind, after Pang et al. (2018): a steady plume, and one broken into puffs. The centre is the source."""

import cmath
import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field

from closedloop.description import NonNegative, Positive
from closedloop.stimulus import seeds
from closedloop.stimulus.context import Context, Surface
from closedloop.stimulus.shapes import Shape
from closedloop.stimulus.timeline import steps_in

REACH_SIGMAS = 5


class Windborne(Shape):
    wind_deg: float = 0.0
    """Where the wind blows to. At 0 the odor is carried from the source towards +x."""
    sigma_mm: Positive
    """The standard deviation across the wind, at the source."""

    @property
    def unturn(self) -> complex:
        """Takes a point to how far it is downwind, + 1j * how far across."""
        return cmath.rect(1, -math.radians(self.wind_deg))


class Plume(Windborne):
    """A laminar plume with a Gaussian cross-section. As it widens its peak falls, so that it carries the same odor."""

    shape: Literal["plume"] = "plume"
    widening: NonNegative = 0.0
    """Millimetres added to sigma for each millimetre downwind."""

    def about_center(self, context: Context) -> Surface:
        unturn, first_mm, widening = self.unturn, self.sigma_mm, self.widening

        def surface(x: float, y: float) -> float:
            place = complex(x, y) * unturn
            sigma_mm, off_mm = (
                (first_mm + widening * place.real, place.imag) if place.real > 0 else (first_mm, abs(place))
            )
            return first_mm / sigma_mm * math.exp(-0.5 * (off_mm / sigma_mm) ** 2)

        return surface


class Puffs(Windborne):
    """Gaussian puffs that leave the source at random times, each on its own bearing. Overlaps stop at the peak."""

    shape: Literal["puffs"] = "puffs"
    wind_mm_s: float = Field(ge=0.01)
    rate_hz: Positive
    """Puffs a second, on average."""
    scatter_deg: float = Field(10.0, ge=0, le=30)
    """The standard deviation of their bearings about the wind's."""
    length_mm: float = Field(100.0, gt=0, le=10_000)
    """How far they go. The plume is this long from the start."""

    def about_center(self, context: Context) -> Surface:
        return self.in_time(context)(0.0)

    def in_time(self, context: Context) -> Callable[[float], Surface]:
        speed, length_mm, unturn, reach_mm = self.wind_mm_s, self.length_mm, self.unturn, REACH_SIGMAS * self.sigma_mm
        expected = steps_in(context.duration_s + length_mm / speed, self.rate_hz)
        count, scale = expected + 10 * int(expected**0.5) + 50, -0.5 / self.sigma_mm**2
        gaps_s = (-np.log(seeds.uniform(context.seed, count)) / self.rate_hz).round(6)
        bearings = np.radians(
            self.scatter_deg * seeds.normal(seeds.derive(context.seed, "bearing"), count).clip(-2.5, 2.5)
        )
        released_s, paths = (np.cumsum(gaps_s) - length_mm / speed).tolist(), (1 + 1j * np.tan(bearings)).tolist()

        def at(t_s: float) -> Surface:
            def surface(x: float, y: float) -> float:
                place, total = complex(x, y) * unturn, 0.0
                first = bisect_left(released_s, t_s - min(place.real + reach_mm, length_mm) / speed)
                for puff in range(first, bisect_left(released_s, t_s - max(place.real - reach_mm, 0) / speed)):
                    total += math.exp(scale * abs(place - (t_s - released_s[puff]) * speed * paths[puff]) ** 2)
                return min(total, 1.0)

            return surface

        return at
