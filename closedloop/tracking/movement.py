"""Whether a shape has moved, which no mark on the dish does. Its outline can flicker, so this asks the image itself."""

from closedloop.compiled import Array, Record, kernel
from closedloop.tracking.geometry import clamp, norm
from closedloop.tracking.patch import read_cells
from closedloop.tracking.state import CRAWLED, LAST, MID, MOVED


@kernel
def remember(image: Array, work: Record, larva: Record) -> None:
    for node in range(1, LAST):
        larva.first_nodes[node] = larva.body.midline[node]
        larva.first_values[node] = _brightness(image, work, larva.body.midline[node])


@kernel
def notice(image: Array, work: Record, larva: Record) -> None:
    """Count the places where it first lay that are now bare."""
    if larva.life == CRAWLED:
        return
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
