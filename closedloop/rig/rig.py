"""The description of a rig."""

import datetime
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from closedloop.description import Description, Mistake, Name, Point, Positive, suggestion
from closedloop.files import toml
from closedloop.lens import Lens
from closedloop.rig.simulated import SimulatedCamera
from closedloop.stimulus.context import Context, Files, Geometry, Surface
from closedloop.stimulus.fields import AnyProfile
from closedloop_devices.cameras import RealCamera
from closedloop_devices.lights import AnyLight, AnyLine, LightSettings, OutputSettings
from closedloop_devices.lights.trigger import StartTrigger
from closedloop_devices.plates import AnyPlate

ONLY_ARENA = "dish"
MOST_ARENAS = 50


class Tracking(Description):
    animals: int = Field(1, ge=1, le=50)
    """In each arena."""
    polarity: Literal["bright", "dark"] = "bright"
    """How the larva looks against its background."""
    body_length_mm: Positive = 4.0
    """A rough figure will do."""
    left_after_s: Positive = 10.0
    """A single animal's arena ends once it has been lost for this long."""


class Film(Description):
    """The video that a session keeps."""

    record: Literal["none", "frames", "crops"] = "none"
    """Whole frames, or a square of two body lengths around each animal."""
    lossless: bool = False
    """FFV1 in place of Motion JPEG, at four times the work. Frames of over 8 bits are always lossless."""


class Calibrated(Description):
    """When and how something was measured."""

    date: datetime.date
    wavelength_nm: Positive | None = None
    dial: str | None = None
    """The setting of the LED driver's dial."""


class Arena(Description):
    """One dish or chamber, round or rectangular. Its centre is the origin of its coordinates."""

    center_px: Point
    """Column and row in the image."""
    diameter_mm: Positive | None = None
    size_mm: tuple[Positive, Positive] | None = None
    """Width and height."""
    channels: dict[Name, Name] | None = None
    """Its own lights and TTL lines, by the channel that cues ask for: { red = "left-led" }. A lone arena has all."""

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.diameter_mm is None) == (self.size_mm is None):
            raise ValueError("give either diameter_mm or size_mm")
        return self


