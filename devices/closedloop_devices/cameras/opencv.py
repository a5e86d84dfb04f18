"""A USB camera, through OpenCV."""

import math
from collections.abc import Iterator
from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from closedloop_devices.cameras.camera import CameraSettings, Frame, Image
from closedloop_devices.clock import Clock
from closedloop_devices.clock_map import ClockMap
from closedloop_devices.settings import DeviceError

QUEUED = 4
"""The frames that V4L2 holds by default. Not every backend lets that be lowered."""


class OpenCv(CameraSettings):
    """A USB camera. What is left out here stays as the camera has it."""

    driver: Literal["opencv"] = "opencv"
    index: NonNegativeInt = 0
    """As `closedloop doctor` lists it."""
    size_px: tuple[PositiveInt, PositiveInt] | None = None
    fps: PositiveFloat | None = None
    codec: Literal["MJPG", "YUYV", "GREY"] | None = None
    """Many cameras reach their full rate only with MJPG."""
    properties: dict[Literal["auto_exposure", "exposure", "gain", "brightness", "autofocus", "focus"], float] = {}
    """OpenCV's own, whose units differ between systems."""

    def open(self) -> "UsbCamera":
        return UsbCamera(self)


class UsbCamera:
    duration_s = math.inf

    def __init__(self, settings: OpenCv) -> None:
        import cv2  # slow to import, and describing a rig does not need it

        self._index, self._capture, self._position = (
            settings.index,
            cv2.VideoCapture(settings.index),
            cv2.CAP_PROP_POS_MSEC,
        )
        if not self._capture.isOpened():
            raise DeviceError(
                f"Camera {settings.index} cannot be opened. Is it in use? `closedloop doctor` lists them."
            )
        width, height = settings.size_px or (None, None)
        codec = settings.codec and cv2.VideoWriter.fourcc(*settings.codec)
        wanted = {"fourcc": codec, "frame_width": width, "frame_height": height, "fps": settings.fps}
        for name, value in [*wanted.items(), *settings.properties.items()]:
            if value is not None and not self._capture.set(getattr(cv2, f"CAP_PROP_{name.upper()}"), value):
                raise DeviceError(f"Camera {settings.index} does not take {name} = {value:g}. Remove it from the rig.")
        self.period_s = 1 / (max(self._capture.get(cv2.CAP_PROP_FPS), 0.0) or settings.fps or 30.0)
        if settings.size_px and (given := self.snapshot().shape[1::-1]) != settings.size_px:  # the scale would be wrong
            raise DeviceError(f"Camera {settings.index} gives frames of {given}, and not {settings.size_px}.")

    def snapshot(self) -> Image:
        for _ in range(QUEUED + 1):
            self._grab()
        return self._image()

    def frames(self, clock: Clock, start_s: float) -> Iterator[Frame]:
        """The driver does not number its frames, so gaps in time count those that were missed."""
        clock.sleep_until(start_s)
        stamps, number, last_stamp_s, last_s, period_s = ClockMap("later"), -1, 0.0, -math.inf, self.period_s
        while True:
            is_behind = clock.now() - last_s > 1.5 * period_s
            for _ in range(QUEUED + 1):  # a frame that comes at once has been waiting
                asked_s = clock.now()
                self._grab()
                ready_s = clock.now()
                if not is_behind or ready_s - asked_s > period_s / 10:
                    break
            stamp_s, taken_s = self._capture.get(self._position) / 1000, ready_s
            if stamp_s > last_stamp_s:
                stamps.add(stamp_s, ready_s)
                last_stamp_s, taken_s = stamp_s, min(stamps.ours(stamp_s), ready_s)
            gap_s, last_s = taken_s - last_s, taken_s
            number += max(round(gap_s / period_s), 1) if is_behind and number >= 0 else 1
            if not is_behind:
                period_s += (gap_s - period_s) / 8  # in dim light a camera runs slower than it says
            yield Frame(number, self._image(), max(taken_s - period_s / 2, start_s), ready_s)

    def _grab(self) -> None:
        if not self._capture.grab():
            raise DeviceError(f"Camera {self._index} stopped giving frames. Check its cable.")

    def _image(self) -> Image:
        decoded, image = self._capture.retrieve()
        if not decoded:
            raise DeviceError(f"Camera {self._index} gave a frame that cannot be decoded. Check its cable.")
        return image

    def close(self) -> None:
        self._capture.release()


def find_cameras() -> dict[int, str]:
    """A description of each, by its index. This opens none of them."""
    from cv2_enumerate_cameras import enumerate_cameras

    return {camera.index: f"{camera.index} ({camera.name})" for camera in enumerate_cameras()}
