"""Ten larvae that meet and part: real outlines, drawn together."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from closedloop import Tracker
from scripts.benchmarks.footage import CRAWL_FPS, STYLES, Studio, crowd
from scripts.benchmarks.heads import SETTLE_S, point
from scripts.benchmarks.report import report

TOUCH_MM = 0.15


class Score(NamedTuple):
    found: float
    index_error: float
    count_is_right: float
    contacts: int
    kept: int
    """Contacts that both left with their own identities."""
    mistaken: int
    """Those that one left with the other's."""


def touching(outlines: NDArray) -> NDArray:
    """By frame, larva and larva."""
    frames, count = outlines.shape[:2]
    touches, middles = np.zeros((frames, count, count), bool), outlines.mean(axis=2)
    near = np.linalg.norm(middles[:, :, None] - middles[:, None], axis=-1) < 5.5
    for frame, one, other in np.argwhere(near & ~np.eye(count, dtype=bool)):
        shape = outlines[frame, one].astype(np.float32)
        if any(cv2.pointPolygonTest(shape, corner, True) > -TOUCH_MM for corner in outlines[frame, other].tolist()):
            touches[frame, one, other] = touches[frame, other, one] = True
    return touches


def score(seed: int, style: str, fps: int, spread_mm: float = 14, meet_at: float = 0.5, count: int = 10) -> Score:
    outlines, midlines = (part[:: CRAWL_FPS // fps] for part in crowd(count, 480, spread_mm, seed, meet_at))
    side = int(11 * (2 * np.linalg.norm(outlines, axis=-1).max() + 6))
    studio, truth = Studio((side, side), 11, STYLES[style], seed), midlines.mean(axis=2) @ [1, 1j]
    tracker = Tracker(1 / 11, count, studio.style.polarity)
    names, index_errors, counts = np.full(truth.shape, -1), [], []
    for number, shapes in enumerate(outlines):
        poses = tracker.update(studio.draw(list(shapes)), number / fps)
        poses = poses[np.isfinite(poses["centroid_x_mm"])]
        distances = abs(truth[number, :, None] - point(poses, "centroid"))
        for larva, row in zip(*linear_sum_assignment(np.minimum(distances, 2)), strict=True):
            names[number, larva] = poses["animal"][row] if distances[larva, row] < 1 else -1
        index = (poses["centroid_x_mm"] > 0).sum() / max(len(poses), 1)
        index_errors.append(abs(index - (truth[number].real > 0).mean()))
        counts.append(len(poses))
    settled, outcomes = np.s_[SETTLE_S * fps :], _outcomes(touching(outlines), names, fps // 2)
    shares = (names[settled] >= 0).mean(), np.mean(index_errors[settled]), np.equal(counts[settled], count).mean()
    return Score(*shares, len(outcomes), outcomes.count("kept"), outcomes.count("mistaken"))


def _outcomes(touches: NDArray, names: NDArray, margin: int) -> list[str]:
    """For each contact of just two, from `margin` frames before it to as many after."""
    outcomes = []
    for one, other in np.argwhere(np.triu(touches.any(axis=0))):
        widened = np.convolve(touches[:, one, other], np.ones(2 * margin + 1), "same") > 0
        for first, last in np.flatnonzero(np.diff(np.r_[0, widened, 0])).reshape(-1, 2):
            if first == 0 or last == len(widened) or touches[first : last + 1, [one, other]].sum(axis=2).max() > 1:
                continue
            before, after = names[first - 1, [one, other]], names[last, [one, other]]
            is_kept, is_mistaken = (before == after).all() and before.min() >= 0, (before == after[::-1]).any()
            outcomes.append("kept" if is_kept else "mistaken" if is_mistaken else "renamed")
    return outcomes


def main() -> None:
    for style, fps in [("dark field", 16), ("back light", 8), ("cluttered", 16)]:
        scores, name = np.array([score(seed, style, fps) for seed in range(12)]), f"{style}, {fps} fps"
        (found, index_error, _), (contacts, kept, mistaken) = scores[:, :3].mean(axis=0), scores[:, 3:].sum(axis=0)
        report(f"{name}: animal-frames found within 1 mm (%)", 100 * found, at_least=99)
        report(f"{name}: mean error of the preference index", index_error, at_most=0.01)
        report(f"{name}: of {contacts:.0f} contacts, identities kept (%)", 100 * kept / contacts, at_least=90)
        report(f"{name}: identities mistaken (%)", 100 * mistaken / contacts)
    clumps = np.array([score(seed, "dark field", 16, spread_mm=4, meet_at=0) for seed in range(12)]).mean(axis=0)
    report("starting in a clump: frames with the right count (%)", 100 * clumps[2])
    report("starting in a clump: animal-frames found within 1 mm (%)", 100 * clumps[0])
