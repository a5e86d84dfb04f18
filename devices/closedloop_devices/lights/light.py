"""What the loop needs of a light."""

from abc import abstractmethod
from itertools import pairwise
from typing import Protocol

from pydantic import NonNegativeFloat, PositiveFloat, field_validator

from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceSettings

Calibration = tuple[tuple[NonNegativeFloat, NonNegativeFloat], ...]


class Light(Protocol):
    steps: int
    """The code for full drive. Code 0 is dark."""

    def write(self, code: int) -> None:
        """Send a level without waiting for it to arrive."""


class OutputSettings(DeviceSettings):
    """A light or a TTL line, which is a light with one step and no calibration."""

    driver: str

    @property
    @abstractmethod
    def link(self) -> str | None:
        """The wire that it shares with others. None if it is not real."""

    @property
    def socket(self) -> str | None:
        """Where it is plugged in, which no other output may be."""
        return None

    @property
    @abstractmethod
    def write_s(self) -> float:
        """How long one level takes on that wire."""

    @property
    @abstractmethod
    def usual_steps(self) -> int:
        """`Light.steps` as far as it is known without opening the light."""

    @abstractmethod
    def open(self, ports: Ports) -> Light:
        """Check that it is there, and leave it dark."""

    @abstractmethod
    def force_dark(self, ports: Ports) -> None:
        """Turn it off at once with no handshake, after whoever had it open has died."""


class LightSettings(OutputSettings):
    calibration: Calibration | None = None
    """Pairs of drive (0 to 1) and the irradiance measured at it, in W/m². Levels between them are interpolated."""
    max_w_m2: PositiveFloat | None = None
    """The most that a protocol may ask for. The brightest calibrated level is a limit too."""

    @field_validator("calibration")
    @classmethod
    def _rises_from_dark(cls, points: Calibration | None) -> Calibration | None:
        if points is None:
            return None
        points = tuple(sorted(points))
        if not points or points[0][0] > 0:
            points = ((0.0, 0.0), *points)
        if points[-1][0] > 1:
            raise ValueError(f"a drive of {points[-1][0]:g} is above 1. Each pair is [drive from 0 to 1, W/m²]")
        if points[0][1] > 0:
            raise ValueError("drive 0 must give 0 W/m². Subtract the meter's reading in the dark from every level")
        for (drive, level), (next_drive, next_level) in pairwise(points):
            if next_drive == drive or next_level < level:
                raise ValueError(f"the level must rise with the drive, and does not from {drive:g} to {next_drive:g}")
        if points[-1][1] == 0:
            raise ValueError("it needs a level above 0 W/m²")
        return points
