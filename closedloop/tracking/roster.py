"""Who is who: which of the followed shapes are the arena's animals, and under which identity."""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import Quality
from closedloop.tracking import head
from closedloop.tracking.body import copy_body, reverse
from closedloop.tracking.state import CANDIDATE, FREE, LAST, SHOWN, dot, norm

PROBATION_S = 5.0
"""A shape that finds every place taken has this long to show that it moves."""
SAME_LARVA_S = 1.0
"""After a loss this short, a larva nearby is the same one, the same way round."""
FORGET_S = 2.0
"""In a group, a larva lost for longer than this comes back as a new identity."""


@kernel
def arena_at(arenas: Array, point: complex) -> int:
    for index in range(len(arenas)):
        arena = arenas[index]
        offset = point - arena.center
        scaled = complex(offset.real / arena.half_width, offset.imag / arena.half_height)
        if dot(scaled, scaled) <= 1 if arena.round else max(abs(scaled.real), abs(scaled.imag)) <= 1:
            return index
    return -1


@kernel
def nominate(larvae: Array, body: Record, arena: int, likeness: float, t_s: float) -> None:
    """Start to follow `body` as a candidate, if need be in place of a worse one."""
    slot, worst = -1, likeness
    for index in range(len(larvae)):
        if larvae[index].role == FREE:
            slot = index
            break
        if larvae[index].role == CANDIDATE and larvae[index].likeness < worst:
            slot, worst = index, larvae[index].likeness
    if slot < 0:
        return
    larva = larvae[slot]
    copy_body(body, larva.body)
    larva.role, larva.arena, larva.likeness = CANDIDATE, arena, likeness
    larva.quality, larva.has_moved, larva.swapped = Quality.NO_HEAD.value, False, False
    larva.born_s = larva.seen_s = t_s
    larva.usual_area, larva.usual_length, larva.usual_contrast = body.area, body.length, body.contrast
    larva.first_ends[0], larva.first_ends[1] = body.midline[0], body.midline[LAST]
    head.begin(larva, t_s)


@kernel
def count(larvae: Array, arena: int) -> tuple[int, int]:
    """How many of an arena's animals are in sight, and how many of those have moved."""
    in_sight = moved = 0
    for larva in larvae:
        if larva.role == SHOWN and larva.arena == arena and larva.quality != Quality.LOST.value:
            in_sight += 1
            moved += larva.has_moved
    return in_sight, moved


@kernel
def settle(scene: Record, larvae: Array, t_s: float) -> None:
    """Give the free places to the best candidates. One that moves also displaces a shape that never has."""
    while True:
        best, best_merit = -1, 0.0
        for index in range(len(larvae)):
            larva = larvae[index]
            if larva.role != CANDIDATE:
                continue
            in_sight, moved = count(larvae, larva.arena)
            merit = larva.likeness + larva.has_moved
            if moved >= scene.animals or larva.quality == Quality.LOST.value or t_s - larva.born_s > PROBATION_S:
                larva.role = FREE
            elif (in_sight < scene.animals or larva.has_moved) and merit > best_merit:
                best, best_merit = index, merit
        if best < 0:
            break
        _promote(scene, larvae, larvae[best], t_s)
    for larva in larvae:
        if larva.role == SHOWN and scene.animals > 1 and t_s - larva.seen_s > FORGET_S:
            larva.role = FREE


@kernel
def _promote(scene: Record, larvae: Array, larva: Record, t_s: float) -> None:
    nearest, nearest_distance, places = -1, 1e9, 0
    weakest, weakest_merit = -1, 1e9
    for index in range(len(larvae)):
        other = larvae[index]
        if other.role != SHOWN or other.arena != larva.arena:
            continue
        places += 1
        lost = other.quality == Quality.LOST.value
        distance = norm(other.body.centroid - larva.body.centroid)
        if lost and distance < nearest_distance:
            nearest, nearest_distance = index, distance
        merit = other.seen_s - t_s if lost else other.likeness + 2 * other.has_moved
        if merit < weakest_merit:
            weakest, weakest_merit = index, merit
    close = nearest_distance < scene.body_length
    if nearest >= 0 and (close or scene.animals == 1):
        _inherit(larva, larvae[nearest], close and t_s - larvae[nearest].seen_s <= SAME_LARVA_S)
    else:
        if places >= scene.animals:
            larvae[weakest].role = FREE
        larva.animal = scene.next_animal
        scene.next_animal += 1
    larva.role = SHOWN


@kernel
def _inherit(larva: Record, lost: Record, same_way_round: bool) -> None:
    larva.animal, lost.role = lost.animal, FREE
    if same_way_round and not larva.head_known:
        now, then = larva.body.midline, lost.body.midline
        if dot(now[0] - now[LAST], then[0] - then[LAST]) < 0:
            reverse(larva.body)
            reverse(larva.weighed)
        larva.belief, larva.head_known, larva.has_moved = lost.belief / 2, lost.head_known, lost.has_moved
        larva.quality = Quality.OK.value if larva.head_known else Quality.NO_HEAD.value
