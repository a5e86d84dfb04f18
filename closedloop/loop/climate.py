"""The plate, which the supervisor sets before a run, logs during it, and returns to neutral after it."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from closedloop.loop.shared import Shared
from closedloop.records import Floats
from closedloop_devices.plates import PlateSettings
from closedloop_devices.settings import DANGER, DeviceError

READ_S = 1.0


class Climate:
    def __init__(self, settings: PlateSettings, ends_c: tuple[float, float], shown_c: Floats | None = None) -> None:
        """Each reading is put in `shown_c`."""
        self._settings, self._ends_c, self._shown_c = settings, ends_c, np.zeros(2) if shown_c is None else shown_c
        self._plate = settings.open()

    def settle(self, stopping: threading.Event) -> None:
        """Return once both ends have stayed at their set points for a while, or the run is called off."""
        settings = self._settings
        self._plate.hold(*self._ends_c)
        began_s = off_s = time.perf_counter()
        while True:
            now_c = self._read_c()
            if (
                max(abs(now - wanted) for now, wanted in zip(now_c, self._ends_c, strict=True))
                > settings.steady_within_c
            ):
                off_s = time.perf_counter()
            elif time.perf_counter() - off_s >= settings.steady_for_s:
                return
            if off_s - began_s > settings.longest_wait_s:
                raise DeviceError(
                    f"The plate is at {now_c[0]:g} and {now_c[1]:g} °C after {settings.longest_wait_s:g} s, and should "
                    f"be at {self._ends_c[0]:g} and {self._ends_c[1]:g} °C. Check its power and its cooling."
                )
            if stopping.wait(min(READ_S, settings.longest_wait_s / 10)):
                return

    def log(self, folder: Path, shared: Shared, has_ended: threading.Event, fail: Callable[[str], None]) -> None:
        loop = shared.loop
        try:
            with (folder / "temperature.csv").open("w", encoding="utf-8", newline="", buffering=1) as table:
                table.write("t_s,left_c,right_c\n")
                while not has_ended.wait(READ_S):
                    left_c, right_c = self._read_c()
                    if loop["started_unix_s"]:
                        table.write(f"{time.perf_counter() - loop['origin_s']:.3f},{left_c:g},{right_c:g}\n")
        except (DeviceError, OSError) as error:
            fail(str(error))

    def _read_c(self) -> tuple[float, float]:
        self._shown_c[:] = ends_c = self._plate.read_c()
        return ends_c

    def close(self) -> None:
        try:
            self._plate.hold(self._settings.neutral_c, self._settings.neutral_c)
        except DeviceError as error:
            raise DeviceError(f"The plate was not returned to neutral, and {DANGER}. {error}") from error
        finally:
            self._plate.close()
