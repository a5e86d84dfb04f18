"""Any camera that Micro-Manager drives, through pymmcore-plus."""

import contextlib
import math
import os
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from closedloop_devices.cameras.camera import CameraSettings, Frame, Image
from closedloop_devices.clock import Clock
from closedloop_devices.clock_map import ClockMap
from closedloop_devices.settings import DeviceError

POLL_S = 0.0001
"""The core cannot wake us, so we look this often."""
STALLED_S = 5.0


class MicroManager(CameraSettings):
    """The camera of a Micro-Manager configuration. What is left out here stays as that file sets it."""

    driver: Literal["micro-manager"] = "micro-manager"
    config: Path
    """Its .cfg file."""
    adapters: Path | None = None
    """Micro-Manager's folder, if pymmcore-plus does not find it."""
    exposure_ms: PositiveFloat | None = None
    gain: float | None = None
    binning: PositiveInt | None = None
    region_px: tuple[NonNegativeInt, NonNegativeInt, PositiveInt, PositiveInt] | None = None
    """Left, top, width and height, after binning."""
    properties: dict[str, str | int | float] = {}
    """Any others of the camera, such as its frame rate, by Micro-Manager's names."""
    buffer_mb: PositiveInt = 250

    def open(self) -> "MicroManagerCamera":
        if not self.config.is_file():
            raise DeviceError(f"The Micro-Manager configuration {self.config} does not exist. Check its path.")
        with _as_device_error(self.config):
            return MicroManagerCamera(self)


@contextlib.contextmanager
def _as_device_error(config: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError, IndexError) as error:  # pymmcore's own types
        raise DeviceError(f"The camera of {config} failed: {error}") from error


def _new_core(settings: MicroManager) -> Any:
    os.environ.update(PYMM_LOG_FILE="0", PYMM_SIGNALS_BACKEND="psygnal")  # no disk writes and no Qt in the loop
    if b"#py " in settings.config.read_bytes():  # it has devices written in Python
        from pymmcore_plus.experimental.unicore import UniMMCore

        return UniMMCore()
    from pymmcore_plus import CMMCorePlus

    return CMMCorePlus(str(settings.adapters) if settings.adapters else None)


class MicroManagerCamera:
    duration_s = math.inf

    def __init__(self, settings: MicroManager) -> None:
        self._config, self._core = settings.config, _new_core(settings)
        core = self._core
        core.loadSystemConfiguration(str(settings.config))
        if not (camera := core.getCameraDevice()):
            raise DeviceError(f"{settings.config} names no camera. Choose one in Micro-Manager's hardware wizard.")
        core.setAutoShutter(False)
        for name, value in ({"Binning": settings.binning, "Gain": settings.gain} | settings.properties).items():
            if value is not None:
                core.setProperty(camera, name, int(value) if isinstance(value, float) and value.is_integer() else value)
        if settings.exposure_ms:
            core.setExposure(settings.exposure_ms)
        if settings.region_px:
            core.setROI(*settings.region_px)
        core.setCircularBufferMemoryFootprint(settings.buffer_mb)
        self._exposure_s = core.getExposure() / 1000
        self.period_s = self._measure_period_s()

    def _measure_period_s(self) -> float:
        """No property gives the frame rate of every camera."""
        start_s, seen = time.perf_counter(), []
        with contextlib.closing(self._newest()) as frames:
            for number, _, _, arrived_s in frames:
                seen.append((number, arrived_s))
                if len(seen) > 2 and arrived_s - start_s > 0.3:
                    break
        return (seen[-1][1] - seen[0][1]) / (seen[-1][0] - seen[0][0])

    def snapshot(self) -> Image:
        with _as_device_error(self._config):
            image: Image = self._core.snap()
        return image

    def frames(self, clock: Clock, start_s: float) -> Generator[Frame, None, None]:
        clock.sleep_until(start_s)
        stamps = ClockMap("later")
        with _as_device_error(self._config), contextlib.closing(self._newest()) as frames:
            for number, image, stamp_s, arrived_s in frames:
                if stamp_s is not None:
                    stamps.add(stamp_s, arrived_s)
                    arrived_s = min(stamps.ours(stamp_s), arrived_s)
                yield Frame(number, image, max(arrived_s - self._exposure_s / 2, start_s), arrived_s)

    def _newest(self) -> Generator[tuple[int, Image, float | None, float], None, None]:
        """An overflow empties the core's buffer and sets no flag: only the gap in ImageNumber shows it."""
        core, number, waited_s = self._core, -1, time.perf_counter()
        core.startContinuousSequenceAcquisition(0)
        try:
            while True:
                if not (waiting := core.getRemainingImageCount()):
                    if not core.isSequenceRunning() or time.perf_counter() - waited_s > STALLED_S + self._exposure_s:
                        raise DeviceError(f"The camera of {self._config} stopped giving frames. Check its cable.")
                    time.sleep(POLL_S)
                    continue
                waited_s, metadata = time.perf_counter(), None
                with contextlib.suppress(IndexError):  # it overflowed just now
                    for _ in range(waiting):
                        image, metadata = core.popNextImageAndMD()
                if metadata is not None:
                    number = max(int(metadata.get("ImageNumber", number + waiting)), number + 1)
                    stamp_ms = metadata.get("ElapsedTime-ms", None)
                    yield number, image, None if stamp_ms is None else float(stamp_ms) / 1000, waited_s
                    waited_s = time.perf_counter()
        finally:
            with contextlib.suppress(RuntimeError):  # it has gone
                core.stopSequenceAcquisition()

    def close(self) -> None:
        with contextlib.suppress(RuntimeError):
            self._core.stopSequenceAcquisition()
            self._core.unloadAllDevices()
