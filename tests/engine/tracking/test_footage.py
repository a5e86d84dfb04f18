"""On real outlines and real recordings, with the benchmarks' own scoring."""

import numpy as np
import pytest

from closedloop import Tracker
from closedloop.tracking.dish import find_dish
from scripts.benchmarks import groups, heads
from scripts.benchmarks.footage import STYLES, Studio, clip, crawls, crowd
from scripts.benchmarks.heads import point

pytestmark = pytest.mark.usefixtures("shared")


def follow(studio, scenes, animals=1, fps=16, change=lambda frame, number: frame):
    tracker = Tracker(1 / studio.px_per_mm, animals, studio.style.polarity)
    return [tracker.update(change(studio.draw(list(scene)), n), n / fps) for n, scene in enumerate(scenes)], tracker


def head_errors_mm(found, midlines):
    return abs(np.array([point(poses, "head")[0] for poses in found]) - midlines[:, 0] @ [1, 1j])


@pytest.mark.parametrize(
    ("style", "px_per_mm", "fps", "median_mm"),
    [
        ("back light", 11, 16, 0.06),
        ("dim and noisy", 7, 8, 0.08),
        ("dark field", 3, 16, 0.15),
        ("dark field", 50, 8, 0.06),
    ],
)
def test_the_head_of_a_real_crawl_is_right_from_a_cold_start(style, px_per_mm, fps, median_mm):
    to_head, to_tail = heads.crawl_errors(style, px_per_mm, fps, np.s_[2:4])
    assert (to_head < to_tail).all() and np.median(to_head) < median_mm


def test_a_still_head_does_not_jitter():
    assert heads.jitter_px("back light") < 0.2


@pytest.mark.parametrize(("view", "first"), [("turned left", 0), ("inverted", 300), ("mirrored", 400)])
def test_the_real_clip_has_the_right_end(view, first):
    assert heads.right_end_share(clip(), view, first) >= 0.995


@pytest.mark.parametrize("first", [0, 100])
def test_each_of_six_chambers_has_one_larva(first):
    assert heads.chambers_filled_share(first=first) >= 0.98


def test_the_head_holds_through_backing_up_a_long_rest_and_drifting_light():
    outlines, midlines = crawls()[2]
    order = np.r_[:200, 200:150:-1, [150] * 2000, 150:250]
    found, _ = follow(
        Studio((800, 800), 11, STYLES["dark field"]),
        outlines[order, None],
        change=lambda frame, n: (frame * (1 - n / 5000) + n / 50).astype(np.uint8),
    )
    assert head_errors_mm(found, midlines[order])[48:].max() < 0.2


def test_it_finds_the_dish_and_nothing_in_it():
    found, _ = follow(studio := Studio((700, 700), 11, STYLES["cluttered"], 1), [[]] * 100, animals=10)
    center, radius_px = find_dish(studio.dish, 11 * 4.2)
    assert (center.real, center.imag, 2 * radius_px) == pytest.approx((349.5, 349.5, 700 - 11 * 4.2), abs=5)
    assert not any(map(len, found))


def test_a_larva_that_is_still_from_the_first_frame_is_found_among_clutter():
    outline = crawls()[2][0][0]
    found, _ = follow(Studio((700, 700), 11, STYLES["cluttered"], 1), [[outline - outline.mean(axis=0)]] * 200)
    assert max(abs(point(poses, "centroid")[0]) for poses in found) < 0.3


def test_ten_larvae_keep_their_identities_through_contacts():
    scores = np.array([groups.score(seed, "dark field", 8) for seed in range(3)])
    assert scores[:, 0].mean() > 0.99 and scores[:, 1].mean() < 0.01
    assert scores[:, 4].sum() >= 0.9 * scores[:, 3].sum() > 10


def test_a_clump_is_counted_and_those_that_leave_the_view_are_not():
    assert groups.score(0, "dark field", 16, spread_mm=4, meet_at=0).count_is_right > 0.95
    outlines, _ = crowd(10, 480, 9, 1, meet_at=0)
    found, _ = follow(Studio((550, 550), 11, STYLES["dark field"]), outlines, animals=10)
    reach_mm = abs(outlines[-1]).max(axis=2)
    wholly, partly = (reach_mm.max(axis=1) < 25).sum(), (reach_mm.min(axis=1) < 25).sum()
    assert wholly <= np.isfinite(found[-1]["centroid_x_mm"]).sum() <= partly < 10
