"""Lights. To add one, write its settings in a new file and name them in `AnyLight`."""

from typing import Annotated

from pydantic import Field

from closedloop_devices.lights.firmata import Firmata
from closedloop_devices.lights.light import Light, LightSettings
from closedloop_devices.lights.simulated import SimulatedLight

AnyLight = Annotated[Firmata | SimulatedLight, Field(discriminator="driver")]

__all__ = ["AnyLight", "Firmata", "Light", "LightSettings", "SimulatedLight"]
