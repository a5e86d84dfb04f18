"""A first background, and places to look, from one frame that already holds the animals."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Cells = NDArray[Any]


class Survey(NamedTuple):
    bare: Cells
    """The frame without anything as thin as a larva."""
    faintest: float
    seeds: list[tuple[complex, float]]
    """Points on shapes of about a larva's size, each with its contrast, the strongest first."""


def survey(cells: Cells, body_length: float, grey_step: float) -> Survey:
    smooth = cv2.blur(cells, (3, 3)) if body_length > 20 else cells
    side = int(0.7 * body_length) | 1  # wider than a curled larva, or two side by side
    bare = cv2.morphologyEx(smooth, cv2.MORPH_OPEN, np.ones((side, side), np.uint8))
    raised = smooth - bare
    sample = raised[::3, ::3]
    lift = float(np.median(sample))  # an opening rides on the lowest noise
    noise = 1.48 * float(np.median(np.abs(np.diff(cells[::3], axis=1)))) / np.sqrt(2)
    faintest = max(4 * noise, 6 * grey_step)
    return Survey(bare + lift, faintest, _seeds(raised - lift, body_length, faintest))


def _seeds(raised: Cells, body_length: float, faintest: float) -> list[tuple[complex, float]]:
    """The peaks of the image once it is worn down by half a larva's width, which removes dust and scratches."""
    width = max(round(0.09 * body_length), 1)
    thick = cv2.erode(raised, np.ones((width, width), np.uint8))
    reach = int(0.5 * body_length) | 1
    peaks = (thick >= cv2.dilate(thick, np.ones((reach, reach), np.uint8))) & (thick > faintest)
    rows, columns = np.nonzero(peaks)
    _, one_each = np.unique(rows // reach * raised.shape[1] + columns // reach, return_index=True)
    rows, columns = rows[one_each], columns[one_each]
    order = np.argsort(-thick[rows, columns], kind="stable")
    return [(complex(x, y), float(thick[y, x])) for x, y in zip(columns[order], rows[order], strict=True)]


def background_behind(cells: Cells, bare: Cells, midlines: NDArray[np.complex128], body_length: float) -> Cells:
    """The frame, with the bare background in place of each animal."""
    covered = np.zeros(cells.shape, np.uint8)
    lines = np.stack([midlines.real, midlines.imag], axis=-1).round().astype(np.int32)
    cv2.polylines(covered, list(lines), False, 1, thickness=int(0.45 * body_length) + 2)
    return np.where(covered, bare, cells)
