"""One frame's tracking, as a single compiled call."""

import math

import numba

from closedloop.compiled import Array, Record, entry, kernel, rows_of
from closedloop.records import NODES, SIGHTING, Quality
from closedloop.tracking import roster
from closedloop.tracking.follow import follow
from closedloop.tracking.patch import read_cells
from closedloop.tracking.state import ARENA, LARVA, LAST, MID, SHOWN, WORK
from closedloop.tracking.sweep import examine, is_followed, sweep

BYTES = numba.types.Array(numba.uint8, 2, "C", readonly=True)
CELLS = numba.float32[:, ::1]

SEARCH_S = 1 / 30
"""The time in which the sweep covers the frame while an animal is missing."""
WATCH_S = 4.0
"""The same while every place is taken, but by a shape that has not yet moved."""


@kernel
def _sweep_period_s(scene: Record, arenas: Array, larvae: Array) -> float:
    period_s = math.inf
    for arena in range(len(arenas)):
        in_sight, moved = roster.count(larvae, arena)
        if in_sight < scene.animals:
            return SEARCH_S
        if moved < scene.animals:
            period_s = WATCH_S
    return period_s


@kernel
def _report(scene: Record, arenas: Array, larvae: Array, sightings: Array) -> int:
    """Write the animals out in millimetres, in order of identity."""
    count = 0
    for larva in larvae:
        if larva.role != SHOWN:
            continue
        rank = 0
        for other in larvae:
            rank += other.role == SHOWN and other.animal < larva.animal
        _describe(scene, arenas[larva.arena].center, larva, sightings[rank])
        count += 1
    return count


@kernel
def _describe(scene: Record, center: complex, larva: Record, row: Record) -> None:
    body = larva.body
    scale = math.nan if larva.quality == Quality.LOST.value else scene.mm_per_cell
    x_scale, y_scale = scale * scene.x_sign, -scale
    row.arena, row.animal, row.quality, row.swapped = larva.arena, larva.animal, larva.quality, larva.swapped
    row.length_mm = body.length * scale
    row.centroid_x_mm = (body.centroid - center).real * x_scale
    row.centroid_y_mm = (body.centroid - center).imag * y_scale
    midline = row.midline_mm
    for node in range(NODES):
        midline[node, 0] = (body.midline[node] - center).real * x_scale
        midline[node, 1] = (body.midline[node] - center).imag * y_scale
    known = 1.0 if larva.head_known else math.nan
    row.head_x_mm, row.head_y_mm = midline[0, 0] * known, midline[0, 1] * known
    row.mid_x_mm, row.mid_y_mm = midline[MID, 0], midline[MID, 1]
    row.tail_x_mm, row.tail_y_mm = midline[LAST, 0] * known, midline[LAST, 1] * known


@entry(BYTES, numba.float64, CELLS, rows_of(WORK), rows_of(ARENA), rows_of(LARVA), rows_of(SIGHTING))
def update(
    image: Array, t_s: float, background: Array, works: Array, arenas: Array, larvae: Array, sightings: Array
) -> int:
    """Track one frame into `sightings`, and return how many there are."""
    work = works[0]
    scene = work.scene
    for larva in larvae:
        larva.swapped = False
        if is_followed(larva) and not (
            follow(image, background, work, larva, t_s) and roster.arena_at(arenas, larva.body.centroid) == larva.arena
        ):
            larva.quality = Quality.LOST.value
    period_s = _sweep_period_s(scene, arenas, larvae)
    if period_s < math.inf and work.seeds == 0:
        sweep(image, background, work, larvae, background[scene.rows], (t_s - scene.last_s) / period_s)
    for i in range(work.seeds):
        likeness = examine(image, background, work, larvae, work.seed[i], work.seed_contrast[i])
        arena = roster.arena_at(arenas, work.body.centroid)
        if likeness > 0 and arena >= 0:
            roster.nominate(larvae, work.body, arena, likeness, t_s)
    work.seeds = 0
    roster.settle(scene, larvae, t_s)
    scene.last_s = t_s
    return _report(scene, arenas, larvae, sightings)


@entry(BYTES, rows_of(WORK), CELLS)
def read_frame(image: Array, works: Array, cells: Array) -> None:
    for row in range(len(cells)):
        read_cells(image, works[0], row, 0, cells[row])
