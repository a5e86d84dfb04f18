"""A recording in place of a camera."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from closedloop_devices.cameras.camera import CameraSettings, Frame, Image
from closedloop_devices.cameras.playback import play
from closedloop_devices.cameras.recordings import open_recording
from closedloop_devices.clock import Clock
from closedloop_devices.settings import DeviceError


class Video(CameraSettings):
    """A recording, played in place of a camera."""

    can_wait: ClassVar[bool] = True

    driver: Literal["video"] = "video"
    path: Path
    """A video, a TIFF stack, or a folder of numbered pictures."""
    fps: float | None = Field(None, gt=0, le=10_000)
    """The rate at which it is played. Without it, each frame keeps the time that the file gives it."""
    preload: bool = False
    """Decode it all into memory first, for rates that the decoder cannot reach."""

    def open(self) -> "VideoCamera":
        return VideoCamera(self)


class VideoCamera:
    def __init__(self, settings: Video) -> None:
        self._recording = recording = open_recording(settings.path, settings.preload)
        self._fps = settings.fps
        fps = settings.fps or recording.fps
        if not fps:
            raise DeviceError(f"{settings.path} does not give its frame rate. Set fps, or --fps on the command line.")
        self.period_s = 1 / fps
        self.duration_s = recording.count / fps or math.inf
        self._image: Image = np.empty(0)

    def snapshot(self) -> Image:
        return self._recording.first

    def frames(self, clock: Clock, start_s: float) -> Iterator[Frame]:
        times_s = (
            number / self._fps if self._fps else time_s for number, time_s in enumerate(self._recording.advance())
        )
        for number, due_s in play(times_s, self.period_s, clock, start_s, self._decode):
            yield Frame(number, self._image, due_s, due_s)

    def _decode(self) -> None:
        self._image = self._recording.image()

    def close(self) -> None:
        self._recording.close()
