"""A mean with an honest band.

Turns close in time see the same stimulus, and so do animals under one light or one frozen sequence. Their errors are
not independent. So windows are summed in blocks of stimulus time, and the band comes from how the blocks differ.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from closedloop.records import Floats

BLOCK_S = 10.0


@dataclass(frozen=True)
class Average:
    lags_s: Floats
    mean: Floats
    low: Floats
    high: Floats
    """The 95% band. NaN until two blocks hold an event."""
    events: int

    def columns(self) -> dict[str, Floats]:
        return {"lag_s": self.lags_s, "mean": self.mean, "low": self.low, "high": self.high}


class BlockSums:
    def __init__(self, lags_s: Floats) -> None:
        self.lags_s = lags_s
        self._sums: dict[tuple[Hashable, int], Floats] = {}
        """For each sequence and block, the sum at each lag and then the count."""

    def add(self, sequence: Hashable, times_s: Floats, windows: Floats) -> None:
        """Add one window for each event. Events that saw the same stimulus give the same `sequence`."""
        block_s = max(BLOCK_S, 2 * float(np.ptp(self.lags_s)))
        blocks, block_of = np.unique(times_s // block_s, return_inverse=True)
        sums = np.zeros((len(blocks), len(self.lags_s) + 1))
        order = np.argsort(block_of, kind="stable")
        sums[:, :-1] = np.add.reduceat(windows[order], np.searchsorted(block_of[order], np.arange(len(blocks))))
        sums[:, -1] = np.bincount(block_of)
        for block, row in zip(blocks.tolist(), sums, strict=True):
            self._sums[sequence, block] = self._sums.get((sequence, block), 0) + row

    def __add__(self, other: "BlockSums") -> "BlockSums":
        both = BlockSums(self.lags_s)
        both._sums = self._sums | {key: self._sums.get(key, 0) + row for key, row in other._sums.items()}
        return both

    def average(self) -> Average:
        unknown = np.full(len(self.lags_s), np.nan)
        if not self._sums:
            return Average(self.lags_s, unknown, unknown, unknown, 0)
        table = np.array(list(self._sums.values()))
        sums, counts, blocks = table[:, :-1], table[:, -1:], len(table)
        mean = sums.sum(axis=0) / counts.sum()
        margin = unknown
        if blocks > 1:
            variance = ((sums - counts * mean) ** 2).sum(axis=0) * blocks / (blocks - 1) / counts.sum() ** 2
            margin = stdtrit(blocks - 1, 0.975) * np.sqrt(variance)
        return Average(self.lags_s, mean, mean - margin, mean + margin, int(counts.sum()))
