"""The head of one larva from a cold start: real outlines drawn in several styles, and real recordings."""

import itertools

import cv2
import numpy as np
from numpy.typing import NDArray

from closedloop import Tracker
from scripts.benchmarks.footage import CRAWL_FPS, STYLES, Studio, clip, crawls, six_chambers
from scripts.benchmarks.report import report

SETTLE_S = 3
CLIP_VIEWS = {
    "as it is": (lambda frame: frame, 1j),
    "turned left": (np.rot90, -1),
    "upside down": (lambda frame: frame[::-1, ::-1], -1j),
    "mirrored": (lambda frame: frame[:, ::-1], 1j),
    "inverted": (lambda frame: 255 - frame, 1j),
    "turned 40°": (
        lambda frame: cv2.warpAffine(frame, cv2.getRotationMatrix2D((175, 175), 40, 1), (350, 350)),
        -0.64 + 0.77j,
    ),
}
"""Each with the way that the head points."""


def point(poses: NDArray, name: str) -> NDArray:
    return poses[f"{name}_x_mm"] + 1j * poses[f"{name}_y_mm"]


def ends(tracker: Tracker, frames, fps: float) -> NDArray:
    """The head and tail in each frame after the first seconds, with NaN where there are none."""
    found = [tracker.update(frame, number / fps) for number, frame in enumerate(frames)]
    pairs = [[point(poses, "head")[0], point(poses, "tail")[0]] if len(poses) else [np.nan] * 2 for poses in found]
    return np.array(pairs)[int(SETTLE_S * fps) :]


def crawl_errors(
    style: str, px_per_mm: float, fps: int, stretches: slice = np.s_[:], dishes: int = 0
) -> tuple[NDArray, NDArray]:
    """For each frame, the distance from the head found to the true head, and to the true tail."""
    errors = []
    for seed, (outlines, midlines) in list(enumerate(crawls(), 100 * dishes))[stretches]:
        side = int((2 * np.linalg.norm(outlines, axis=2).max() + 6) * px_per_mm)
        studio, every = Studio((side, side), px_per_mm, STYLES[style], seed), CRAWL_FPS // fps
        frames = (studio.draw([outline]) for outline in outlines[::every])
        heads = ends(Tracker(1 / px_per_mm, polarity=studio.style.polarity), frames, fps)[:, :1]
        errors.append(abs(heads - midlines[::every, [0, -1]][SETTLE_S * fps :] @ [1, 1j]))
    return tuple(np.concatenate(errors).T)


def jitter_px(style: str) -> float:
    """The largest root mean square over eight still larvae."""
    worst = 0.0
    for outlines, _ in crawls()[:8]:
        studio = Studio((200, 200), 11, STYLES[style])
        tracker = Tracker(1 / 11, polarity=studio.style.polarity)
        shapes = [*outlines[:48], *[outlines[48]] * 200]
        heads = ends(tracker, (studio.draw([shape - outlines[48].mean(axis=0)]) for shape in shapes), 16)[16:, 0]
        worst = max(worst, 11 * heads.std())
    return worst


def right_end_share(frames: list[NDArray], view: str, first: int) -> float:
    convert, ahead = CLIP_VIEWS[view]
    tracker = Tracker(0.022, polarity="dark" if view == "inverted" else "bright")
    heads, tails = ends(tracker, map(convert, frames[first:]), 30).T
    return float((((heads - tails) / ahead).real > 0).mean())


def chambers_filled_share(mm_per_px: float = 0.11, first: int = 0) -> float:
    tracker, centres_px, filled = Tracker(mm_per_px, 6, "dark"), 74 + 90.8 * np.arange(6), []
    for number, frame in enumerate(six_chambers()[first:]):
        x_px = tracker.update(frame, number)["centroid_x_mm"] / mm_per_px + (frame.shape[1] - 1) / 2
        filled.append(all((abs(x_px - centre) < 23).sum() == 1 for centre in centres_px))
    return float(np.mean(filled))


def empty_dishes_with_an_animal(animals: int) -> int:
    wrong = 0
    for seed in range(50):
        studio, tracker = Studio((700, 700), 11, STYLES["cluttered"], seed), Tracker(1 / 11, animals)
        wrong += any(len(tracker.update(studio.draw([]), number / 8)) for number in range(64))
    return wrong


def main() -> None:
    views = [(style, 11, 16) for style in STYLES] + [("dark field", 7, 8), ("back light", 22, 8), ("cluttered", 15, 8)]
    for style, px_per_mm, fps in [*views, ("dark field", 3, 16)]:
        to_head, to_tail = crawl_errors(style, px_per_mm, fps)
        name, is_usual = f"{style}, {px_per_mm} px/mm, {fps} fps", px_per_mm == 11
        report(f"{name}: wrong end (%)", 100 * (to_tail < to_head).mean(), at_most=0.1)
        report(f"{name}: no head (%)", 100 * np.isnan(to_head).mean(), at_most=0.5)
        report(f"{name}: median error (mm)", np.nanmedian(to_head), at_most=0.06 if is_usual else None)
        report(f"{name}: p99 error (mm)", np.nanpercentile(to_head, 99), at_most=0.15 if is_usual else None)
    for dishes in range(1, 7):
        to_head, to_tail = crawl_errors("cluttered", 11, 16, dishes=dishes)
        report(f"other cluttered dishes, set {dishes}: wrong end (%)", 100 * (to_tail < to_head).mean())
        report(f"other cluttered dishes, set {dishes}: no head (%)", 100 * np.isnan(to_head).mean())
    for style in list(STYLES)[:3]:
        report(f"{style}: jitter of a still head (px)", jitter_px(style), at_most=0.2)
    frames, starts = clip(), range(0, 500, 25)
    shares = {case: right_end_share(frames, *case) for case in itertools.product(CLIP_VIEWS, starts)}
    for view in CLIP_VIEWS:
        report(f"single-larva, {view}: right end (%)", 100 * shares[view, 0], at_least=99.5)
    for first in starts[1:]:
        worst = min(shares[view, first] for view in CLIP_VIEWS)
        report(f"single-larva from frame {first}: right end in the worst view (%)", 100 * worst, at_least=99.5)
    report("six-chambers: one larva in each (% of frames)", 100 * chambers_filled_share(), at_least=98)
    others = [chambers_filled_share(*case) for case in itertools.product((0.1, 0.11, 0.125), range(0, 100, 20))]
    report("six-chambers: the worst of three scales and five starts (%)", 100 * min(others), at_least=98)
    cases = itertools.product((0.095, 0.105, 0.115, 0.12), range(5, 125, 10))
    report("six-chambers: the mean of 48 other cases (%)", 100 * np.mean([chambers_filled_share(*c) for c in cases]))
    for animals in (1, 10):
        report(
            f"of 50 cluttered, empty dishes, those with an animal of {animals}",
            empty_dishes_with_an_animal(animals),
            at_most=0,
        )
