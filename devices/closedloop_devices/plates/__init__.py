"""Plates with a temperature controller at each end. To add one, write its settings and name them in `AnyPlate`."""

from closedloop_devices.plates.plate import Plate, PlateSettings
from closedloop_devices.plates.simulated import SimulatedPlate

AnyPlate = SimulatedPlate

__all__ = ["AnyPlate", "Plate", "PlateSettings", "SimulatedPlate"]
