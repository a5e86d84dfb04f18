"""A device's clock, mapped onto ours."""

import math
from collections import deque
from typing import Literal

BUCKET_S, BUCKETS = 0.25, 80
MOST_DRIFT = 0.01
"""An Uno's ceramic resonator is within 0.5%."""


class ClockMap:
    """Learns from pairs of readings whose delay has one sign. The quickest pairs of the last 20 s give the line."""

    def __init__(self, ours_is: Literal["later", "earlier"]) -> None:
        self._sign = 1 if ours_is == "later" else -1
        self._quickest: deque[tuple[float, float]] = deque(maxlen=BUCKETS)
        """In each bucket, the device's time and the signed lead of ours."""
        self._drift, self._lead_s = 0.0, math.inf

    def add(self, device_s: float, ours_s: float) -> None:
        quickest, lead_s = self._quickest, self._sign * (ours_s - device_s)
        if not quickest or device_s // BUCKET_S != quickest[-1][0] // BUCKET_S:
            quickest.append((device_s, lead_s))
            self._fit()
        elif lead_s - self._drift * device_s < quickest[-1][1] - self._drift * quickest[-1][0]:
            quickest[-1] = device_s, lead_s
        self._lead_s = min(self._lead_s, lead_s - self._drift * device_s)

    def _fit(self) -> None:
        pairs, drift = list(self._quickest), self._drift
        if third := (len(pairs) - 1) // 3:
            early, late = (
                min(part, key=lambda pair: pair[1] - drift * pair[0])
                for part in (pairs[:third], pairs[-third - 1 : -1])
            )
            self._drift = min(max((late[1] - early[1]) / (late[0] - early[0]), -MOST_DRIFT), MOST_DRIFT)
        self._lead_s = min(lead_s - self._drift * device_s for device_s, lead_s in pairs[-max(third, 2) :])

    def ours(self, device_s: float) -> float:
        return device_s + self._sign * (self._lead_s + self._drift * device_s)
