"""What the camera and the tracker see, for a window. The loop copies a picture only when one has been asked for."""

import math
import time
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from closedloop.loop.shared import VIEW_BYTES, Shared
from closedloop.records import Quality, Rows
from closedloop_devices.cameras import Image

if TYPE_CHECKING:
    from closedloop.tracking import Tracker

AFRESH_S = 1.5


class Glimpse(NamedTuple):
    image: Image
    bodies: Rows
    step_px: int = 1
    """Between the pixels that were kept, of a very large frame."""


class View:
    """The two ends take turns, so neither waits and no picture is torn."""

    def __init__(self, shared: Shared) -> None:
        self._view, self._turns = shared.view, np.frombuffer(shared.view.data, np.int64, 2).data

    @property
    def is_wanted(self) -> bool:
        return self._turns[0] != self._turns[1]

    def give(self, image: Image, bodies: Rows) -> None:
        view, step = self._view, math.ceil((image.nbytes / (0.9 * VIEW_BYTES)) ** 0.5)
        kept = np.atleast_3d(image)[::step, ::step]
        view["format"], view["count"] = (*kept.shape, kept.itemsize, step), len(bodies)
        view["bodies"][: len(bodies)] = bodies
        self._pixels()[:] = kept
        view["given"] = view["asked"]

    def take(self) -> Glimpse | None:
        """The picture that was last asked for, if it has come. This asks for the next."""
        view, glimpse = self._view, None
        if self.is_wanted:
            return None
        if view["given"]:
            image, bodies = self._pixels().copy(), view["bodies"][: view["count"]].copy()
            glimpse = Glimpse(image[..., 0] if image.shape[2] == 1 else image, bodies, int(view["format"][4]))
        view["asked"] += 1
        return glimpse

    def _pixels(self) -> Image:
        rows, columns, colours, depth, _ = self._view["format"].tolist()
        return np.ndarray((rows, columns, colours), f"u{depth}", self._view["pixels"])


class Lookout:
    """Tracking outside a run, while dishes come and go. As long as larvae are missing, it keeps starting afresh."""

    def __init__(self, tracker: "Tracker", animals: int) -> None:
        self._tracker, self._animals = tracker, animals
        self._began_s = self._whole_s = time.perf_counter()

    def look(self, image: Image) -> Rows:
        now_s = time.perf_counter()
        if now_s - self._whole_s > AFRESH_S:
            self._tracker.reset()
            self._began_s = self._whole_s = now_s
        if (self._tracker.look(image, now_s - self._began_s)["quality"] != Quality.LOST).sum() >= self._animals:
            self._whole_s = now_s
        return self._tracker.bodies()
