"""One frame's tracking, as a single compiled call."""

import math

import numba

from closedloop.compiled import Array, Record, entry, kernel, rows_of
from closedloop.lens import straightened
from closedloop.records import NODES, SIGHTING, Quality
from closedloop.tracking import head, movement, roster
from closedloop.tracking.clump import stake_out
from closedloop.tracking.discovery import discover
from closedloop.tracking.follow import follow
from closedloop.tracking.patch import read_cells
from closedloop.tracking.state import ARENA, CRAWLED, DISMISSED, LARVA, LAST, MID, SHOWN, WORK, is_followed
from closedloop.tracking.sweep import absorb, sweep

_straightened = kernel(straightened)
BYTES = numba.types.Array(numba.uint8, 2, "C", readonly=True)
CELLS = numba.float32[:, ::1]

SEARCH_S = 1 / 30
"""The time in which the sweep covers the frame while an animal is missing."""
GROUP_SEARCH_S = 0.25
"""The same for one of a group, whose light does not wait on it."""
WATCH_S = 1.0
"""The same while every place is taken, but by a shape that may be a mark."""


@kernel
def _sweep_period_s(scene: Record, arenas: Array, larvae: Array) -> float:
    period_s = math.inf
    for arena in range(len(arenas)):
        in_sight, least_life = roster.count(larvae, arena)
        if in_sight < scene.animals:
            return SEARCH_S if scene.animals == 1 else GROUP_SEARCH_S
        if least_life < CRAWLED:
            period_s = WATCH_S
    return period_s


@kernel
def _follow_all(image: Array, background: Array, work: Record, arenas: Array, larvae: Array, t_s: float) -> None:
    for larva in larvae:
        larva.swapped = larva.visited = False
    for index in range(len(larvae)):
        larva = larvae[index]
        if larva.visited or not is_followed(larva):
            continue
        if not follow(image, background, work, larvae, index, t_s):
            larva.quality = Quality.LOST.value
            continue
        larva.visited = True
        for member in range(work.touching):
            movement.notice(image, work, larvae[work.party[member]], t_s)
        if larva.quality == Quality.CONTACT.value:
            stake_out(image, work, larvae, larva.arena, t_s)
    for larva in larvae:
        if is_followed(larva) and roster.arena_at(work.scene, arenas, larva.body.centroid) != larva.arena:
            larva.quality = Quality.LOST.value
        if larva.overruled:
            head.obey_operator(larva)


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
    center = _straightened(center, scene.lens_center, scene.bulge)
    place = _straightened(body.centroid, scene.lens_center, scene.bulge) - center
    row.centroid_x_mm, row.centroid_y_mm, midline = place.real * x_scale, place.imag * y_scale, row.midline_mm
    for node in range(NODES):
        place = _straightened(body.midline[node], scene.lens_center, scene.bulge) - center
        midline[node, 0], midline[node, 1] = place.real * x_scale, place.imag * y_scale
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
    _follow_all(image, background, work, arenas, larvae, t_s)
    period_s = _sweep_period_s(scene, arenas, larvae)
    if period_s < math.inf and work.seeds == 0:
        sweep(image, background, work, larvae, background[scene.rows], (t_s - scene.last_s) / period_s)
    discover(image, background, work, arenas, larvae, t_s)
    for larva in larvae:
        if larva.role == DISMISSED:
            absorb(image, background, work, larvae, larva)
    scene.last_s = t_s
    return _report(scene, arenas, larvae, sightings)


@entry(BYTES, rows_of(WORK), CELLS)
def read_frame(image: Array, works: Array, cells: Array) -> None:
    for row in range(len(cells)):
        read_cells(image, works[0], row, 0, cells[row])
