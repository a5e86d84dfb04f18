"""A simulated larva as a record, and its own stream of random numbers. A point is x + 1j * y, in millimetres."""

import math

import numpy as np

from closedloop.compiled import Record, kernel
from closedloop.records import NODES

RUNNING, STOPPED, CASTING = range(3)
STAGES = 4
LIGHT, ODOR, HEAT = range(SENSES := 3)
MOST_CHANNELS = MOST_ODORS = 8

LARVA = np.dtype(
    [
        # What it is like: see `rig.Larva`.
        ("length_mm", float),
        ("speed_lengths_s", float),
        ("stride_hz", float),
        ("turn_rate_hz", float),
        ("stop_rate_hz", float),
        ("gain", float),
        ("half_response_w_m2_s", float),
        ("by_reliability", bool),
        ("neuron", bool),
        ("neuron_scale", float),
        ("is_fitted", bool),
        ("weights", float, 32),
        ("offset", float),
        ("floor_hz", float),
        ("top_hz", float),
        ("learning_rate", float),
        ("reward_channel", int),
        # Where it lives.
        ("arena", int),
        ("dish_radius_mm", float),
        ("channels", int),
        ("sensitivity", float, MOST_CHANNELS),
        ("profile", int, MOST_CHANNELS),  # an index into the world's grids, or -1 for even light
        ("profile_mm", float),  # the width that a grid spans
        ("odors", int),
        ("odor_at", complex, MOST_ODORS),
        ("odor_sigma_mm", float, MOST_ODORS),
        ("middle_c", float),
        ("slope_c_mm", float),
        # What it is doing.
        ("random", np.uint64),
        ("t_s", float),
        ("mode", int),
        ("mode_s", float),  # time in this mode
        ("lasts_s", float),
        ("phase", float),  # of the stride
        ("heading", complex),
        ("wander", float),  # curvature of its path, in radians a body length
        ("spine", complex, NODES),  # head first, without the cast
        ("midline", complex, NODES),  # with it
        ("cast", float),  # radians
        ("cast_from", float),
        ("cast_to", float),
        ("turns", int),
        ("turn_s", float),  # the true onset of the last one
        # What it senses.
        ("light_w_m2", float, MOST_CHANNELS),
        ("stages", float, (SENSES, STAGES)),
        ("jitter", float, SENSES),  # the recent variance of what the first stage smooths away
        ("rises", float, SENSES),  # each filter's output, times its weight
        ("liking", float),  # from -1 to 1: whether things are getting better
        ("adaptation", float),  # the neuron's u
        ("firing_hz", float),
        ("history", float, 32),  # the light every 0.1 s, with now first
        ("ticks", int),
        ("leftward", float),  # the log odds of a first cast to the left
        ("expects", float),  # what it has learnt to add to the log odds of turning at a light
        ("prompted", bool),  # a light has made it decide to turn
        ("first_side", float),  # of its last turn
        ("own_rate_hz", float),  # from the neuron or a fitted model, or else 0
    ],
    align=True,
)


@kernel
def chance(larva: Record) -> float:
    """Uniform from 0 to 1, by SplitMix64."""
    larva.random += np.uint64(0x9E3779B97F4A7C15)
    bits = larva.random
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@kernel
def size(point: complex) -> float:
    return math.sqrt(point.real**2 + point.imag**2)


@kernel
def rotation(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))
