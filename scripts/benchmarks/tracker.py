"""Median time of `Tracker.update` beside the baseline's, on the same frames."""

import time

import numpy as np

from closedloop import Tracker
from scripts.benchmarks.baseline import Baseline
from scripts.benchmarks.report import report
from tests.rigs import simulated_frames

FRAMES, ROUNDS, FPS, MM_PER_PX = 400, 5, 30, 0.09


def median_us(tracker, frames) -> float:
    times_s = []
    for number, frame in enumerate(frames):
        start_s = time.perf_counter()
        tracker.update(frame, number / FPS)
        times_s.append(time.perf_counter() - start_s)
    return float(np.median(times_s)) * 1e6


def main() -> None:
    drawn = [(frame.copy(), midline) for frame, midline in simulated_frames(FRAMES, FPS)]
    frames = [frame for frame, _ in drawn]
    background = np.median(frames[::20], axis=0).astype(np.uint8)
    start = drawn[0][1][5].conjugate() / MM_PER_PX + 511.5 * (1 + 1j)
    rounds = [
        (
            median_us(Tracker(MM_PER_PX), frames),
            median_us(Baseline(background, [(start.real, start.imag)], MM_PER_PX, 50), frames),
        )
        for _ in range(ROUNDS)
    ]
    ours, theirs = np.median(rounds, axis=0)
    report(f"1024², 1 larva: {ours:.1f} µs over the baseline's {theirs:.1f} µs", ours / theirs, at_most=0.5)
