"""Read recordings, frame by frame."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from closedloop_devices.cameras.camera import Image
from closedloop_devices.cameras.pictures import Folder, Stack
from closedloop_devices.settings import DeviceError

GREY_FORMATS = (b"Y800", b"Y1\x00\x10")
"""FFmpeg's tags for 8 and 16 bits."""


class Recording(Protocol):
    first: Image
    count: int
    """The number of frames that it claims, or 0."""
    fps: float
    """Its own rate, or 0."""

    def advance(self) -> Iterator[float]:
        """Step to each frame in turn, and give its time from the first."""

    def image(self) -> Image:
        """The frame last stepped to."""

    def close(self) -> None: ...


def open_recording(path: Path, preload: bool) -> Recording:
    if not path.exists():
        raise DeviceError(f"The video {path} does not exist. Check its path.")
    kind = Folder if path.is_dir() else Stack if path.suffix.lower() in (".tif", ".tiff") else Movie
    recording: Recording = kind(path)
    return Preloaded(recording) if preload else recording


class Movie:
    """Whatever FFmpeg decodes. Grey stays grey, at its own depth."""

    def __init__(self, path: Path) -> None:
        import cv2  # slow to import, and describing a rig does not need it

        self._cv2, self._path = cv2, path
        self._capture = capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG)
        if int(capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)).to_bytes(8, "little", signed=True)[:4] in GREY_FORMATS:
            capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)
        if not capture.grab():
            raise DeviceError(f"The video {path} cannot be read at frame 0. It is damaged, or it is no video.")
        self.count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)
        self.fps = max(capture.get(cv2.CAP_PROP_FPS), 0.0)
        self._number = 0
        self.first = self.image()

    def advance(self) -> Iterator[float]:
        capture, position = self._capture, self._cv2.CAP_PROP_POS_MSEC
        first_ms, time_s = capture.get(position), 0.0
        period_s = 1 / self.fps if self.fps else 0.0
        yield time_s
        while capture.grab():
            self._number += 1
            stamp_s = (capture.get(position) - first_ms) / 1000
            time_s = stamp_s if stamp_s > time_s else time_s + period_s  # a frame without a stamp reads as 0
            yield time_s
        # Some containers only estimate their count, from their duration, so both must fall short.
        if self._number + 1 < self.count and time_s <= (self.count - 3) * period_s:
            raise self._unreadable(self._number + 1)

    def image(self) -> Image:
        decoded, image = self._capture.retrieve()
        if not decoded:
            raise self._unreadable(self._number)
        return image

    def _unreadable(self, number: int) -> DeviceError:
        return DeviceError(f"The video {self._path} is cut short or damaged at frame {number} of {self.count}.")

    def close(self) -> None:
        self._capture.release()


class Preloaded:
    def __init__(self, recording: Recording) -> None:
        self._frames = [(time_s, _grey(recording.image())) for time_s in recording.advance()]
        recording.close()
        self.first = self._image = _grey(recording.first)
        self.count, self.fps = len(self._frames), recording.fps

    def advance(self) -> Iterator[float]:
        for time_s, image in self._frames:
            self._image = image
            yield time_s

    def image(self) -> Image:
        return self._image

    def close(self) -> None:
        self._frames.clear()


def _grey(image: Image) -> Image:
    import cv2

    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
