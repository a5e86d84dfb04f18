"""Between irradiance and what is sent to a light."""

from bisect import bisect_right

import numpy as np

from closedloop_devices.lights import LightSettings

ROUNDING = 1e-9


def limit_w_m2(light: LightSettings) -> float:
    assert light.calibration
    return min(light.calibration[-1][1], light.max_w_m2 or np.inf)


class Levels:
    """The irradiances that a light can give, within its limit and its calibration."""

    def __init__(self, light: LightSettings, steps: int) -> None:
        assert light.calibration
        drives, measured = np.array(light.calibration).T
        codes = np.arange(int(drives[-1] * steps + ROUNDING) + 1)
        w_m2 = np.interp(codes / steps, drives, measured)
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
