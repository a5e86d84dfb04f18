"""Find the rim of a dish in a frame."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

SMALL_SIDE = 320


def find_dish(cells: NDArray[Any], body_length: float) -> tuple[complex, float] | None:
    """The centre and inner radius of the one large circle around the image's centre, if there is one."""
    scale = min(SMALL_SIDE / min(cells.shape), 1.0)
    small = cv2.resize(cells, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(cv2.normalize(small, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U), (5, 5), 1)
    least = int(max(0.3 * min(small.shape), 1.5 * body_length * scale))
    circles = cv2.HoughCircles(small, cv2.HOUGH_GRADIENT_ALT, 1, 1, param1=150, param2=0.85, minRadius=least)
    if circles is None:
        return None
    centers, radii = (
        (circles[0, :, 0] + 1j * circles[0, :, 1] + 0.5 + 0.5j) / scale - 0.5 - 0.5j,
        circles[0, :, 2] / scale,
    )
    center, radius = complex(centers[radii.argmax()]), float(radii.max())
    middle = complex(cells.shape[1], cells.shape[0]) / 2
    if abs(centers - center).max() > 0.1 * radius or abs(center - middle) > 0.5 * radius:
        return None
    return center, _inner_edge(cells, center, radius, body_length)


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
