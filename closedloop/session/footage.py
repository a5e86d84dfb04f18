"""Any frame of a session's video, or of the recording that it was tracked from."""

import cv2
import numpy as np
import pandas as pd

from closedloop.files.tables import read_table
from closedloop.session.session import Session
from closedloop.session.video import INDEX, tiles_across
from closedloop_devices.cameras import Image


class Footage:
    def __init__(self, session: Session) -> None:
        self._size_px, self._index = session.info.get("image_px"), None
        path = next(session.path.glob("video.[am][vk][iv]"), None)
        if path:
            table = read_table(session.path / "video.csv", INDEX)
            self._index = pd.DataFrame({name: table.numbers(name, True) for name in INDEX}).dropna(subset=INDEX[-1])
        source = path or session.info["rig"]["camera"].get("path")
        self._capture = cv2.VideoCapture(str(source), cv2.CAP_FFMPEG) if source else cv2.VideoCapture()
        self._is_cropped = bool(path) and session.info["rig"]["video"]["record"] == "crops"
        self._across = tiles_across(session.info["rig"]["tracking"]["animals"] * len(session.info["arenas"]))

    def picture(self, frame: int) -> Image | None:
        """In grey, with crops put back where they were cut from. None if that frame was not filmed."""
        rows = None if self._index is None else self._rows_of(self._index, frame)
        if rows is not None and not len(rows):
            return None
        number = frame if rows is None else int(rows["video_frame"].iloc[0])
        if self._capture.get(cv2.CAP_PROP_POS_FRAMES) != number:
            self._capture.set(cv2.CAP_PROP_POS_FRAMES, number)
        is_read, image = self._capture.read()
        if not is_read:
            return None
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        return self._put_back(image, rows.dropna(subset="animal")) if self._is_cropped and rows is not None else image

    @staticmethod
    def _rows_of(index: pd.DataFrame, frame: int) -> pd.DataFrame:
        return index.iloc[slice(*np.searchsorted(index["frame"].to_numpy(), [frame, frame + 1]))]

    def _put_back(self, tiles: Image, rows: pd.DataFrame) -> Image | None:
        if not self._size_px:
            return None
        image, side = np.zeros(self._size_px[::-1], np.uint8), tiles.shape[1] // self._across
        for left, top, x, y in rows[["left_px", "top_px", "tile_left_px", "tile_top_px"]].to_numpy(int):
            image[top : top + side, left : left + side] = tiles[y : y + side, x : x + side]
        return image
