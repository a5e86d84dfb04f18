"""The simulated larva as a camera for pymmcore-plus. A file named by FAULT makes it stall or vanish."""

import os
import time
from pathlib import Path

import numpy as np
from pymmcore_plus.experimental.unicore import CameraDevice

from tests.rigs import simulated_frames

FPS, SIDE = 30, 400


class LarvaCamera(CameraDevice):
    def get_exposure(self):
        return 10.0

    def set_exposure(self, exposure):
        raise NotImplementedError

    def shape(self):
        return SIDE, SIDE

    def dtype(self):
        return np.uint8

    def start_sequence(self, n, get_buffer):
        fault, start_s = Path(os.environ.get("FAULT", "no fault")), None
        for number, (frame, _) in enumerate(simulated_frames(n or 10**9, FPS, width_px=SIDE, height_px=SIDE)):
            start_s = start_s or time.perf_counter()
            time.sleep(max(start_s + number / FPS - time.perf_counter(), 0))
            while fault.exists() and fault.read_text() != "vanishes":
                time.sleep(0.05)
            if fault.exists():
                raise OSError("the camera is gone")
            get_buffer(self.shape(), self.dtype())[:] = frame
            yield {}
