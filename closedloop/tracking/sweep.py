"""Look through the frame for larvae that are not yet followed."""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import Quality
from closedloop.tracking.body import likeness, measure
from closedloop.tracking.follow import EDGE
from closedloop.tracking.outline import encloses, is_cut_off, trace
from closedloop.tracking.patch import cut, place, ranked, read_cells, value_at
from closedloop.tracking.state import FREE, LAST, MID, MOST_SEEDS, holds

LEAST_LIKENESS = 0.25


@kernel
def sweep(image: Array, background: Array, work: Record, larvae: Array, cells: Array, share: float) -> None:
    """Sow seeds where the next `share` of the frame stands out from the background."""
    scene = work.scene
    stride = max(int(0.1 * scene.body_length), 1)  # half a body's width
    aside = int(0.7 * scene.body_length) + 1
    faintest = max(scene.faintest, 0.3 * _dimmest(larvae))
    rows = (scene.rows + stride - 1) // stride
    for _ in range(min(int(rows * share) + 1, rows)):
        scene.sweep_row = (scene.sweep_row + 1) % rows
        row = scene.sweep_row * stride
        read_cells(image, work, row, 0, cells)
        behind = background[row]
        for column in range(len(cells)):
            cells[column] -= behind[column]
        for column in range(0, len(cells), stride):
            left, right = cells[max(column - aside, 0)], cells[min(column + aside, len(cells) - 1)]
            if cells[column] - min(left, right) > faintest:
                _sow(work, larvae, complex(column, row), cells[column] - min(left, right))
        if work.seeds == MOST_SEEDS:
            return


@kernel
def _dimmest(larvae: Array) -> float:
    dimmest = 1e9
    for larva in larvae:
        if larva.role != FREE and larva.has_moved:
            dimmest = min(dimmest, larva.usual_contrast)
    return dimmest if dimmest < 1e9 else 0.0


@kernel
def _sow(work: Record, larvae: Array, point: complex, contrast: float) -> None:
    """Keep the brightest seed of each neighbourhood, and none on a larva that is followed."""
    for larva in larvae:
        if is_followed(larva) and holds(larva.body.box, point):
            return
    near = 0.5 * work.scene.body_length
    for i in range(work.seeds):
        offset = work.seed[i] - point
        if abs(offset.real) < near and abs(offset.imag) < near:
            if contrast > work.seed_contrast[i]:
                work.seed[i], work.seed_contrast[i] = point, contrast
            return
    if work.seeds < MOST_SEEDS:
        work.seed[work.seeds], work.seed_contrast[work.seeds] = point, contrast
        work.seeds += 1


@kernel
def is_followed(larva: Record) -> bool:
    return bool(larva.role != FREE and larva.quality != Quality.LOST.value)


@kernel
def examine(image: Array, background: Array, work: Record, larvae: Array, seed: complex, contrast: float) -> float:
    """Measure the blob at `seed` into `work.body`, and say how like a larva it is: 0 if it is none, or is known."""
    body, reach = work.body, 1.9 * work.scene.body_length
    place(work, seed.real - reach, seed.imag - reach, seed.real + reach, seed.imag + reach)
    cut(image, background, work, contrast)
    for _ in range(2):  # the seed may lie on a glint or an edge, so take the contrast again along the midline
        if contrast < work.scene.faintest or not trace(work, seed, EDGE * contrast) or is_cut_off(work):
            return 0.0
        if work.points < 8:
            return 0.0
        measure(work, 0j, 0j, 0.0)
        for node in range(1, LAST):
            work.samples[node - 1] = value_at(work, body.midline[node])
        body.contrast = contrast = ranked(work.samples[: LAST - 1], LAST - 4)
        seed = body.midline[MID]
    for larva in larvae:
        if is_followed(larva) and holds(body.box, larva.body.midline[MID]) and encloses(work, larva.body.midline[MID]):
            return 0.0
    score = likeness(body, work.scene.body_length)
    return score if score >= LEAST_LIKENESS else 0.0
