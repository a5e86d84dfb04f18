"""Who is who: which of the followed shapes are the arena's animals, and under which identity."""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import NODES, Quality
from closedloop.tracking import head
from closedloop.tracking.geometry import dot, norm
from closedloop.tracking.state import CANDIDATE, CRAWLED, DISMISSED, FREE, LAST, MOVED, SHOWN, STILL, copy_box

SURE_LIKENESS = 0.5
"""A shape that is less like a larva than this is shown only once it moves."""
FAINTER = 0.35
PROBATION_S = 5.0
"""A shape that finds every place taken, or that is only a guess within a clump, has this long to move."""
SAME_LARVA_S = 1.0
"""After a loss this short, a larva nearby is the same one, the same way round."""
FORGET_S = 2.0
"""In a group, a larva lost for longer than this comes back as a new identity."""


@kernel
def arena_at(scene: Record, arenas: Array, point: complex) -> int:
    if norm(point - scene.dish_center) > scene.dish_radius:
        return -1
    for index in range(len(arenas)):
        arena = arenas[index]
        offset = point - arena.center
        scaled = complex(offset.real / arena.half_width, offset.imag / arena.half_height)
        if dot(scaled, scaled) <= 1 if arena.round else max(abs(scaled.real), abs(scaled.imag)) <= 1:
            return index
    return -1


@kernel
def vacancy(larvae: Array, likeness: float) -> int:
    """A free slot, or else that of a worse candidate, or else -1."""
    slot, worst = -1, likeness
    for index in range(len(larvae)):
        if larvae[index].role == FREE:
            return index
        if larvae[index].role == CANDIDATE and larvae[index].likeness < worst:
            slot, worst = index, larvae[index].likeness
    return slot


@kernel
def nominate(larva: Record, arena: int, likeness: float, t_s: float) -> None:
    """Start to follow the body in this slot, as a candidate."""
    body = larva.body
    larva.role, larva.arena, larva.likeness, larva.quality = CANDIDATE, arena, likeness, Quality.NO_HEAD.value
    larva.life = STILL
    larva.among_marks = larva.is_founder = larva.swapped = larva.doubtful = False
    larva.born_s = larva.seen_s = larva.alone_s = t_s
    larva.speed = larva.measured_s = larva.buried_s = 0.0
    larva.usual_area, larva.usual_length, larva.usual_contrast = body.area, body.length, body.contrast
    for node in range(NODES):
        larva.usual_widths[node] = body.widths[node]
    copy_box(body.box, larva.blob)
    head.begin(larva, t_s)


@kernel
def _is_missing(larva: Record) -> bool:
    return bool(larva.quality == Quality.LOST.value or larva.buried_s > 0)


@kernel
def count(larvae: Array, arena: int) -> tuple[int, int]:
    """How many of an arena's animals are in sight, and the least that any of those has shown of life."""
    in_sight, least = 0, CRAWLED
    for larva in larvae:
        if larva.role == SHOWN and larva.arena == arena and not _is_missing(larva):
            in_sight, least = in_sight + 1, min(least, larva.life)
    return in_sight, least


@kernel
def settle(scene: Record, larvae: Array, t_s: float) -> None:
    """Give the free places to the best candidates. One that shows more life also displaces a shape that shows less."""
    while True:
        best, best_merit = -1, SURE_LIKENESS
        for index in range(len(larvae)):
            larva = larvae[index]
            if larva.role != CANDIDATE:
                continue
            in_sight, least_life = count(larvae, larva.arena)
            merit = _merit(larvae, larva, t_s)
            is_full = in_sight >= scene.animals
            is_overdue = t_s - larva.born_s > PROBATION_S and (is_full or larva.measured_s < 0)
            if (is_full and least_life == CRAWLED) or is_overdue or larva.quality == Quality.LOST.value:
                _dismiss(larva)
            elif (not is_full or larva.life > least_life) and merit > best_merit and not larva.buried_s:
                best, best_merit = index, merit
        if best < 0:
            break
        _promote(scene, larvae, larvae[best], t_s)
    for larva in larvae:
        if larva.role == SHOWN and scene.animals > 1 and t_s - larva.seen_s > FORGET_S:
            larva.role = FREE


