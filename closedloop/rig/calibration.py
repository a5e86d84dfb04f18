"""Between irradiance and what is sent to a light."""

import functools
from bisect import bisect_right

import numpy as np

from closedloop.records import Floats
from closedloop_devices.lights.light import Calibration, LightSettings, OutputSettings, irradiances

ROUNDING = 1e-9


def _calibration(light: OutputSettings) -> Calibration:
    """A TTL line has the levels 0 and 1."""
    return (light.calibration if isinstance(light, LightSettings) else None) or ((0, 0), (1, 1))


def limit_w_m2(light: OutputSettings) -> float:
    return min(_calibration(light)[-1][1], (light.max_w_m2 if isinstance(light, LightSettings) else None) or np.inf)


class Levels:
    """The irradiances that a light can give, within its limit and its calibration."""

    def __init__(self, light: OutputSettings, steps: int) -> None:
        codes = np.arange(int(_calibration(light)[-1][0] * steps + ROUNDING) + 1)
        w_m2 = np.take(irradiances(_calibration(light), steps), codes)
        # Of codes that give one level, such as those under an LED's threshold, take the lowest.
        usable = np.r_[True, np.diff(w_m2) > 0] & (w_m2 <= limit_w_m2(light) + ROUNDING)
        self.steps = steps
        self.w_m2: list[float] = w_m2.tolist()
        """By code."""
        self._codes: list[int] = codes[usable].tolist()
        self._boundaries: list[float] = ((w_m2[usable][:-1] + w_m2[usable][1:]) / 2).tolist()

    def code_for(self, w_m2: float) -> int:
        """The code of the nearest level."""
        return self._codes[bisect_right(self._boundaries, w_m2)]

    def nearest(self, w_m2: Floats) -> Floats:
        given: Floats = np.take(self.w_m2, np.take(self._codes, np.searchsorted(self._boundaries, w_m2, "right")))
        return given


levels_of = functools.lru_cache(maxsize=64)(Levels)
"""The same, shared between lights that are alike."""
