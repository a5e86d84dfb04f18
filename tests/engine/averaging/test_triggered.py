import numpy as np
import pytest

from closedloop.averaging import BlockSums, TriggeredAverage, Window


def average(times_s, levels, events, window, end_s):
    sums = BlockSums(window.lags_s)
    triggered = TriggeredAverage(window, sums)
    triggered.add_stimulus(times_s, levels)
    triggered.add_events(events)
    triggered.advance(end_s)
    return sums.average()


def turns(times_s, animal=0):
    return [(t_s, animal, "turn") for t_s in times_s]


def test_on_regular_samples_it_is_the_mean_of_slices():
    levels, rows = np.random.default_rng(0).random(1000), np.arange(40, 980, 37)
    result = average(np.arange(1000) * 0.1, levels, turns(rows * 0.1), Window(), 99.9)
    assert result.mean == pytest.approx(np.mean([levels[row - 30 : row + 11] for row in rows], axis=0))


def test_the_derivative_of_a_ramp_is_its_slope():
    times_s = np.arange(0, 60, 0.001)
    assert average(times_s, 2 * times_s, turns([10, 33.3]), Window("derivative"), 59).mean == pytest.approx(2)


def test_windows_that_touch_an_end_or_their_own_animals_loss_are_left_out():
    events = [*turns([2.9, 3, 19.5, 24.9, 25.1, 59, 59.1]), (20, 0, "lost"), (22, 0, "found"), *turns([21], animal=1)]
    assert average(np.zeros(1), np.ones(1), events, Window(), 60).events == 4


def test_the_band_covers_the_truth_when_ten_animals_turn_together():
    random, covered = np.random.default_rng(1), []
    for _ in range(150):
        together_s = random.uniform(5, 595, 60)
        events = [turn for animal in range(10) for turn in turns(together_s + random.normal(0, 0.05, 60), animal)]
        result = average(np.arange(2400) / 4, random.integers(0, 2, 2400), events, Window(), 600)
        covered.append((result.low < 0.5) & (result.high > 0.5))
    assert 0.92 < np.mean(covered) < 0.98
