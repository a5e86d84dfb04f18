"""The one source of time."""

import time
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float: ...

    def sleep_until(self, due_s: float) -> None: ...

    def since(self, then_s: float) -> float:
        """Real seconds since the clock read `then_s`."""


class RealClock:
    """`perf_counter`, which all processes share. `monotonic` ticks at 16 ms on Windows."""

    now = staticmethod(time.perf_counter)

    def sleep_until(self, due_s: float) -> None:
        while (left_s := due_s - time.perf_counter()) > 0:
            time.sleep(left_s)

    def since(self, then_s: float) -> float:
        return time.perf_counter() - then_s
