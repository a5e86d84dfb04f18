"""The description of a rig."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from closedloop.description import Description, Mistake, Name, Point, Positive
from closedloop.files import toml
from closedloop.rig.simulated import SimulatedCamera
from closedloop_devices.cameras import RealCamera
from closedloop_devices.lights import AnyLight, LightSettings

ONLY_ARENA = "dish"


class Tracking(Description):
    animals: int = Field(1, ge=1, le=1)
    """In each arena."""
    polarity: Literal["bright", "dark"] = "bright"
    """How the larva looks against its background."""
    body_length_mm: Positive = 4.0
    """A rough figure will do."""
    left_after_s: Positive = 10.0
    """A single animal's arena ends once it has been lost for this long."""


class Arena(Description):
    """One dish. Its centre is the origin of its coordinates."""

    center_px: Point
    """Column and row in the image."""
    diameter_mm: Positive


class Rig(Description):
    """A camera, the arenas that it sees, and their lights."""

    name: Name = "rig"
    camera: Annotated[RealCamera | SimulatedCamera, Field(discriminator="driver")]
    tracking: Tracking = Tracking()
    arena: dict[Name, Arena] = Field({}, max_length=1)
    """Without this there is one arena, "dish": the whole image."""
    light: dict[Name, AnyLight] = {}

    @property
    def arena_names(self) -> list[str]:
        return list(self.arena) or [ONLY_ARENA]

    @property
    def mm_per_px(self) -> float:
        assert self.camera.mm_per_px is not None
        return self.camera.mm_per_px

    def lights_in(self, arena: str) -> dict[str, LightSettings]:
        """An arena's lights, by channel."""
        return dict(self.light)

    @model_validator(mode="after")
    def _is_measured(self) -> Self:
        if self.camera.mm_per_px is None:
            raise Mistake(
                "the scale is missing, and is never guessed. Film a ruler on the agar, and give mm over pixels",
                *("camera", "mm_per_px"),
            )
        for name, light in self.light.items():
            if light.calibration is None:
                raise Mistake(
                    "the light is not calibrated, and its level is never guessed. Read a power meter on the agar at a "
                    "few drives, and give [[drive, W/m²], ...]",
                    *("light", name, "calibration"),
                )
        return self


def load_rig(path: str | Path) -> Rig:
    """Read a rig from a TOML file."""
    return toml.load(Rig, Path(path).expanduser())
