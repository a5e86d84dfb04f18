"""The session's video. The loop copies pictures into shared memory after it has set the light, and never waits."""

import csv
import math
import threading
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from closedloop.loop.shared import Shared
from closedloop.records import NOBODY, Rows
from closedloop.rig import Rig
from closedloop.session.video import INDEX, VideoFile, tiles_across
from closedloop_devices.cameras import Frame, Image

CROP_LENGTHS = 2
POLL_S = 0.01


def _corner(tile: int, tiles: int, side: int) -> tuple[int, int]:
    row, column = divmod(tile, tiles_across(tiles))
    return column * side, row * side


class Reel:
    """The loop's end. Crops are laid side by side in one picture, in order of identity."""

    def __init__(self, rig: Rig, image: Image, shared: Shared) -> None:
        self._rig, self._names, self._is_whole = rig, rig.arena_names, rig.video.record == "frames"
        rows, columns, colours = np.atleast_3d(image).shape
        self._side = min(16 * math.ceil(CROP_LENGTHS * rig.tracking.body_length_mm / rig.mm_per_px / 16), rows, columns)
        self._tiles = tiles = 1 if self._is_whole else rig.tracking.animals * len(self._names)
        if not self._is_whole:
            across = tiles_across(tiles)
            rows, columns = math.ceil(tiles / across) * self._side, across * self._side
        shared.loop["film_format"] = rows, columns, colours, image.itemsize, tiles
        self.ring = shared.film()

    def keep(self, frame: Frame, tracks: Rows) -> None:
        slot, image = self.ring.vacant(), np.atleast_3d(frame.image)
        if slot is None:
            return
        slot["frame"], slot["tiles"] = frame.number, (NOBODY, 0, 0)
        if self._is_whole:
            slot["image"][:] = image
        else:
            self._cut(image, tracks, slot["image"], slot["tiles"])
        self.ring.commit()

    def _cut(self, image: Image, tracks: Rows, picture: Image, tiles: Rows) -> None:
        picture[:], side = 0, self._side
        places = tracks[["arena", "animal", "centroid_x_mm", "centroid_y_mm"]].tolist()
        for tile, (arena, animal, x_mm, y_mm) in enumerate(places):
            if not math.isnan(x_mm):
                column, row = self._rig.to_px(self._names[arena], x_mm, y_mm, image.shape)
                left = min(max(round(column - side / 2), 0), image.shape[1] - side)
                top = min(max(round(row - side / 2), 0), image.shape[0] - side)
                x, y = _corner(tile, self._tiles, side)
                picture[y : y + side, x : x + side] = image[top : top + side, left : left + side]
                tiles[tile] = animal, left, top


def encode(
    folder: Path, shared: Shared, lossless: bool, has_ended: threading.Event, fail: Callable[[str], None]
) -> None:
    """The supervisor's end. `video.csv` ties each picture to its row of `frames.csv`."""
    ring, (_, columns, _, _, tiles) = shared.film(), shared.loop["film_format"]
    side = columns // tiles_across(tiles)
    try:
        with (
            VideoFile(folder / "video", 1 / shared.loop["period_s"], lossless) as video,
            (folder / "video.csv").open("w", encoding="utf-8", newline="", buffering=1) as file,
        ):
            table = csv.writer(file, lineterminator="\n")
            table.writerow(INDEX)
            while not (has_ended.is_set() and ring.oldest is None):
                if (slot := ring.oldest) is None:
                    has_ended.wait(POLL_S)
                    continue
                video.write(slot["image"])
                cut = [(*tile, *_corner(index, tiles, side)) for index, tile in enumerate(slot["tiles"].tolist())]
                rows = [row for row in cut if row[0] != NOBODY] or [("", 0, 0, 0, 0)]
                table.writerows((ring.read, slot["frame"], *row) for row in rows)
                ring.read += 1
    except (OSError, cv2.error) as error:
        fail(f"The video could not be written: {error}")
