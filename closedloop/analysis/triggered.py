"""The statistics of an average around events, whatever the events and the signal are."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import fft

from closedloop.averaging import Average, BlockSums, TriggeredAverage, Window
from closedloop.records import Floats

RESAMPLES = 1000
CHOSEN = "chosen"


class Trace(NamedTuple):
    """One signal, with the events that it is averaged around."""

    times_s: Floats
    values: Floats
    events: Sequence[tuple[float, Hashable, str]]
    """Time, animal and name. The names that count are CHOSEN, "lost", "contact" and "found"."""
    end_s: float
    sequence: Hashable = None
    """Traces with one sequence are not independent."""
    dish: Hashable = None


@dataclass(frozen=True)
class Sampled:
    """A trace at the window's step, less its mean, and the step of each event that was used."""

    trace: Trace
    grid: Any
    steps: Any


def _on_grid(trace: Trace, first_s: float, step_s: float, count: int) -> Any:
    """Its held values at even steps. Single precision is ample for a null, and twice as quick."""
    starts: Any = trace.times_s - (first_s + 1e-9)
    starts /= step_s
    starts = np.ceil(starts, out=starts).astype(np.int32).clip(0, count)
    starts[0] = 0
    return np.repeat(trace.values.astype(np.float32), np.diff(starts, append=np.int32(count)))


class Triggered:
    def __init__(self, traces: Sequence[Trace], window: Window) -> None:
        self.window, self.left_out, sums = window, 0, BlockSums(window.lags_s)
        self._used: list[tuple[Trace, Floats]] = []
        for trace in traces:
            average = TriggeredAverage(window, sums, trace.sequence, CHOSEN)
            average.add_stimulus(trace.times_s, trace.values)
            average.add_events(trace.events)
            average.advance(trace.end_s)
            self.left_out += average.seen - len(average.used_s)
            self._used += [(trace, np.array(average.used_s))] if average.used_s else []
        self.average: Average = sums.average()
        self._lags = np.round(window.lags_s / window.step_s).astype(int)

    @cached_property
    def _sampled(self) -> list[Sampled]:
        step_s, sampled = self.window.step_s, []
        for trace, used_s in self._used:
            first_s, is_level = trace.times_s[0], self.window.signal == "level"
            count = max(math.ceil((trace.end_s - first_s) / step_s), 1)
            grid = _on_grid(trace, first_s - step_s / 2 * (not is_level), step_s, count + (not is_level))
            grid = grid if is_level else np.diff(grid) / np.float32(step_s)
            grid -= grid.mean(dtype=float)
            sampled.append(Sampled(trace, grid, np.round((used_s - first_s) / step_s).astype(int) % count))
        return sampled

    def _shifts(self, count: int, seed: int) -> list[Any]:
        """For each trace, no shift and then `count` circular ones. All who share a sequence share their shifts."""
        random, shares, span = np.random.default_rng(seed), dict[Hashable, Floats](), len(self._lags)
        longest = dict[Hashable, int]()
        for one in self._sampled:
            longest[one.trace.sequence] = max(longest.get(one.trace.sequence, 0), len(one.grid))
        for sequence, length in longest.items():
            shares[sequence] = np.r_[0, span + random.random(count) * max(length - 2 * span, 0)].astype(int)
        return [shares[one.trace.sequence] for one in self._sampled]

    def p_value(self, seed: int = 0) -> float:
        """For the whole curve: how often shifted events give one as far from flat."""
        sums = np.zeros((RESAMPLES + 1, len(self._lags)))
        for one, shifts in zip(self._sampled, self._shifts(RESAMPLES, seed), strict=True):
            length = fft.next_fast_len(len(one.grid), real=True)
            both = np.zeros((2, length), np.float32)
            both[0, : len(one.grid)] = one.grid
            np.add.at(both[1], -one.steps, 1)  # reversed, so that a convolution gives the sum at every shift
            spectra = fft.rfft(both, overwrite_x=True, workers=2)
            spectrum = np.multiply(spectra[0], spectra[1], out=spectra[0])
            sums += fft.irfft(spectrum, length).take(shifts[:, None] + self._lags, mode="wrap")
        distances = (sums**2).sum(axis=1)
        return float((distances >= distances[0] * (1 - 1e-9)).mean()) if distances.max() > 1e-12 else 1.0

    def covariance(self, seed: int = 0, shifts: int = 40) -> tuple[Floats, Floats, Floats]:
        """Before events, less that before shifted ones: its eigenvalues, its eigenvectors, and the null's range."""
        lags = self._lags[self._lags <= 0]
        products, sums = np.zeros((shifts + 1, len(lags), len(lags))), np.zeros((shifts + 1, len(lags)))
        for one, each in zip(self._sampled, self._shifts(shifts, seed), strict=True):
            for index, shift in enumerate(each):
                windows = one.grid.take(one.steps[:, None] + lags + shift, mode="wrap")
                products[index], sums[index] = products[index] + windows.T @ windows, sums[index] + windows.sum(axis=0)
        means = sums / self.average.events
        matrices = products / self.average.events - means[:, :, None] * means[:, None]
        values, vectors = np.linalg.eigh(matrices - matrices[1:].mean(axis=0))
        return values[0], vectors[0], np.array([values[1:].min(), values[1:].max()])

    def by_dish(self) -> tuple[Floats, Floats]:
        """For each dish: its windows summed, in standard deviations of the signal, and its count of events."""
        sums: dict[Hashable, Floats] = {}
        for one in self._sampled:
            windows = one.grid.take(one.steps[:, None] + self._lags, mode="wrap") / (one.grid.std() or 1)
            sums[one.trace.dish] = sums.get(one.trace.dish, 0) + np.r_[windows.sum(axis=0), len(one.steps)]
        table = np.array(list(sums.values()))
        return table[:, :-1], table[:, -1]


def compare(one: Triggered, other: Triggered, seed: int = 0) -> tuple[float, float]:
    """Two curves' root mean square difference, in the signal's standard deviations, and p by permuting dishes."""
    (first, first_counts), (second, second_counts) = one.by_dish(), other.by_dish()
    sums, counts = np.r_[first, second], np.r_[first_counts, second_counts]
    is_first = np.arange(len(sums)) < len(first)
    members = np.r_[[is_first], np.random.default_rng(seed).permuted(np.tile(is_first, (10 * RESAMPLES, 1)), axis=1)]
    curves = [side @ sums / (side @ counts)[:, None] for side in (members, ~members)]
    effects = np.sqrt(((curves[0] - curves[1]) ** 2).mean(axis=1))
    return float(effects[0]), float((effects >= effects[0] * (1 - 1e-9)).mean())


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values)
    adjusted = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return np.asarray(adjusted[np.argsort(order)], float)
