"""Look through the frame for larvae that are not yet followed."""

from closedloop.compiled import Array, Record, kernel
from closedloop.tracking.fit import nearest
from closedloop.tracking.follow import EDGE, measure_shaved
from closedloop.tracking.geometry import norm
from closedloop.tracking.outline import encloses, is_cut_off, trace, widen
from closedloop.tracking.patch import cut, cut_around, place, ranked, read_cells, value_at
from closedloop.tracking.roster import FAINTER, dimmest
from closedloop.tracking.state import FREE, LAST, MID, MOST_SEEDS, SHOWN, holds, is_followed

NOISIEST = 1.5
"""Over the faintest contrast, which is 4 standard deviations of one cell, a difference that noise hardly reaches."""
BROAD = 0.8
"""The share of the faintest contrast asked of half a body's width, since a body dims towards its sides."""


@kernel
def sweep(image: Array, background: Array, work: Record, larvae: Array, cells: Array, share: float) -> None:
    """Sow seeds where the next `share` of the frame stands out from the background."""
    scene = work.scene
    stride = max(int(0.1 * scene.body_length), 1)  # half a body's width
    aside = int(0.7 * scene.body_length) + 1
    faintest = max(scene.faintest, FAINTER * dimmest(larvae, True))
    rows = (scene.rows + stride - 1) // stride
    for _ in range(min(int(rows * share) + 1, rows)):
        scene.sweep_row = (scene.sweep_row + 1) % rows
        row = scene.sweep_row * stride
        read_cells(image, work, row, 0, cells)
        behind = background[row]
        for column in range(len(cells)):
            cells[column] -= behind[column]
        for column in range(0, len(cells), stride):
            contrast = _contrast(cells, column, aside)
            if contrast > faintest and (
                contrast >= NOISIEST * scene.faintest or _is_broad(cells, column, aside, stride // 2, scene.faintest)
            ):
                _sow(work, larvae, complex(column, row), contrast)
        if work.seeds == MOST_SEEDS:
            return


@kernel
def _contrast(cells: Array, column: int, aside: int) -> float:
    left, right = cells[max(column - aside, 0)], cells[min(column + aside, len(cells) - 1)]
    return float(cells[column] - min(left, right))


@kernel
def _is_broad(cells: Array, column: int, aside: int, reach: int, faintest: float) -> bool:
    """Noise stands out in single cells, and each seed takes longer to examine than a larva takes to follow."""
    first, end, total = max(column - reach, 0), min(column + reach + 1, len(cells)), 0.0
    for neighbour in range(first, end):
        total += _contrast(cells, neighbour, aside)
    return total >= BROAD * faintest * (end - first)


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
def examine(image: Array, background: Array, work: Record, larvae: Array, seed: complex, contrast: float) -> bool:
    """Measure the blob at `seed` into `work.body`. False if there is none, or if it is followed already."""
    body, reach = work.body, 1.3 * work.scene.body_length
    place(work, seed.real - reach, seed.imag - reach, seed.real + reach, seed.imag + reach)
    cut(image, background, work, contrast)
    for _ in range(2):  # the seed may lie on a glint or an edge, so take the contrast again along the midline
        if contrast < work.scene.faintest or not trace(work, seed, EDGE * contrast) or work.points < 8:
            return False
        if not widen(image, background, work, seed, contrast) or is_cut_off(work):
            return False
        measure_shaved(work, seed, 0j, 0j, 0.0)
        for node in range(1, LAST):
            work.samples[node - 1] = value_at(work, body.midline[node])
        along = ranked(work.samples[: LAST - 1], LAST - 4)
        if value_at(work, body.midline[MID]) < EDGE * max(along, contrast / 2):  # it has no midline to speak of
            break
        seed, contrast = body.midline[MID], along
    body.contrast = contrast
    for larva in larvae:
        if is_followed(larva) and holds(body.box, larva.body.midline[MID]) and encloses(work, larva.body.midline[MID]):
            return False
    return True


@kernel
def absorb(image: Array, background: Array, work: Record, larvae: Array, larva: Record) -> None:
    """Make a shape that was dismissed part of the background, so that it is never taken for the animal."""
    box, window = larva.body.box, work.box
    cut_around(image, background, work, box, 6, larva.usual_contrast)
    for row in range(window.top, window.bottom):
        for column in range(window.left, window.right):
            if nearest(larva, complex(column, row))[0] < 3 and not _is_near_animal(larvae, complex(column, row)):
                background[row, column] += max(value_at(work, complex(column, row)), 0.0)
    larva.role = FREE


@kernel
def _is_near_animal(larvae: Array, point: complex) -> bool:
    is_near = False
    for larva in larvae:
        if larva.role == SHOWN and norm(point - larva.body.centroid) < larva.usual_length:
            is_near |= nearest(larva, point)[0] < 0.25 * larva.usual_length
    return is_near
