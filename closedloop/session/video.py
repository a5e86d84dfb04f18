"""Write a video."""

import math
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from closedloop_devices.cameras import Image

INDEX = ["video_frame", "frame", "animal", "left_px", "top_px", "tile_left_px", "tile_top_px"]
"""The columns of `video.csv`."""


def tiles_across(tiles: int) -> int:
    """How many crops lie in each row of a picture."""
    return math.ceil(math.sqrt(tiles))


class VideoFile:
    """Motion JPEG in an .avi file, or FFV1 in an .mkv one. Each frame stands alone, so either plays after a crash."""

    def __init__(self, stem: Path, fps: float, lossless: bool = False) -> None:
        self._stem, self._fps, self._lossless = stem, fps, lossless
        self._writer: cv2.VideoWriter | None = None
        self.path: Path | None = None

    def write(self, image: Image) -> None:
        rows, columns = image.shape[:2]
        if rows % 2 or columns % 2:  # OpenCV would cut off an odd row or column
            image = cv2.copyMakeBorder(image, 0, rows % 2, 0, columns % 2, cv2.BORDER_REPLICATE)
        self._writer = self._writer or self._open(image)
        self._writer.write(image)

    def _open(self, image: Image) -> cv2.VideoWriter:
        is_deep, is_colour = image.dtype == np.uint16, np.atleast_3d(image).shape[2] > 1
        suffix, codec = (".mkv", "FFV1") if self._lossless or is_deep else (".avi", "MJPG")
        self.path = self._stem.with_name(self._stem.name + suffix)
        depth = cv2.CV_16U if is_deep else cv2.CV_8U
        settings = [cv2.VIDEOWRITER_PROP_DEPTH, depth, cv2.VIDEOWRITER_PROP_IS_COLOR, int(is_colour)]
        fourcc = cv2.VideoWriter.fourcc(*codec)
        writer = cv2.VideoWriter(str(self.path), cv2.CAP_FFMPEG, fourcc, self._fps, image.shape[1::-1], settings)
        if not writer.isOpened():
            raise OSError(f"{self.path} cannot be opened for frames of {image.shape}, {image.dtype}")
        return writer

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._writer:
            self._writer.release()