@kernel
def _merit(larvae: Array, larva: Record, t_s: float) -> float:
    """Next to a good larva, a far fainter shape must crawl to be believed. Next to lettering, any must move."""
    if larva.life < CRAWLED and larva.usual_contrast < FAINTER * dimmest(larvae, False):
        return 0.0
    if larva.life:
        return float(larva.life + larva.likeness)
    is_expected, has_twin = larva.is_founder and t_s == larva.born_s, False
    for other in larvae:
        has_twin |= larva.is_founder and other.role == SHOWN and other.likeness > 0.8 and _is_alike(larva, other)
        is_expected |= other.role == SHOWN and other.arena == larva.arena and _is_missing(other) and other.life > STILL
    if larva.among_marks or not (is_expected or larva.likeness > 0.9 or has_twin):
        return 0.0
    return float(larva.likeness + 0.35 * has_twin)


@kernel
def _is_alike(one: Record, other: Record) -> bool:
    areas, contrasts = one.usual_area / other.usual_area, one.usual_contrast / other.usual_contrast
    return bool(0.8 < areas < 1.25 and 0.87 < contrasts < 1.15)


@kernel
def dimmest(larvae: Array, moving: bool) -> float:
    """The least contrast among the shapes shown that look like larvae, or else 0."""
    least = 1e9
    for larva in larvae:
        if larva.role == SHOWN and (larva.likeness > 0.8 and larva.life > STILL if moving else larva.likeness > 0.4):
            least = min(least, larva.usual_contrast)
    return least if least < 1e9 else 0.0


@kernel
def _dismiss(larva: Record) -> None:
    larva.role = FREE if (larva.life > STILL and larva.likeness > SURE_LIKENESS) or _is_missing(larva) else DISMISSED


@kernel
def _promote(scene: Record, larvae: Array, larva: Record, t_s: float) -> None:
    nearest, nearest_distance, places = -1, 1e9, 0
    weakest, weakest_merit = -1, 1e9
    for index in range(len(larvae)):
        other = larvae[index]
        if other.role != SHOWN or other.arena != larva.arena:
            continue
        places += 1
        distance = norm(other.body.centroid - larva.body.centroid)
        if other.quality == Quality.LOST.value and distance < nearest_distance:
            nearest, nearest_distance = index, distance
        is_same = distance < 0.1 * scene.body_length and other.life < larva.life  # one body, followed twice
        merit = -1 / (1 + distance) if is_same or _is_missing(other) else other.likeness + 2 * other.life
        if merit < weakest_merit:
            weakest, weakest_merit = index, merit
    close = nearest_distance < scene.body_length
    if nearest >= 0 and (close or scene.animals == 1):
        _inherit(larva, larvae[nearest], close and t_s - larvae[nearest].seen_s <= SAME_LARVA_S)
    else:
        if places >= scene.animals:
            _displace(larvae, larvae[weakest])
        larva.animal = scene.next_animal
        scene.next_animal += 1
    larva.role = SHOWN


@kernel
def _displace(larvae: Array, larva: Record) -> None:
    """Where two lay on one body and the other has turned up elsewhere, neither name can be trusted."""
    for other in larvae:
        if (
            larva.buried_s
            and other.buried_s
            and norm(other.body.centroid - larva.body.centroid) < larva.usual_length / 2
        ):
            other.doubtful = other.role == SHOWN
    _dismiss(larva)


@kernel
def _inherit(larva: Record, lost: Record, same_way_round: bool) -> None:
    larva.animal, larva.doubtful, lost.role = lost.animal, lost.doubtful, FREE
    if same_way_round and not larva.head_known:
        now, then = larva.body.midline, lost.body.midline
        if dot(now[0] - now[LAST], then[0] - then[LAST]) < 0:
            head.turn_round(larva)
        larva.belief, larva.head_known = min(lost.belief, head.SHAKEN), lost.head_known
        larva.life = max(larva.life, min(lost.life, MOVED))
        if larva.quality == Quality.NO_HEAD.value and larva.head_known:
            larva.quality = Quality.OK.value
