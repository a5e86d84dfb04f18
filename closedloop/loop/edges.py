"""The light's own clock: changes that fall between frames happen on time, whatever the camera is doing."""

import contextlib
import math
import queue
import sys
import time

from closedloop.loop.step import Step

EARLY_S = 0.02 if sys.platform == "win32" else 0.0
"""A timeout on a lock ticks at 16 ms on Windows, so the last stretch is slept there, which is precise."""
NAP_S = 0.001
GIVE_WAY_S = 0.0001


class EdgeTimer:
    """In real time, on a thread of its own."""

    def __init__(self, step: Step) -> None:
        self._step, self._lighting = step, step.lighting
        self._alarm_s = math.inf
        self._nudges: queue.SimpleQueue[None] = queue.SimpleQueue()

    def run(self) -> None:
        lighting = self._lighting
        while True:
            self._alarm_s = math.inf  # so that a change between the next two lines still nudges
            self._alarm_s = lighting.next_s
            left_s = lighting.origin_s + self._alarm_s - time.perf_counter()
            if left_s <= 0:
                self._take_edge()
            elif left_s <= EARLY_S:
                time.sleep(min(left_s, NAP_S))
            else:
                with contextlib.suppress(queue.Empty):
                    self._nudges.get(timeout=min(left_s - EARLY_S, 60))

    def _take_edge(self) -> None:
        """A frame that is under way takes it in its own write, if it is quick. Two writes would queue on the wire."""
        if self._step.has_frame:
            time.sleep(GIVE_WAY_S)
        if self._lighting.origin_s + self._lighting.next_s <= time.perf_counter():
            self._step.on_edge()

    def notice_frame(self) -> None:
        """A frame may have brought the next change forward."""
        if self._lighting.next_s < self._alarm_s:
            self._nudges.put(None)


class VirtualClock:
    """Time that passes only when the camera waits, stopping at each edge on the way."""

    def __init__(self, is_timed: bool) -> None:
        """Unless `is_timed`, latencies are unknown, so that one seed gives the same tables to the last digit."""
        self.step: Step | None = None
        self._is_timed = is_timed
        self._now_s = 0.0
        self._woke_s = time.perf_counter()

    def now(self) -> float:
        return self._now_s

    def sleep_until(self, due_s: float) -> None:
        assert self.step
        lighting = self.step.lighting
        while (edge_s := lighting.origin_s + lighting.next_s) < due_s - 1e-7:  # the frame takes an edge at its own time
            self._now_s = max(edge_s, self._now_s)
            self.step.on_edge()
        self._now_s, self._woke_s = due_s, time.perf_counter()

    def since(self, then_s: float) -> float:
        return time.perf_counter() - self._woke_s if self._is_timed else math.nan
