"""What the loop needs of a camera."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray
from pydantic import Field, PositiveFloat

from closedloop_devices.clock import Clock
from closedloop_devices.settings import DeviceSettings

Image: TypeAlias = NDArray[Any]


class Frame(NamedTuple):
    number: int
    """Counts from 0, skipped frames included."""
    image: Image
    """Valid until the next frame is asked for."""
    exposed_s: float
    """The middle of the exposure, on the loop's clock."""
    ready_s: float
    """When it could first be read."""


class Camera(Protocol):
    period_s: float
    duration_s: float
    """Infinite, except for a recording."""

    def snapshot(self) -> Image:
        """One frame from before the start."""

    def frames(self, clock: Clock, start_s: float) -> Iterator[Frame]:
        """Wait for each frame and give the newest. This ends only when a recording does."""

    def close(self) -> None: ...


class CameraSettings(DeviceSettings):
    can_wait: ClassVar[bool] = False
    """Whether its frames can follow a virtual clock."""

    driver: str
    mm_per_px: PositiveFloat | None = None
    """The scale, on the agar at the image's centre."""
    distortion: float = Field(0.0, gt=-0.3, lt=1)
    """The share by which a corner of the image is further from its centre than it looks. Barrel lenses are above 0."""
    mirrored: bool = False
    """True for a camera under the plate."""
