"""Cues: what the animal is given. To add a kind, write it in a new file and name it in `AnyCue`."""

from typing import Annotated

from pydantic import Field

from closedloop.stimulus.cue import Context, Cue, Runner, TimedCue
from closedloop.stimulus.fields import AnyField, Exponential, Gaussian, Linear
from closedloop.stimulus.flashes import Flashes
from closedloop.stimulus.timeline import Timeline
from closedloop.stimulus.white_noise import WhiteNoise

AnyCue = Annotated[AnyField | Flashes | WhiteNoise, Field(discriminator="kind")]

__all__ = [
    "AnyCue",
    "Context",
    "Cue",
    "Exponential",
    "Flashes",
    "Gaussian",
    "Linear",
    "Runner",
    "TimedCue",
    "Timeline",
    "WhiteNoise",
]
