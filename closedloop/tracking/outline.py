"""The sub-pixel outline of one blob in the patch."""

import numpy as np

from closedloop.compiled import Array, Record, kernel
from closedloop.tracking.geometry import cross, norm
from closedloop.tracking.patch import cut_around, origin
from closedloop.tracking.state import MOST_POINTS, holds


@kernel
def trace(work: Record, seed: complex, level: float) -> bool:
    """Outline the blob around `seed`, and give `work.body` its area, centroid and box."""
    if not holds(work.box, seed):
        return False
    local = seed - origin(work)
    column, row = int(local.real + 0.5), int(local.imag + 0.5)
    patch = work.patch
    if not patch[row, column] > level > 0:
        return False
    work.level = level
    while True:
        while patch[row, column + 1] > level:
            column += 1
        if not _walk(work, row, column, np.float32(level)):
            return False
        if _integrate(work):
            return True
        column += 1  # that was the edge of a hole: cross it
        while patch[row, column] <= level:
            column += 1


@kernel
def _walk(work: Record, first_row: int, first_column: int, level: np.float32) -> bool:
    """Follow the crack between cells above and below `level`, noting where the level crosses each step of it."""
    patch, outline, corner = work.patch, work.outline, origin(work)
    row, column, out_x, out_y = first_row, first_column, 1, 0
    for count in range(MOST_POINTS):
        inside, outside = patch[row, column], patch[row + out_y, column + out_x]
        reach = (inside - level) / (inside - outside)
        outline[count] = corner + complex(column + reach * out_x, row + reach * out_y)
        ahead_row, ahead_column = row + out_x, column - out_y
        if patch[ahead_row + out_y, ahead_column + out_x] > level:
            row, column, out_x, out_y = ahead_row + out_y, ahead_column + out_x, out_y, -out_x
        elif patch[ahead_row, ahead_column] > level:
            row, column = ahead_row, ahead_column
        else:
            out_x, out_y = -out_y, out_x
        if row == first_row and column == first_column and out_x == 1:
            work.points = count + 1
            outline[count + 1] = outline[0]
            return True
    return False


@kernel
def _integrate(work: Record) -> bool:
    """Sum along the outline. False for a hole, which runs the other way round."""
    outline, arc, body = work.outline, work.arc, work.body
    start = outline[0]
    twice_area, moment = 0.0, 0j
    left, top, right, bottom = start.real, start.imag, start.real, start.imag
    arc[0] = 0
    for i in range(work.points):
        here, there = outline[i], outline[i + 1]
        wedge = cross(here - start, there - start)
        twice_area += wedge
        moment += (here + there - 2 * start) * wedge
        arc[i + 1] = arc[i] + norm(there - here)
        left, right = min(left, here.real), max(right, here.real)
        top, bottom = min(top, here.imag), max(bottom, here.imag)
    body.area = twice_area / 2
    body.centroid = start + moment * (1 / (3 * twice_area + 1e-12))
    body.box.left, body.box.top = int(left + 1), int(top + 1)
    body.box.right, body.box.bottom = int(right) + 1, int(bottom) + 1
    return twice_area >= 0


@kernel
def is_cut_off(work: Record) -> bool:
    """Whether the blob runs off the patch where the image goes on."""
    blob, box, scene = work.body.box, work.box, work.scene
    return bool(
        (box.left > 0 and blob.left <= box.left)
        or (box.top > 0 and blob.top <= box.top)
        or (box.right < scene.columns and blob.right >= box.right)
        or (box.bottom < scene.rows and blob.bottom >= box.bottom)
    )


@kernel
def widen(image: Array, background: Array, work: Record, seed: complex, contrast: float) -> bool:
    """While the blob runs off the patch, trace it again in a wider one. False if that loses it."""
    blob, margin = work.body.box, work.scene.body_length
    for _ in range(3):
        if not is_cut_off(work):
            break
        cut_around(image, background, work, blob, margin, contrast)
        if not trace(work, seed, work.level):
            return False
    return True


@kernel
def perimeter(work: Record) -> float:
    return float(work.arc[work.points])


@kernel
def index_at(work: Record, distance: float) -> int:
    """The last point of the outline before `distance` along it. Points are near enough even to guess from."""
    arc = work.arc
    index = min(int(distance / perimeter(work) * work.points), work.points - 1)
    while index > 0 and arc[index] > distance:
        index -= 1
    while index < work.points - 1 and arc[index + 1] <= distance:
        index += 1
    return index


@kernel
def wrapped(work: Record, distance: float) -> float:
    return float(distance - perimeter(work) * np.floor(distance / perimeter(work)))


@kernel
def point_at(work: Record, distance: float) -> complex:
    """The point `distance` along the outline, going round as often as need be."""
    distance = wrapped(work, distance)
    index = index_at(work, distance)
    share = (distance - work.arc[index]) / (work.arc[index + 1] - work.arc[index] + 1e-12)
    return complex(work.outline[index] + (work.outline[index + 1] - work.outline[index]) * share)


@kernel
def encloses(work: Record, point: complex) -> bool:
    inside = False
    for i in range(work.points):
        here, there = work.outline[i] - point, work.outline[i + 1] - point
        if (here.imag > 0) != (there.imag > 0) and (cross(here, there) > 0) == (there.imag > 0):
            inside = not inside
    return inside
