"""The description of the simulated camera, and of the larva in front of it."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from closedloop.description import Description, NonNegative, Point, Positive
from closedloop.records import Floats
from closedloop_devices.cameras import CameraSettings


class FittedModel(Description):
    """A turn rate from the light, as `closedloop analyze ln` fits it: floor + top / (1 + exp(−drive))."""

    weights: tuple[float, ...] = Field(min_length=1, max_length=32)
    """The drive is the offset, plus these times the light now, 0.1 s ago, 0.2 s ago and so on."""
    offset: float
    floor_hz: NonNegative
    top_hz: NonNegative

    def predict(self, w_m2: Floats) -> Floats:
        """The turn rate during runs, for light that is given every 0.1 s and was steady before."""
        padded = np.r_[np.full(len(self.weights) - 1, w_m2[0]), w_m2]
        drive = self.offset + np.convolve(padded, self.weights, "valid")
        return np.asarray(self.floor_hz + self.top_hz * (1 + np.tanh(drive / 2)) / 2)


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
    fitted: FittedModel | None = None
    """Light sets its turn rate through this, in place of the filter."""
    learning_rate: NonNegative = 0.0
    """The logit that each reward adds: to turning the way that it just cast, and to turning at a light that is on."""
    reward: str = "reward"
    """The channel whose light a larva that learns takes for a reward, and not for an odor."""
    start_mm: Point | None = None
    """Without it, the larva starts near the centre."""
    start_heading_deg: float | None = None


class SimulatedCamera(CameraSettings):
    """Draws simulated larvae in their dishes, with sensor noise."""

    can_wait: ClassVar[bool] = True

    driver: Literal["simulated"] = "simulated"
    mm_per_px: Positive = 0.09
    distortion: float = Field(0.0, ge=0, le=0)
    """It draws none."""
    fps: float = Field(30.0, gt=0, le=2000)
    width_px: int = Field(1024, ge=64, le=8192)
    height_px: int = Field(1024, ge=64, le=8192)
    noise: NonNegative = 3.0
    """The sensor's noise, in grey levels."""
    leak: NonNegative = 0.0
    """Grey levels that each W/m² of stimulus adds to the image."""
    larva: Larva = Larva()