class Rig(Description):
    """A camera, the arenas that it sees, and their lights."""

    must_be_measured: ClassVar[bool] = True

    name: Name = "rig"
    camera: Annotated[RealCamera | SimulatedCamera, Field(discriminator="driver")]
    tracking: Tracking = Tracking()
    video: Film = Film()
    arena: dict[Name, Arena] = Field({}, max_length=MOST_ARENAS)
    """Without this there is one arena, "dish": the whole image."""
    light: dict[Name, AnyLight] = {}
    profile: dict[Name, AnyProfile] = {}
    """For a light that is masked or uneven: the share of its calibrated level that reaches each point."""
    ttl: dict[Name, AnyLine] = {}
    temperature: AnyPlate | None = None
    start_trigger: StartTrigger | None = None
    calibrated: dict[str, Calibrated] = {}
    """Written by `closedloop calibrate`."""

    @property
    def arena_names(self) -> list[str]:
        return list(self.arena) or [ONLY_ARENA]

    @property
    def mm_per_px(self) -> float:
        assert self.camera.mm_per_px is not None
        return self.camera.mm_per_px

    @property
    def outputs(self) -> dict[str, OutputSettings]:
        return {**self.light, **self.ttl}

    def holding(self, animals: int | None) -> Self:
        """With so many in each arena, where a protocol says."""
        tracking = self.tracking.model_copy(update={"animals": animals or self.tracking.animals})
        return self.model_copy(update={"tracking": tracking})

    def wiring(self, arena: str) -> dict[str, str]:
        """The name of the light or TTL line on each of an arena's channels."""
        channels = self.arena[arena].channels if self.arena else None
        return {name: name for name in self.outputs} if channels is None else channels

    def outputs_in(self, arena: str) -> dict[str, OutputSettings]:
        outputs = self.outputs
        return {channel: outputs[name] for channel, name in self.wiring(arena).items()}

    def lights_in(self, arena: str) -> dict[str, LightSettings]:
        return {channel: self.light[name] for channel, name in self.wiring(arena).items() if name in self.light}

    def geometry(self, name: str) -> Geometry:
        """An arena that the rig does not describe is taken for the usual 90 mm dish."""
        geometry, arena = Geometry(self.mm_per_px, self.camera.mirrored), self.arena.get(name)
        if arena:
            size_mm = arena.size_mm or (arena.diameter_mm or 0.0,) * 2
            return replace(geometry, center_px=arena.center_px, size_mm=size_mm, round=arena.size_mm is None)
        return geometry

    def to_px(self, arena: str, x_mm: Any, y_mm: Any, image_shape: tuple[int, ...]) -> tuple[Any, Any]:
        """The column and row of points of an arena."""
        lens = Lens.of(image_shape, self.camera.distortion)
        center = lens.straighten(complex(*self.arena[arena].center_px)) if self.arena else lens.center
        seen = lens.bend(center + (x_mm * (-1 if self.camera.mirrored else 1) - 1j * y_mm) / self.mm_per_px)
        return seen.real, seen.imag

    def profile_of(self, arena: str, channel: str, files: Files) -> Surface | None:
        shape = self.profile.get(self.wiring(arena)[channel])
        return shape.surface(Context(0, geometry=self.geometry(arena), given_files=files)) if shape else None

    @property
    def has_stand_ins(self) -> bool:
        """Whether any of its devices is simulated."""
        is_real = [output.link is not None for output in self.outputs.values()]
        return not all([*is_real, not self.temperature or self.temperature.is_real, self.camera.driver != "simulated"])

    @model_validator(mode="after")
    def _is_wired_once(self) -> Self:
        sockets, drivers = dict[str, str](), dict[str, str]()
        for table, outputs in (("light", self.light), ("ttl", self.ttl)):
            for name, output in outputs.items():
                if table == "ttl" and name in self.light:
                    raise Mistake("a light has the same name", table, name)
                if output.socket and sockets.setdefault(output.socket, name) != name:
                    raise Mistake(f"{sockets[output.socket]} is on {output.socket} too", table, name)
                if output.link and drivers.setdefault(output.link, output.driver) != output.driver:
                    raise Mistake(f"{output.link} has the driver {drivers[output.link]} already", table, name, "driver")
        for name in self.profile:
            if name not in self.light:
                raise Mistake(f"there is no such light. {suggestion(name, self.light)}", "profile", name)
        owners: dict[str, tuple[str, str]] = {}
        for arena in self.arena:
            for channel, name in self.wiring(arena).items():
                if name not in self.outputs:
                    raise Mistake(f'"{name}" is no light or line. {suggestion(name, self.outputs)}', "arena", arena)
                if owners.setdefault(name, (arena, channel)) != (arena, channel):
                    raise Mistake(f'"{name}" serves {owners[name][0]} too. Give each its own channels', "arena", arena)
        return self

    @model_validator(mode="after")
    def _is_measured(self) -> Self:
        if self.camera.mm_per_px is None and self.must_be_measured:
            mend = "Measure it with `closedloop calibrate scale`"
            raise Mistake(f"the scale is missing, and is never guessed. {mend}", "camera", "mm_per_px")
        for name, light in self.light.items():
            if light.calibration is None and self.must_be_measured:
                mend = "Measure it with `closedloop calibrate light`"
                raise Mistake(
                    f"the light is not calibrated, and is never guessed. {mend}", "light", name, "calibration"
                )
        return self


class DraftRig(Rig):
    """A rig that is still being calibrated."""

    must_be_measured: ClassVar[bool] = False


def load_rig(path: str | Path) -> Rig:
    """Read a rig from a TOML file."""
    return toml.load(Rig, Path(path).expanduser())
