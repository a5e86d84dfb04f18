"""Draw simulated larvae into a frame."""

import math

import numba
import numpy as np

from closedloop.compiled import Array, entry, kernel
from closedloop.records import NODES
from closedloop.simulation.state import size

RADII = np.array([0.025, 0.06, 0.082, 0.097, 0.105, 0.11, 0.11, 0.106, 0.098, 0.08, 0.045])
"""Half the body's width at each node from the head, in body lengths."""
EDGE_PX = 1.5
"""The width of the lens's blur."""
PIXELS = numba.uint8[:, ::1]


@kernel
def _draw_segment(
    frame: Array,
    empty: Array,
    start: complex,
    end: complex,
    start_radius: float,
    end_radius: float,
    contrast: float,
) -> None:
    reach = max(start_radius, end_radius) + EDGE_PX
    top, bottom = min(start.imag, end.imag) - reach, max(start.imag, end.imag) + reach
    left, right = min(start.real, end.real) - reach, max(start.real, end.real) + reach
    along = (end - start).conjugate() * (1 / (size(end - start) ** 2 + 1e-12))
    for row in range(max(math.ceil(top), 0), min(int(bottom) + 1, frame.shape[0])):
        for column in range(max(math.ceil(left), 0), min(int(right) + 1, frame.shape[1])):
            offset = complex(column, row) - start
            share = min(max((offset * along).real, 0.0), 1.0)
            depth = start_radius + (end_radius - start_radius) * share - size(offset - (end - start) * share)
            cover = min(max(0.5 + depth / EDGE_PX, 0.0), 1.0)
            value = min(max(int(empty[row, column] + contrast * cover + 0.5), 0), 255)
            if (value - frame[row, column]) * contrast > 0:
                frame[row, column] = value


@kernel
def _node(midline: Array, node: int, length_px: float) -> complex:
    """The centre of the body at a node. The ends are drawn in, so that the outline stops at the midline's tips."""
    if 0 < node < NODES - 1:
        return complex(midline[node])
    inward = midline[1 if node == 0 else node - 1] - midline[node]
    return complex(midline[node] + inward * (RADII[node] * length_px / size(inward)))


@entry(PIXELS, PIXELS, numba.complex128[:, ::1], numba.float64, numba.float64)
def draw(frame: Array, empty: Array, midlines_px: Array, length_px: float, contrast: float) -> None:
    """`frame` starts as a copy of `empty`. Points are column + 1j * row."""
    for midline in midlines_px:
        for node in range(NODES - 1):
            start, end = _node(midline, node, length_px), _node(midline, node + 1, length_px)
            _draw_segment(frame, empty, start, end, RADII[node] * length_px, RADII[node + 1] * length_px, contrast)
