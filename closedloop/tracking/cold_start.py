"""A first background, and places to look, from one frame that already holds the animals."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from closedloop.tracking.follow import EDGE

Cells = NDArray[Any]


class Survey(NamedTuple):
    bare: Cells
    """The frame without anything in an arena that is about as thick as a larva."""
    full: Cells
    """The frame without its noise."""
    faintest: float
    seeds: list[tuple[complex, float]]
    """Points on shapes of about a larva's size, each with its contrast, the strongest first."""


def _square(side: int) -> Cells:
    return np.ones((side, side), np.uint8)


def survey(cells: Cells, inside: Cells, body_length: float, widest: float, grey_step: float) -> Survey:
    """Only what is `inside` an arena, and narrower than `widest` body lengths, can be an animal."""
    smooth = cv2.blur(cells, (3, 3)) if body_length > 20 else cells
    side = int(widest * body_length) | 1
    bare = cv2.morphologyEx(smooth, cv2.MORPH_OPEN, _square(side))
    raised = smooth - bare
    sample = raised[::3, ::3]
    lift = float(np.median(sample))  # an opening rides on the lowest noise
    noise = 1.48 * float(np.median(np.abs(np.diff(cells[::3], axis=1)))) / np.sqrt(2)
    faintest = max(4 * noise, 6 * grey_step)
    width = max(round(0.1 * body_length), 1)  # half a larva's, which wears away dust and scratches
    thick = cv2.erode((raised - lift) * inside, _square(width))
    is_core = (thick > faintest) & (thick > 0.5 * cv2.dilate(thick, _square(int(body_length) | 1)))
    could_be_animal = inside & cv2.dilate(is_core.view(np.uint8), _square(2 * width + 3)).view(bool)
    is_mark = (raised - lift > faintest / 2) | (cells - bare - lift > faintest)
    full = np.where(is_mark, cells, bare + lift)
    return Survey(
        np.where(could_be_animal, bare + lift, full), full, faintest, _seeds(thick * is_core, body_length, faintest)
    )


def _seeds(thick: Cells, body_length: float, faintest: float) -> list[tuple[complex, float]]:
    reach = int(0.5 * body_length) | 1
    peaks = (thick >= cv2.dilate(thick, _square(reach))) & (thick > faintest)
    rows, columns = np.nonzero(peaks)
    _, one_each = np.unique(rows // reach * thick.shape[1] + columns // reach, return_index=True)
    rows, columns = rows[one_each], columns[one_each]
    order = np.argsort(-thick[rows, columns], kind="stable")
    return [(complex(x, y), float(thick[y, x])) for x, y in zip(columns[order], rows[order], strict=True)]


def within(shape: tuple[int, ...], center: complex, half_width: float, half_height: float, is_round: bool) -> Cells:
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    across = (((columns - center.real) / half_width) ** 2).astype(np.float32)
    down = (((rows - center.imag) / half_height) ** 2).astype(np.float32)
    inside: Cells = across + down <= 1 if is_round else (across <= 1) & (down <= 1)
    return inside


def background_behind(cells: Cells, found: Survey, larvae: Cells) -> Cells:
    """The frame, with the bare background in place of each shape that is followed, and of all that it touches."""
    covered = np.zeros((cells.shape[0] + 2, cells.shape[1] + 2), np.uint8)
    raised, flags = cells - found.bare, 8 | cv2.FLOODFILL_MASK_ONLY | cv2.FLOODFILL_FIXED_RANGE
    for body in larvae["body"]:
        for point in body["midline"][1:-1]:
            column, row = np.clip([round(point.real), round(point.imag)], 0, np.array(cells.shape[::-1]) - 1).tolist()
            above = float(raised[row, column] - EDGE * body["contrast"])
            if above > 0:
                cv2.floodFill(raised, covered, (column, row), 0, above, math.inf, flags)
    return np.where(cv2.dilate(covered[1:-1, 1:-1], _square(7)), found.bare, found.full)
