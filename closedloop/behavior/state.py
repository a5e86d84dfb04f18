"""The classifier's memory of each animal, and the events that it can report."""

import math
from enum import IntEnum

import numpy as np

from closedloop.compiled import Record, kernel

HISTORY = 64
HISTORY_STEP_S = 0.03
MAGAT, SCHULZE, BRAUN = range(1, 4)
"""In the order of `TurnDefinition`."""
MOST_EVENTS = 8
"""For one animal in one frame."""


class Happening(IntEnum):
    """In lower case, these are the names in `events.csv`."""

    FOUND = 0
    LOST = 1
    CONTACT = 2
    HEAD_SWAP = 3
    RUN = 4
    STOP = 5
    BACK_UP = 6
    TURN = 7
    TURN_END = 8
    CAST_LEFT = 9
    CAST_RIGHT = 10
    CAST_ACCEPTED = 11
    CAST_REJECTED = 12


NOTICE = np.dtype([("t_s", float), ("arena", int), ("animal", int), ("happening", int), ("value", float)], align=True)

MEMORY = np.dtype(
    [
        ("animal", int),
        ("arena", int),
        ("in_use", bool),
        ("present", bool),  # in this frame's sightings
        ("quality", int),
        ("t_s", float),
        ("step_s", float),  # since the frame before
        ("length_mm", float),
        ("samples", int),
        ("times_s", float, HISTORY),
        ("centroids", complex, HISTORY),
        ("tail", complex),
        ("axis", complex),  # the direction from the tail to the midpoint
        ("gaze", complex),  # and from the midpoint to the head
        ("advance_mm", float),  # of the tail along the axis, summed
        ("advances_mm", float, HISTORY),
        ("pace", float),  # that advance over the last stride, in body lengths a second
        ("bend_deg", float),
        ("last_bend_deg", float),
        ("state", int),
        ("turning", bool),
        ("turn_axis", complex),
        ("side", int),  # of the cast under way: 1 left, -1 right, 0 none
        ("peak_deg", float),
        ("leftover_deg", float),  # the bend that remains of an accepted cast
        ("half_way_s", float),  # when the head last swung past half the threshold
        ("anchor_mm", float),  # the advance when the last cast began
        ("resting_s", float),  # when the tail was last still there
        ("definition", int),
        # For the published definitions.
        ("advances", bool),
        ("crawling", bool),  # it advances, and is straight enough
        ("changed_s", float),  # when that last changed
        ("in_run", bool),  # one that has been reported
        ("after_run", bool),  # so that a sweep now is a turn
        ("vertex", complex),  # of the path, where its last segment ended
        ("vertex_s", float),
        ("segment", complex),
        ("notices", int),
        ("notice", NOTICE, MOST_EVENTS),
    ],
    align=True,
)


@kernel
def notice(memory: Record, happening: Happening, t_s: float, value: float = math.nan) -> None:
    row = memory.notice[memory.notices]
    row.happening, row.t_s, row.value = happening.value, t_s, value
    row.arena, row.animal = memory.arena, memory.animal
    memory.notices += 1


@kernel
def angle_deg(start: complex, end: complex) -> float:
    """Anticlockwise from one direction to another."""
    between = end * start.conjugate()
    return math.degrees(math.atan2(between.imag, between.real))
