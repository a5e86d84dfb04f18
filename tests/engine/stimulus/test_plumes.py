import math

import numpy as np
import pytest

from closedloop.stimulus import Context, Plume, Puffs


def test_a_plume_is_gaussian_across_the_wind_and_carries_the_same_odor_all_along():
    plume = Plume(center_mm=(0, -10), wind_deg=90, sigma_mm=2, widening=0.1, peak_w_m2=1).w_m2(Context(1))
    assert [plume(2, -10), plume(4, 10), plume(0, -20)] == pytest.approx(
        [math.exp(-0.5), math.exp(-0.5) / 2, 0], abs=1e-5
    )
    assert np.ptp([sum(plume(x, y) for x in range(-60, 60)) for y in (-5, 10, 40)]) < 1e-6


def puffs(duration_s=2000, seed=7, **more):
    cue = Puffs(**{"wind_deg": 90, "wind_mm_s": 4, "sigma_mm": 1, "rate_hz": 0.1, "peak_w_m2": 1} | more)
    return cue.movie(Context(duration_s, seed)).frame


def test_puffs_ride_the_wind_at_their_rate():
    frame = puffs(scatter_deg=0)
    near, far = (np.array([frame(step)(0, y) for step in range(0, 100_000, 5)]) for y in (10, 30))
    assert far[50:] == pytest.approx(near[:-50], abs=1e-5)
    assert near.mean() == pytest.approx(0.1 * math.sqrt(2 * math.pi) / 4, rel=0.2) and np.median(near) < 0.01


def test_a_seed_freezes_the_puffs_whatever_the_length_of_the_run():
    sums = [sum(puffs(*how)(step)(1, 20) for step in range(0, 5000, 10)) for how in [(100, 7), (900, 7), (100, 8)]]
    assert sums[0] == sums[1] == pytest.approx(8.3211081, abs=1e-6) != sums[2]
