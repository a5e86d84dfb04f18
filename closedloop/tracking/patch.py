"""Cut the neighbourhood of one animal out of a frame, with the background taken away."""

import numpy as np

from closedloop.compiled import Array, Record, kernel
from closedloop.tracking.state import PATCH, holds

CLUTTER = 0.15
"""Background that stands out by less than this share of the animal's contrast is noise, and is not subtracted."""
GLARE = 0.6
"""Against background brighter than this share, the animal cannot be told."""
UNKNOWN = np.float32(-1e30)
WIDEST_BRIDGE = 0.2
"""In body lengths: the broadest scratch or pen stroke across which a body is joined up."""


@kernel
def place(work: Record, left: float, top: float, right: float, bottom: float) -> None:
    """Set where the patch lies, as far as the image and the patch's size allow."""
    scene, box = work.scene, work.box
    box.left = min(max(int(left), 0), scene.columns - 1)
    box.top = min(max(int(top), 0), scene.rows - 1)
    wanted = min((int(right) + 1 - box.left + 7) // 8 * 8, PATCH - 2)  # whole SIMD registers
    box.right = min(box.left + max(wanted, 1), scene.columns)
    box.bottom = max(min(int(bottom) + 1, box.top + PATCH - 2, scene.rows), box.top + 1)


@kernel
def origin(work: Record) -> complex:
    """The point of the image at the patch's first cell, which belongs to its empty border."""
    return complex(work.box.left - 1, work.box.top - 1)


@kernel
def read_cells(image: Array, work: Record, row: int, left: int, cells: Array) -> None:
    """Fill `cells` from one row of cells. `image` holds raw bytes, so that one compiled form reads every depth."""
    scene = work.scene
    across = scene.cell_px * scene.channels
    if across == 1 and not scene.deep:
        pixels = image[row, left:]
        for i in range(len(cells)):
            cells[i] = scene.sign * np.float32(pixels[i])
        return
    size = 2 if scene.deep else 1
    at_once = len(work.line) // (across * size)
    for first in range(0, len(cells), at_once):
        part = cells[first : first + at_once]
        line = work.line[: len(part) * across * size]
        line[:] = 0
        for image_row in range(row * scene.cell_px, (row + 1) * scene.cell_px):
            pixels = image[image_row, (left + first) * across * size :]
            for i in range(len(line)):
                line[i] += np.float32(pixels[i])
        _sum_across(line, part, across, scene.deep, scene.sign / (across * scene.cell_px))


@kernel
def _sum_across(line: Array, cells: Array, across: int, deep: bool, weight: float) -> None:
    if deep:
        for i in range(len(line) // 2):
            line[i] = line[2 * i] + np.float32(256) * line[2 * i + 1]
    cells[:] = 0
    for offset in range(across):
        samples = line[offset:]
        for i in range(len(cells)):
            cells[i] += samples[np.uint64(i * across)]
    for i in range(len(cells)):
        cells[i] *= np.float32(weight)


@kernel
def ranked(values: Array, rank: int) -> float:
    """The value with `rank` others below it. This sorts `values`."""
    for i in range(1, len(values)):
        for j in range(i, 0, -1):  # no early exit: min and max cost less than a mispredicted branch
            low, high = min(values[j - 1], values[j]), max(values[j - 1], values[j])
            values[j - 1], values[j] = low, high
    return float(values[rank])


@kernel
def _find_floors(background: Array, work: Record) -> None:
    """Along the patch's edge, bare background is among the lowest values, and the light's change the usual one."""
    box, patch, lows, changes = work.box, work.patch, work.samples[:12], work.samples[12:24]
    last_row, last_column = box.bottom - box.top - 1, box.right - box.left - 1
    for i in range(12):
        down, across = last_row * (i // 4) // 3, last_column * (i // 4) // 3
        row = (0, down, last_row, last_row - down)[i % 4]
        column = (across, last_column, last_column - across, 0)[i % 4]
        lows[i] = background[box.top + row, box.left + column]
        changes[i] = patch[row + 1, column + 1] - lows[i]
    work.background_floor = ranked(lows, 2)
    ranked(changes, 0)  # below the median, since neighbours are bright
    work.floor = work.background_floor + (changes[3] + changes[4] + changes[5] + changes[6]) / 4


@kernel
def cut(image: Array, background: Array, work: Record, contrast: float) -> None:
    """Fill the patch with what stands above the background, inside a border of zeros.

    Image and background are each taken relative to their own level nearby, so drifting light and a stimulus that
    leaks into the image cancel in the frame in which they happen.
    """
    box, patch = work.box, work.patch
    rows, columns = box.bottom - box.top, box.right - box.left
    for row in range(rows):
        read_cells(image, work, box.top + row, box.left, patch[row + 1, 1 : columns + 1])
    _find_floors(background, work)
    floor, glare = np.float32(work.floor), False
    cluttered = np.float32(work.background_floor + CLUTTER * contrast)
    for row in range(rows):
        cells, behind, marks = patch[row + 1, 1:], background[box.top + row, box.left :], 0
        for i in range(columns):
            cells[i] -= floor
            marks += behind[i] > cluttered
        if marks:
            glare |= _see_past_marks(cells[:columns], behind, work.background_floor, contrast)
        patch[row + 1, 0] = patch[row + 1, columns + 1] = 0
    patch[0, : columns + 2] = 0
    patch[rows + 1, : columns + 2] = 0
    work.glare = glare
    if glare:
        _bridge(patch[: rows + 2, : columns + 2], int(WIDEST_BRIDGE * work.scene.body_length) + 1)


@kernel
def _see_past_marks(cells: Array, behind: Array, floor: float, contrast: float) -> bool:
    """Scale what stands above each mark as if the body covered it. A mark that has gone was an animal: forget it."""
    glare = False
    for i in range(len(cells)):
        mark = (behind[i] - floor) / contrast
        if mark <= CLUTTER:
            continue
        if cells[i] < min(0.25, mark - 0.2) * contrast:
            behind[i] = floor + cells[i]
        elif mark < GLARE:
            cells[i] = min((cells[i] - mark * contrast) / (1 - mark), cells[i])
        else:
            cells[i], glare = UNKNOWN, True
    return glare


@kernel
def is_in_glare(background: Array, work: Record, point: complex, contrast: float) -> bool:
    if not holds(work.box, point):
        return False
    return bool(background[int(point.imag + 0.5), int(point.real + 0.5)] - work.background_floor > GLARE * contrast / 2)


@kernel
def _bridge(patch: Array, widest: int) -> None:
    """Give each short stretch of unknown cells, along a row or a column, the lesser of the values at its ends."""
    for row in range(1, patch.shape[0] - 1):
        _bridge_line(patch[row], widest, False)
    for column in range(1, patch.shape[1] - 1):
        _bridge_line(patch[:, column], widest, True)


@kernel
def _bridge_line(cells: Array, widest: int, is_last: bool) -> None:
    known = 0
    for i in range(1, len(cells)):
        if cells[i] == UNKNOWN:
            continue
        if i > known + 1:
            value = min(cells[known], cells[i]) if i - known <= widest + 1 else 0.0
            if is_last or value > 0.5 * max(cells[known], cells[i]) > 0:
                cells[known + 1 : i] = value
        known = i


@kernel
def value_at(work: Record, point: complex) -> float:
    """The patch at a point of the image: zero outside it."""
    local = point - origin(work)
    box = work.box
    if not (0 <= local.real < box.right - box.left + 1 and 0 <= local.imag < box.bottom - box.top + 1):
        return 0.0
    column, row = int(local.real), int(local.imag)
    across, down = local.real - column, local.imag - row
    patch = work.patch
    upper = patch[row, column] * (1 - across) + patch[row, column + 1] * across
    lower = patch[row + 1, column] * (1 - across) + patch[row + 1, column + 1] * across
    return float(upper * (1 - down) + lower * down)


@kernel
def cut_around(image: Array, background: Array, work: Record, box: Record, margin: float, contrast: float) -> None:
    place(work, box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)
    cut(image, background, work, contrast)
