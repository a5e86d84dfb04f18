"""What the loop needs of a light."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, field_validator

from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceSettings

Calibration = tuple[tuple[NonNegativeFloat, NonNegativeFloat], ...]


def irradiances(calibration: Calibration, steps: int) -> list[float]:
    """At each code, from 0 to `steps`."""
    drives, measured = zip(*calibration, strict=True)
    return list(np.interp(np.arange(steps + 1) / steps, drives, measured).tolist())


class Receipt(NamedTuple):
    """What became of one write."""

    took_effect_s: float | None
    """On our clock. None if it never arrived."""
    confirmed: bool = False


class Report(NamedTuple):
    receipts: Sequence[Receipt] = ()
    """For the oldest writes that had none yet."""
    readings: Sequence[tuple[float, float, float]] = ()
    """From a photodiode: the time, and the W/m² measured and expected since the reading before."""
    went_dark_s: float | None = None
    fault: str = ""


class Light(ABC):
    steps: int
    """The code for full drive. Code 0 is dark."""
    gives_receipts = False

    @abstractmethod
    def write(self, code: int) -> None:
        """Send a level without waiting for it to arrive."""

    def is_busy(self) -> bool:
        """Whether a level sent now would queue behind others."""
        return False

    def tend(self) -> Report:
        """Called every 50 ms, to keep the device awake and to hear from it. It never waits."""
        return Report()

    def ping(self) -> None:
        """Ask the device something, and wait for its answer. Only for a light that is dark and idle."""
        return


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
    def cycle_s(self) -> float:
        """The least time from one level to the next, with its answer."""
        return self.write_s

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


class SerialOutput(OutputSettings):
    port: str
    """Such as "/dev/ttyACM0" or "COM3", or "usb:" and the serial number that `closedloop doctor` lists."""

    @property
    def link(self) -> str:
        return self.port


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
