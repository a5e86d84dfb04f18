"""Whether a shape has moved, which no mark on the dish does. Its outline can flicker, so this asks the image itself."""

from closedloop.compiled import Array, Record, kernel
from closedloop.tracking.geometry import clamp, norm
from closedloop.tracking.likeness import likeness
from closedloop.tracking.patch import read_cells
from closedloop.tracking.roster import SURE_LIKENESS
from closedloop.tracking.state import CRAWLED, LAST, MID, MOVED

REST_S, REST_LENGTHS = 2.0, 0.25
"""A shape that is unlike a larva for this long, within this of one place, may be a mark."""


@kernel
def remember(image: Array, work: Record, larva: Record) -> None:
    for node in range(1, LAST):
        larva.first_nodes[node] = larva.body.midline[node]
        larva.first_values[node] = _brightness(image, work, larva.body.midline[node])


@kernel
def notice(image: Array, work: Record, larva: Record, t_s: float) -> None:
    """One that may be a mark must crawl again. Until it does, another that crawls can take its place."""
    middle, body_length = larva.body.midline[MID], work.scene.body_length
    if norm(middle - larva.rest) > REST_LENGTHS * body_length or likeness(larva.body, body_length) > SURE_LIKENESS:
        larva.rest, larva.rest_s = middle, t_s
    if larva.life < CRAWLED:
        _weigh_life(image, work, larva)
    elif t_s - larva.rest_s > REST_S:
        larva.life = MOVED
        remember(image, work, larva)


@kernel
def _weigh_life(image: Array, work: Record, larva: Record) -> None:
    """Count the places where it first lay that are now bare."""
    bare = 0
    for node in range(1, LAST):
        first = larva.first_values[node]
        bare += first > 0.65 * larva.usual_contrast and _brightness(image, work, larva.first_nodes[node]) < 0.3 * first
    if larva.likeness > 0.85 and norm(larva.body.midline[MID] - larva.first_nodes[MID]) > 0.6 * work.scene.body_length:
        larva.life = CRAWLED  # it may have begun on a mark, which never becomes bare
    elif bare:
        larva.life = CRAWLED if bare >= 4 and larva.likeness > 0.6 else MOVED


@kernel
def _brightness(image: Array, work: Record, point: complex) -> float:
    row, column = clamp(point.imag, 0, work.scene.rows - 1), clamp(point.real, 0, work.scene.columns - 1)
    read_cells(image, work, int(row + 0.5), int(column + 0.5), work.cell[:])
    return float(work.cell[0] - work.floor)
