"""Cut windows of a held stimulus around events, as both arrive."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from closedloop.averaging.blocks import BlockSums
from closedloop.errors import InputError
from closedloop.records import INSTANT_S, Floats

Signal = Literal["level", "derivative"]
MOST_LAGS = 10_000
KEPT_S = 120.0
"""How long after its onset an event may still be reported."""
SAMPLES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Window:
    signal: Signal = "level"
    before_s: float = 3.0
    after_s: float = 1.0
    step_s: float = 0.1

    def __post_init__(self) -> None:
        if self.signal not in ("level", "derivative"):
            raise InputError(f'The signal "{self.signal}" is not known. Choose level or derivative.')
        if not (self.before_s >= 0 and self.after_s >= 0 and self.step_s > 0):
            raise InputError("before_s and after_s cannot be negative, and step_s must be above zero.")
        if not (self.before_s + self.after_s) / self.step_s <= MOST_LAGS:
            raise InputError(f"That window has over {MOST_LAGS:,} lags. Shorten it, or raise step_s.")

    @property
    def lags_s(self) -> Floats:
        first, last = (math.floor(span_s / self.step_s + 1e-6) for span_s in (self.before_s, self.after_s))
        return np.round(np.arange(-first, last + 1) * self.step_s, 9)

    @property
    def offsets_s(self) -> Floats:
        """Where the stimulus is read. A derivative is the change across the step that is centred on its lag."""
        lags_s = self.lags_s
        return lags_s if self.signal == "level" else np.r_[lags_s, lags_s[-1] + self.step_s] - self.step_s / 2


class TriggeredAverage:
    """One arena's events and one light, added to `sums` as their windows become complete.

    A window that reaches outside the stimulus, or touches a time when its animal was hidden, is left out and counted.
    """

    def __init__(self, window: Window, sums: BlockSums, sequence: Hashable = None, event: str = "turn") -> None:
        self._window, self._sums, self._sequence, self._event = window, sums, sequence, event
        self._offsets_s = window.offsets_s
        self._times_s, self._levels = np.empty(0), np.empty(0)
        self._waiting: list[tuple[float, Hashable]] = []
        self._hidden: dict[Hashable, list[list[float]]] = defaultdict(list)
        self.seen = 0
        self.used_s: list[float] = []

    def add_stimulus(self, times_s: Floats, levels: Floats) -> None:
        if len(self._times_s):
            times_s, levels = np.r_[self._times_s, times_s], np.r_[self._levels, levels]
        self._times_s, self._levels = times_s, levels

    def add_events(self, events: Iterable[tuple[float, Hashable, str]]) -> None:
        """Each is its time, its animal and its name."""
        for t_s, animal, name in events:
            spans = self._hidden[animal]
            is_hidden = bool(spans) and spans[-1][1] == math.inf
            if name == self._event:
                self._waiting.append((t_s, animal))
                self.seen += 1
            elif name in ("lost", "contact") and not is_hidden:
                spans.append([t_s, math.inf])
            elif name == "found" and is_hidden:
                spans[-1][1] = t_s

    def advance(self, now_s: float) -> None:
        """Say that the stimulus and the losses are known up to `now_s`."""
        last_s = now_s - self._offsets_s[-1] + INSTANT_S
        due = np.array([t_s for t_s, animal in self._waiting if t_s <= last_s and self._is_clear(t_s, animal)])
        self._waiting = [event for event in self._waiting if event[0] > last_s]
        at_once = SAMPLES_AT_ONCE // len(self._offsets_s)
        for first in range(0, len(due), at_once):
            self._add(due[first : first + at_once])
        needed = max(int(np.searchsorted(self._times_s, last_s + self._offsets_s[0] - KEPT_S)) - 1, 0)
        self._times_s, self._levels = self._times_s[needed:], self._levels[needed:]

    def _is_clear(self, t_s: float, animal: Hashable) -> bool:
        start_s, end_s = t_s + self._offsets_s[0], t_s + self._offsets_s[-1]
        if not len(self._times_s) or start_s + INSTANT_S < self._times_s[0]:
            return False
        spans = self._hidden[animal]
        after = bisect_right(spans, start_s, key=lambda span: span[1])
        return after == len(spans) or spans[after][0] > end_s - INSTANT_S

    def _add(self, times_s: Floats) -> None:
        rows = np.searchsorted(self._times_s, times_s[:, None] + self._offsets_s + INSTANT_S, "right") - 1
        windows = self._levels[rows]
        if self._window.signal == "derivative":
            windows = np.diff(windows, axis=1) / self._window.step_s
        self._sums.add(self._sequence, times_s, windows)
        self.used_s += times_s.tolist()
