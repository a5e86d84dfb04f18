"""What an experiment runs on: a camera, its arenas and their lights."""

from closedloop.rig.calibration import Levels
from closedloop.rig.rig import Arena, Rig, Tracking, load_rig
from closedloop.rig.simulated import Larva, SimulatedCamera

__all__ = ["Arena", "Larva", "Levels", "Rig", "SimulatedCamera", "Tracking", "load_rig"]
