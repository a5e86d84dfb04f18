"""What is known of one animal's threshold, from its responses so far: QUEST (Watson and Pelli 1983).

The chance of a response is floor + (top − floor) × (1 − 2^−((level / threshold)^slope)), a Weibull curve that is half
way up at the threshold. Larvae turn unprompted and often ignore the brightest light, so the floor, the top and the
slope are estimated with it.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from closedloop.records import Floats

LEVELS, THRESHOLDS = 21, 40
BEYOND = 0.4
"""Decades past each end of the levels in which the threshold may lie, so that the ends do not pin it."""
_EVERY = np.array(np.meshgrid([1.0, 1.8, 3.2, 5.6], np.linspace(0.02, 0.58, 9), np.linspace(0.35, 0.99, 9))).reshape(
    3, -1
)
SLOPE, FLOOR, TOP = _EVERY[:, _EVERY[2] - _EVERY[1] > 0.2]


class Estimate(NamedTuple):
    threshold_w_m2: float
    low_w_m2: float
    high_w_m2: float
    """The 95% interval."""
    sd_log10: float
    floor: float
    top: float


def _chances(log_thresholds: Floats, w_m2: ArrayLike) -> Any:
    """By threshold, level, and shape of the curve."""
    ratios = np.asarray(w_m2)[None, :, None] / 10 ** log_thresholds[:, None, None]
    return (FLOOR + (TOP - FLOOR) * (1 - 2 ** -(ratios**SLOPE))).astype(np.float32)


@lru_cache(maxsize=8)
def _grid(low_w_m2: float, high_w_m2: float) -> tuple[Floats, Floats, Any]:
    levels = np.r_[0.0, np.geomspace(low_w_m2, high_w_m2, LEVELS)]
    log_thresholds = np.linspace(np.log10(low_w_m2) - BEYOND, np.log10(high_w_m2) + BEYOND, THRESHOLDS)
    return levels, log_thresholds, _chances(log_thresholds, levels)


class Posterior:
    def __init__(self, low_w_m2: float, high_w_m2: float) -> None:
        self.levels, self._log_thresholds, self._chances = _grid(low_w_m2, high_w_m2)
        self._belief = np.full((THRESHOLDS, len(SLOPE)), 1 / THRESHOLDS / len(SLOPE), np.float32)
        self.trials = 0

    def update(self, w_m2: float, responded: bool) -> None:
        self.trials += 1
        known = np.flatnonzero(self.levels == w_m2)
        chances = self._chances[:, known[0]] if len(known) else _chances(self._log_thresholds, [w_m2])[:, 0]
        self._belief *= chances if responded else 1 - chances
        self._belief /= self._belief.sum()
        np.maximum(self._belief, 1e-25, out=self._belief)  # numbers near underflow are many times slower

    def best_level(self) -> float:
        """The one expected to tell most about the threshold. 0 is a catch trial, which tells of the floor."""
        yes = np.matmul(self._chances, self._belief[:, :, None])[..., 0]
        joint = np.maximum([yes, self._belief.sum(axis=1, keepdims=True) - yes], 1e-20)
        return float(self.levels[(joint * np.log(joint / joint.sum(axis=1, keepdims=True))).sum(axis=(0, 1)).argmax()])

    def sd_log10(self) -> float:
        shares, step = self._belief.sum(axis=1), self._log_thresholds[1] - self._log_thresholds[0]
        return float(np.sqrt(shares @ (self._log_thresholds - shares @ self._log_thresholds) ** 2 + step**2 / 12))

    def estimate(self) -> Estimate:
        shares, shapes, logs = self._belief.sum(axis=1), self._belief.sum(axis=0), self._log_thresholds
        edges = np.r_[logs, 2 * logs[-1] - logs[-2]] - (logs[1] - logs[0]) / 2
        low, high = 10 ** np.interp([0.025, 0.975], np.r_[0, shares.cumsum()], edges)
        rates = float(shapes @ FLOOR), float(shapes @ TOP)
        return Estimate(float(10 ** (shares @ logs)), float(low), float(high), self.sd_log10(), *rates)

    def curve(self) -> Floats:
        """The chance of a response at each of its `levels`."""
        return np.asarray(np.einsum("tls,ts->l", self._chances, self._belief), float)
