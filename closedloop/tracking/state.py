"""The tracker's memory, as records that compiled code reads by name.

Inside the tracker, lengths are in cells: blocks of pixels, sized so that a larva is about 45 cells long at most
magnifications. A point is a complex number, column + 1j * row, whole at the centre of a cell.
"""

import numpy as np

from closedloop.compiled import Record, kernel
from closedloop.records import NODES, Quality

PATCH = 328
"""The largest side of a patch, in cells. It is no multiple of 64, whose rows would share cache lines."""
MOST_POINTS = 4096
MOST_SEEDS = 256
RING = 48
"""Evenly spaced points around an outline, among which its ends are sought."""
MID = NODES // 2
LAST = NODES - 1

FREE, CANDIDATE, SHOWN, DISMISSED = range(4)
"""A shape that is dismissed has never moved, and is about to join the background."""
STILL, MOVED, CRAWLED = range(3)
"""A shape that has moved is no mark on the dish, and one that has crawled is no flickering speck either."""
MOST_IN_CONTACT = 128

BOX = np.dtype([("left", int), ("top", int), ("right", int), ("bottom", int)], align=True)
"""Right and bottom are exclusive."""

BODY = np.dtype(
    [
        ("midline", complex, NODES),  # head first, as far as that is known
        ("widths", float, NODES),
        ("centroid", complex),
        ("area", float),
        ("length", float),
        ("contrast", float),
        ("box", BOX),
    ],
    align=True,
)

LARVA = np.dtype(
    [
        ("role", int),  # FREE, CANDIDATE, SHOWN or DISMISSED
        ("arena", int),
        ("animal", int),
        ("quality", int),
        ("body", BODY),  # as last seen
        ("blob", BOX),  # around it and all that it touches
        ("visited", bool),  # in this frame
        ("seen_s", float),
        ("alone_s", float),  # when it last touched nothing, or never
        ("born_s", float),
        ("likeness", float),
        ("usual_area", float),
        ("usual_length", float),
        ("usual_contrast", float),
        ("usual_widths", float, NODES),
        ("measured_s", float),  # for how long it has been seen alone
        ("speed", float),  # towards the first node, in cells a second
        ("first_nodes", complex, NODES),
        ("first_values", float, NODES),  # the image there, above the floor
        ("rest", complex),  # where it last moved or looked like a larva
        ("rest_s", float),
        ("buried_s", float),  # for how long it has lain wholly within others
        ("doubtful", bool),  # it may have changed places with one that it touches
        ("pull", float, NODES),  # to the left, summed over the outline's points
        ("grip", float, NODES),  # the sum of their weights
        ("life", int),  # STILL, MOVED or CRAWLED
        ("is_founder", bool),  # it was in the first frame
        ("among_marks", bool),  # as a letter is
        ("belief", float),  # log odds that the midline's first node is the head
        ("head_known", bool),
        ("swapped", bool),
        ("overruled", bool),  # the operator says that the head is the other end
        ("weighed", BODY),  # as it was when evidence for the head was last weighed
        ("weighed_s", float),
    ],
    align=True,
)

ARENA = np.dtype([("center", complex), ("half_width", float), ("half_height", float), ("round", bool)], align=True)

SCENE = np.dtype(
    [
        ("mm_per_cell", float),
        ("cell_px", int),
        ("channels", int),
        ("deep", bool),  # two bytes a sample
        ("sign", np.float32),  # makes the animal the bright one
        ("x_sign", float),
        ("lens_center", complex),
        ("bulge", float),
        ("columns", int),
        ("rows", int),
        ("body_length", float),
        ("animals", int),  # in each arena
        ("faintest", float),  # the least contrast that stands clear of the noise
        ("next_animal", int),
        ("sweep_row", int),
        ("is_cold", bool),
        ("last_s", float),
        ("staked_s", float),  # when a clump was last searched in vain
        ("dish_center", complex),  # of the dish that was found by itself
        ("dish_radius", float),
    ],
    align=True,
)

WORK = np.dtype(
    [
        ("scene", SCENE),
        ("box", BOX),  # where the patch lies
        ("floor", float),  # the image's level around the patch
        ("background_floor", float),
        ("body", BODY),  # the last one measured
        ("points", int),
        ("glare", bool),  # whether marks hide part of the patch
        ("level", float),  # of the outline
        ("touching", int),  # how many larvae share the blob
        ("party", int, MOST_IN_CONTACT),  # and which
        ("gaps", float, MOST_IN_CONTACT),
        ("nodes", complex, NODES),
        ("cell", np.float32, 1),
        ("seeds", int),
        ("samples", float, 24),
        ("ring", complex, RING),
        ("head_score", float, RING),
        ("tail_score", float, 2 * RING),
        ("seed", complex, MOST_SEEDS),
        ("seed_contrast", float, MOST_SEEDS),
        ("outline", complex, MOST_POINTS + 1),  # closed: the first point is repeated at the end
        ("arc", float, MOST_POINTS + 1),
        ("line", np.float32, PATCH * 64),
        ("patch", np.float32, (PATCH, PATCH)),
    ],
    align=True,
)


@kernel
def holds(box: Record, point: complex) -> bool:
    return bool(box.left <= point.real <= box.right - 1 and box.top <= point.imag <= box.bottom - 1)


@kernel
def copy_box(source: Record, target: Record) -> None:
    target.left, target.top, target.right, target.bottom = source.left, source.top, source.right, source.bottom


@kernel
def is_followed(larva: Record) -> bool:
    return bool(larva.role in (CANDIDATE, SHOWN) and larva.quality != Quality.LOST.value)
