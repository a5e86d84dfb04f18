"""Lights and TTL lines. To add one, write its settings in a new file and name them in `AnyLight` or `AnyLine`."""

from typing import Annotated

from pydantic import Field

from closedloop_devices.lights.firmata import Firmata, FirmataLine
from closedloop_devices.lights.light import Light, LightSettings, OutputSettings
from closedloop_devices.lights.simulated import SimulatedLight, SimulatedLine

AnyLight = Annotated[Firmata | SimulatedLight, Field(discriminator="driver")]
AnyLine = Annotated[FirmataLine | SimulatedLine, Field(discriminator="driver")]

__all__ = [
    "AnyLight",
    "AnyLine",
    "Firmata",
    "FirmataLine",
    "Light",
    "LightSettings",
    "OutputSettings",
    "SimulatedLight",
    "SimulatedLine",
]
