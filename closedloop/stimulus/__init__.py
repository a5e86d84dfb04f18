"""Cues: what the animal is given. To add a kind, write it in a new file and name it in `kinds`."""

from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import Cue, PlayedCue, Runner, TimedCue
from closedloop.stimulus.fields import (
    Checkerboard,
    Exponential,
    Gaussian,
    HalfPlane,
    Hat,
    Linear,
    Map,
    Mesa,
    Plume,
    Puffs,
    Quadrants,
    Volcano,
    Well,
)
from closedloop.stimulus.flashes import Flashes
from closedloop.stimulus.kinds import AnyCue
from closedloop.stimulus.noise import BrownianNoise, MSequence, WhiteNoise
from closedloop.stimulus.quest import Quest
from closedloop.stimulus.recorded import Replay, Waveform
from closedloop.stimulus.script import Script, Tools
from closedloop.stimulus.surroundings import Manual, Temperature
from closedloop.stimulus.timeline import Timeline
from closedloop.stimulus.triggered import Region, Triggered
from closedloop.stimulus.waves import Pulses, Ramp, Sine, Steady, Steps, Ttl

__all__ = [
    "AnyCue", "BrownianNoise", "Checkerboard", "Context", "Cue", "Exponential", "Flashes", "Gaussian", "HalfPlane",
    "Hat", "Linear", "MSequence", "Manual", "Map", "Mesa", "PlayedCue", "Plume", "Puffs", "Pulses", "Quadrants",
    "Quest", "Ramp", "Region", "Replay", "Runner", "Script", "Sine", "Steady", "Steps", "Temperature", "TimedCue",
    "Timeline", "Tools", "Triggered", "Ttl", "Volcano", "Waveform", "Well", "WhiteNoise",
]  # fmt: skip
