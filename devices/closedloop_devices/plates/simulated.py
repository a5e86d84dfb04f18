"""A plate with no hardware."""

from typing import ClassVar, Literal

from pydantic import NonNegativeFloat

from closedloop_devices.plates.plate import PlateSettings


class SimulatedPlate(PlateSettings):
    """A plate with no hardware, which reaches its set points at once. Sessions that use it count as simulated."""

    is_real: ClassVar[bool] = False

    driver: Literal["simulated"] = "simulated"
    steady_for_s: NonNegativeFloat = 0.0

    def open(self) -> "InstantPlate":
        return InstantPlate(self.neutral_c)


class InstantPlate:
    def __init__(self, at_c: float) -> None:
        self._ends_c = (at_c, at_c)

    def hold(self, left_c: float, right_c: float) -> None:
        self._ends_c = (left_c, right_c)

    def read_c(self) -> tuple[float, float]:
        return self._ends_c

    def close(self) -> None:
        pass
