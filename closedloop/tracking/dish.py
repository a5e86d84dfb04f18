"""Find the rim of a dish in a frame."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SMALL_SIDE = 320
TRIES, MOST_POINTS, SECTORS = 1500, 1500, 72
NEAR = 1.5
"""Pixels of the small image within which an edge lies on a circle."""


def find_dish(cells: NDArray[Any], body_length: float) -> tuple[complex, float] | None:
    """The centre and inner radius of a dish that fills most of the image. One of several dishes is too small."""
    scale = min(SMALL_SIDE / max(cells.shape), 1.0)
    small = cv2.resize(cells, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(cv2.normalize(small, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U), (5, 5), 1)
    rows, columns = np.nonzero(cv2.Canny(small, 40, 100, L2gradient=True))
    if not 100 < len(rows) < 0.15 * small.size:  # more than that is noise
        return None
    edges, least = columns + 1j * rows, max(0.22 * max(small.shape), 1.5 * body_length * scale)
    center = _likeliest_center(edges, complex(*small.shape[::-1]) / 2, least)
    radius = None if center is None else _outermost_ring(edges - center, least)
    if center is None or radius is None:
        return None
    center = (center + 0.5 + 0.5j) / scale - 0.5 - 0.5j
    return center, _inner_edge(cells, center, radius / scale, body_length)


def _likeliest_center(edges: NDArray[Any], middle: complex, least: float) -> complex | None:
    """Of circles through three edge points, take the one that most others lie on, and refit it to those."""
    random = np.random.default_rng(0)
    a, b, c = random.choice(edges, (3, TRIES))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = (c - a) / (b - a)
        centers = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
    radii = abs(a - centers)
    likely = (radii > least) & (radii < 2 * abs(middle)) & (abs(centers - middle) < 0.5 * radii)
    if not likely.any():
        return None
    centers, radii, some = centers[likely], radii[likely], random.choice(edges, MOST_POINTS)
    best = (abs(abs(some - centers[:, None]) - radii[:, None]) < NEAR).sum(axis=1).argmax()
    on = edges[abs(abs(edges - centers[best]) - radii[best]) < NEAR]
    x, y, _ = np.linalg.lstsq(np.column_stack([2 * on.real, 2 * on.imag, np.ones(len(on))]), abs(on) ** 2)[0]
    return complex(x, y)


def _outermost_ring(offsets: NDArray[Any], least: float) -> float | None:
    """Rings further in may be marks that larvae cross."""
    radii, sectors = abs(offsets), (np.angle(offsets) / (2 * math.pi) * SECTORS) // 1
    for radius in np.arange(radii.max(), least, -1.0):
        if len(np.unique(sectors[abs(radii - radius) < NEAR])) > 0.7 * SECTORS:
            return float(radius)
    return None


def _inner_edge(cells: NDArray[Any], center: complex, radius: float, body_length: float) -> float:
    """Where a bright rim begins, on the way out from the agar."""
    radii = np.arange(max(radius - body_length, 0), radius + 0.25 * body_length, 0.5)
    points = center + radii[:, None] * np.exp(2j * math.pi * np.arange(180) / 180)
    rings = cv2.remap(
        cells,
        points.real.astype(np.float32),
        points.imag.astype(np.float32),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    profile = np.median(rings, axis=1)
    change = np.abs(profile - profile[0])
    return float(radii[np.argmax(change > change.max() / 2)])
