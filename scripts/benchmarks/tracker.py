"""Median time of `Tracker.update` beside the baseline's and two published trackers', on the same frames."""

import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from closedloop import Tracker
from scripts.benchmarks.baseline import Baseline
from scripts.benchmarks.footage import CRAWL_FPS, STYLES, Studio, crowd
from scripts.benchmarks.report import report
from scripts.bootstrap import find_uv

FRAMES, ROUNDS, PX_PER_MM = 240, 5, 11
PEERS = {
    "TracktorLive": ["tracktorlive==1.0.2", "numpy<2", "opencv-python-headless<4.12"],
    "Stytra": [
        "stytra==0.8.34",
        "numpy<2",
        "setuptools<81",
        "pyqtgraph<0.13",
        "PyQt5==5.15.11",
        "opencv-python-headless<4.12",
    ],
}


def film(size_px: tuple[int, int], animals: int) -> tuple[list[NDArray], NDArray, NDArray]:
    """Frames of real crawls that meet as they happen to, the empty dish, and where each larva starts."""
    outlines, _ = crowd(animals, FRAMES, min(size_px) / PX_PER_MM / 2 - 14, seed=1)
    studio = Studio(size_px, PX_PER_MM, STYLES["dark field"])
    starts_px = outlines[0].mean(axis=1) * [PX_PER_MM, -PX_PER_MM] + studio.center
    return [studio.draw(list(shapes)) for shapes in outlines], studio.dish.astype(np.uint8), starts_px


def times_us(tracker, frames: list[NDArray]) -> NDArray:
    times_s = []
    for number, frame in enumerate(frames):
        start_s = time.perf_counter()
        tracker.update(frame, number / CRAWL_FPS)
        times_s.append(time.perf_counter() - start_s)
    return np.array(times_s) * 1e6


def peer(name: str, frames: list[NDArray], background: NDArray, animals: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "frames.npy"), [background, *frames[:60]])
        needs = [word for package in PEERS[name] for word in ("--with", package)]
        script = ["python", "-P", Path(__file__).with_name("peer.py"), name, "frames.npy", str(animals)]
        command = [find_uv(), "run", "--quiet", "--isolated", "--no-project", "--python", "3.11", *needs, *script]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        return f"{name} did not run: {result.stderr.strip().splitlines()[-1]}"
    median_us, found = json.loads(result.stdout.splitlines()[-1])
    return f"{name} {median_us:,.0f} µs, finding {found:.0%}"


def main() -> None:
    for size_px in [(640, 480), (1024, 1024), (2048, 2048)]:
        for animals in (1, 10):
            frames, background, starts_px = film(size_px, animals)
            makers = (
                partial(Tracker, 1 / PX_PER_MM, animals),
                partial(Baseline, background, starts_px, 1 / PX_PER_MM, 50),
            )
            rounds = [[np.median(times_us(make(), frames)) for make in makers] for _ in range(ROUNDS)]
            ours, theirs = np.median(rounds, axis=0)
            name = f"{size_px[0]}×{size_px[1]}, {animals}: {ours:.1f} µs over the baseline's {theirs:.1f} µs"
            report(name, ours / theirs, at_most=0.5)
            print("      " + "; ".join(peer(name, frames, background, animals) for name in PEERS), flush=True)
    each_us = times_us(Tracker(1 / PX_PER_MM, 50), film((2048, 2048), 50)[0])
    report(f"2048×2048, 50: median {np.median(each_us):.0f} µs; p99 (µs)", np.percentile(each_us, 99), at_most=10_000)
