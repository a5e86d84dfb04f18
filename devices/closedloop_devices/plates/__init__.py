"""Plates with a temperature controller at each end. To add one, write its settings and name them in `AnyPlate`."""

from typing import Annotated

from pydantic import Field

from closedloop_devices.plates.plate import Plate, PlateSettings
from closedloop_devices.plates.simulated import SimulatedPlate
from closedloop_devices.plates.tc4820 import Tc4820

AnyPlate = Annotated[Tc4820 | SimulatedPlate, Field(discriminator="driver")]

__all__ = ["AnyPlate", "Plate", "PlateSettings", "SimulatedPlate", "Tc4820"]
