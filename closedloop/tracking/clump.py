"""Count the larvae in a blob that is too big for those known to be in it, and lay a body on each."""

import math

import numpy as np

from closedloop.compiled import Array, Record, kernel
from closedloop.records import NODES, Quality
from closedloop.tracking import movement, roster
from closedloop.tracking.contact import describe
from closedloop.tracking.fit import nearest
from closedloop.tracking.outline import encloses, is_cut_off
from closedloop.tracking.patch import origin, value_at
from closedloop.tracking.state import LAST, MID, MOST_IN_CONTACT, SHOWN, copy_box

WIDTHS = np.array([0, 0.13, 0.18, 0.2, 0.21, 0.21, 0.21, 0.2, 0.18, 0.13, 0])
"""Of a typical larva, in body lengths."""
LIKENESS = 0.3
"""Lettering looks like a clump too, so these are shown only once they move."""
DIRECTIONS = 12
RETRY_S = 0.5


@kernel
def stake_out(image: Array, work: Record, larvae: Array, arena: int, t_s: float) -> None:
    """Add candidates to the party while the blob has room for one more, and the arena lacks one."""
    scene = work.scene
    length, area = _typical(scene, larvae)
    spare_area, lacking = work.body.area, scene.animals - roster.count(larvae, arena)[0]
    for member in range(work.touching):
        larva = larvae[work.party[member]]
        spare_area -= 0.85 * larva.usual_area  # they overlap a little
        lacking -= larva.role != SHOWN
    if arena < 0 or lacking < 1 or spare_area < 0.7 * area or is_cut_off(work) or 0 < t_s - scene.staked_s < RETRY_S:
        return
    for member in range(work.touching):
        _cover(work, larvae[work.party[member]])
    while lacking and work.touching < MOST_IN_CONTACT:
        slot = roster.vacancy(larvae, LIKENESS) if _best_line(work, length) else -1
        if slot < 0:
            scene.staked_s = t_s
            return
        _lay(work, larvae[slot], arena, length, area, t_s)
        movement.remember(image, work, larvae[slot])
        work.party[work.touching], work.touching, lacking = slot, work.touching + 1, lacking - 1
        _cover(work, larvae[slot])


@kernel
def _typical(scene: Record, larvae: Array) -> tuple[float, float]:
    """The length and area of those seen alone, or else of the rough length that was given."""
    length, area, count = 0.1 * scene.body_length, 0.1 * WIDTHS.sum() / LAST * scene.body_length**2, 0.1
    for larva in larvae:
        if larva.role == SHOWN and larva.measured_s >= 0:
            length, area, count = length + larva.usual_length, area + larva.usual_area, count + 1
    return length / count, area / count


@kernel
def _cover(work: Record, larva: Record) -> None:
    """Dim a body's cells to just above the outline's level: they stay in the blob, but are spoken for."""
    box, window, corner = larva.body.box, work.box, origin(work)
    for row in range(max(box.top - 1, window.top), min(box.bottom + 1, window.bottom)):
        cells = work.patch[row - int(corner.imag)]
        for column in range(max(box.left - 1, window.left), min(box.right + 1, window.right)):
            if nearest(larva, complex(column, row))[0] < 1:
                cells[column - int(corner.real)] = min(cells[column - int(corner.real)], 1.05 * work.level)


@kernel
def _best_line(work: Record, length: float) -> bool:
    """Put in `work.nodes` the straight body that covers most of what is not yet spoken for, if any covers much."""
    box, stride, best = work.body.box, max(int(0.07 * length), 1), 0.35
    found = False
    for row in range(box.top, box.bottom, stride):
        for column in range(box.left, box.right, stride):
            middle = complex(column, row)
            if value_at(work, middle) <= work.level or not encloses(work, middle):
                continue
            for turn in range(DIRECTIONS):
                angle = math.pi * turn / DIRECTIONS
                axis = complex(math.cos(angle), math.sin(angle)) * length
                score = _score(work, middle, axis)
                if score > best:
                    best, found = score, True
                    for node in range(NODES):
                        work.nodes[node] = middle + axis * ((MID - node) / LAST)
    return found


@kernel
def _score(work: Record, middle: complex, axis: complex) -> float:
    total = 0.0
    for node in range(1, LAST):
        for side in (-0.3, 0.0, 0.3):
            value = value_at(work, middle + axis * complex((MID - node) / LAST, side * WIDTHS[node])) / work.level
            total += 1.0 if value > 1.3 else 0.0 if value > 1 else -0.7
    return total / (3 * (LAST - 1))


@kernel
def _lay(work: Record, larva: Record, arena: int, length: float, area: float, t_s: float) -> None:
    body = larva.body
    for node in range(NODES):
        body.midline[node] = work.nodes[node]
        larva.usual_widths[node] = WIDTHS[node] * area / (WIDTHS.sum() / LAST * length)
    larva.usual_area, body.contrast = area, work.body.contrast
    describe(larva)
    roster.nominate(larva, arena, LIKENESS, t_s)
    larva.quality, larva.measured_s, larva.visited, larva.among_marks = Quality.CONTACT.value, -1.0, True, True
    copy_box(work.body.box, larva.blob)
