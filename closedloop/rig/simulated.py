"""The description of the simulated camera, and of the larva in front of it."""

from typing import ClassVar, Literal

from pydantic import Field

from closedloop.description import Description, NonNegative, Point, Positive
from closedloop_devices.cameras import CameraSettings


class Larva(Description):
    """The simulated larva. The defaults for its body are the medians of real third instars."""

    speed_lengths_s: Positive = 0.31
    stride_hz: Positive = 1.4
    turn_rate_hz: NonNegative = 0.07
    """While it runs in steady light."""
    stop_rate_hz: NonNegative = 0.01
    gain: float = 2.3
    """The log of the most by which a fall in light multiplies its turn rate. 0 is blind; below 0 it avoids light."""
    half_response_w_m2_s: Positive = 0.02
    """The rate of change in light that gives half the full response."""
    sensitivity: dict[str, float] = {"blue": -1.0}
    """By channel, where it is not 1. It avoids blue, as real larvae do through their eyes, with or without retinal."""
    weighs_by: Literal["reliability", "fixed"] = "reliability"
    """How it combines light, odor and heat: each by the inverse of its recent noise, or all alike."""
    neuron: bool = False
    """Light sets its turn rate through the sensory neuron of Schulze et al. (2015), in place of the filter."""
    neuron_scale: Positive = 100.0
    """W/m² on that paper's ChR2 for each W/m² here. For Chrimson, 100 is an assumption; for ChR2, give 1."""
    start_mm: Point | None = None
    """Without it, the larva starts near the centre."""
    start_heading_deg: float | None = None


class SimulatedCamera(CameraSettings):
    """Draws simulated larvae in their dishes, with sensor noise."""

    can_wait: ClassVar[bool] = True

    driver: Literal["simulated"] = "simulated"
    mm_per_px: Positive = 0.09
    fps: float = Field(30.0, gt=0, le=2000)
    width_px: int = Field(1024, ge=64, le=8192)
    height_px: int = Field(1024, ge=64, le=8192)
    noise: NonNegative = 3.0
    """The sensor's noise, in grey levels."""
    leak: NonNegative = 0.0
    """Grey levels that each W/m² of stimulus adds to the image."""
    larva: Larva = Larva()
