"""The kinds of cue that are known before the start. A trigger can play any of them."""

from closedloop.stimulus.flashes import Flashes
from closedloop.stimulus.noise import BrownianNoise, MSequence, WhiteNoise
from closedloop.stimulus.recorded import Replay, Waveform
from closedloop.stimulus.waves import Pulses, Ramp, Sine, Steady, Steps, Ttl

TimedKinds = (
    Steady | Steps | Ramp | Sine | Pulses | Flashes | WhiteNoise | BrownianNoise | MSequence | Waveform | Replay | Ttl
)
