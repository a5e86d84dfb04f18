"""What the supervisor needs of a plate."""

from abc import abstractmethod
from typing import ClassVar, Protocol, Self

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from closedloop_devices.settings import DeviceSettings


class Plate(Protocol):
    def hold(self, left_c: float, right_c: float) -> None: ...

    def read_c(self) -> tuple[float, float]: ...

    def close(self) -> None: ...


class PlateSettings(DeviceSettings):
    is_real: ClassVar[bool] = True

    driver: str
    min_c: float = 10.0
    max_c: float = 45.0
    neutral_c: float = 22.0
    """Both ends after a run, and during a protocol that has no temperature cue."""
    steady_within_c: PositiveFloat = 0.3
    """The run waits until both ends are this close."""
    steady_for_s: NonNegativeFloat = 30.0
    """And have been for this long, since the agar lags behind."""
    longest_wait_s: PositiveFloat = 1200.0

    @model_validator(mode="after")
    def _can_be_neutral(self) -> Self:
        if not self.min_c <= self.neutral_c <= self.max_c:
            raise ValueError("neutral_c must lie from min_c to max_c, or the plate could not return to it")
        return self

    @abstractmethod
    def open(self) -> Plate: ...
