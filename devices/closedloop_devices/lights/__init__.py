"""Lights and TTL lines. To add one, write its settings in a new file and name them in `AnyLight` or `AnyLine`."""

from typing import Annotated

from pydantic import Field

from closedloop_devices.lights.board import Board, BoardLine
from closedloop_devices.lights.firmata import Firmata, FirmataLine
from closedloop_devices.lights.light import Light, LightSettings, OutputSettings
from closedloop_devices.lights.mightex import Mightex
from closedloop_devices.lights.pulse_pal import PulsePal
from closedloop_devices.lights.simulated import SimulatedLight, SimulatedLine

AnyLight = Annotated[Board | Firmata | PulsePal | Mightex | SimulatedLight, Field(discriminator="driver")]
AnyLine = Annotated[BoardLine | FirmataLine | SimulatedLine, Field(discriminator="driver")]

__all__ = [
    "AnyLight", "AnyLine", "Board", "BoardLine", "Firmata", "FirmataLine", "Light", "LightSettings", "Mightex",
    "OutputSettings", "PulsePal", "SimulatedLight", "SimulatedLine",
]  # fmt: skip
