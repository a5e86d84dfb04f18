"""Turn the sweep's seeds into candidates."""

from closedloop.compiled import Array, Record, kernel
from closedloop.tracking import movement, roster
from closedloop.tracking.body import copy_body
from closedloop.tracking.clump import stake_out
from closedloop.tracking.geometry import norm, unit
from closedloop.tracking.likeness import likeness
from closedloop.tracking.patch import is_in_glare
from closedloop.tracking.state import CANDIDATE, holds
from closedloop.tracking.sweep import examine

LEAST_LIKENESS = 0.2


@kernel
def _adjoins_mark(background: Array, work: Record) -> bool:
    """Whether the blob is joined to something as bright in the background, and so may be only a piece of that."""
    body, joins = work.body, 0
    for index in range(work.points):
        point = work.outline[index]
        joins += is_in_glare(background, work, point + unit(point - body.centroid), 2.5 * body.contrast)
    return joins >= 3


@kernel
def _suspect_neighbours(larvae: Array, mark: complex, contrast: float, body_length: float) -> None:
    for larva in larvae:
        if larva.role == CANDIDATE and not holds(larva.blob, mark) and 0.75 < larva.usual_contrast / contrast < 1.33:
            larva.among_marks |= norm(larva.body.centroid - mark) < 1.2 * body_length


@kernel
def discover(image: Array, background: Array, work: Record, arenas: Array, larvae: Array, t_s: float) -> None:
    """Single larvae first, since they tell how many more there can be in clumps, and of what size."""
    scene, others = work.scene, 0
    for i in range(work.seeds):
        if not examine(image, background, work, larvae, work.seed[i], work.seed_contrast[i]):
            continue
        arena, score = roster.arena_at(scene, arenas, work.body.centroid), likeness(work.body, scene.body_length)
        if scene.is_cold and 0.08 < work.body.area / scene.body_length**2 < 0.25:  # it may be tightly curled
            score = max(score, LEAST_LIKENESS)
        if arena >= 0 and score < roster.SURE_LIKENESS:
            work.seed[others], work.seed_contrast[others] = work.seed[i], work.body.contrast
            others += 1
        slot = roster.vacancy(larvae, score)
        if arena >= 0 and score >= LEAST_LIKENESS and slot >= 0:
            copy_body(work.body, larvae[slot].body)
            roster.nominate(larvae[slot], arena, score, t_s)
            movement.remember(image, work, larvae[slot])
            larvae[slot].is_founder, larvae[slot].among_marks = scene.is_cold, _adjoins_mark(background, work)
    for i in range(others):
        _suspect_neighbours(larvae, work.seed[i], work.seed_contrast[i], scene.body_length)
    roster.settle(scene, larvae, t_s)
    for i in range(others if scene.animals > 1 else 0):
        if examine(image, background, work, larvae, work.seed[i], work.seed_contrast[i]):
            work.touching = 0
            stake_out(image, work, larvae, roster.arena_at(scene, arenas, work.body.centroid), t_s)
    work.seeds = 0
