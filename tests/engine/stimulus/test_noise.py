import hashlib

import numpy as np
import pytest
from scipy import signal, stats

from closedloop.stimulus import BrownianNoise, Context, Flashes, MSequence, WhiteNoise
from closedloop.stimulus.noise import TAPS


def samples(cue, duration_s, seed=2015):
    return cue.timeline(Context(duration_s, seed)).at(np.arange(round(duration_s * cue.rate_hz)) / cue.rate_hz)


@pytest.mark.parametrize(("rate_hz", "duty"), [(4.2, 0.42), (3, 0.30)])
def test_flashes_have_their_rate_and_duty_lie_on_the_grid_and_never_overlap(rate_hz, duty):
    duties = []
    for seed in [2015, *range(100)]:
        train = Flashes(rate_hz=rate_hz, level_w_m2=1).timeline(Context(300, seed))
        edges_s = train.times_s[1:]
        assert edges_s * 100 == pytest.approx((edges_s * 100).round(), abs=1e-6)
        assert np.diff(edges_s)[:-1:2] == pytest.approx(0.1) and np.diff(edges_s)[1:-1:2].min() > 0.0099
        duties.append(train.at(np.arange(30_000) / 100).mean())
    assert duties == pytest.approx([duty] * len(duties), abs=0.025)
    assert np.mean(duties) == pytest.approx(duty, abs=0.002)


@pytest.mark.parametrize(
    ("distribution", "sd", "law"),
    [("binary", 1, None), ("uniform", 3**-0.5, stats.uniform(1, 2)), ("gaussian", 1 / 3, stats.norm(2, 1 / 3))],
)
def test_white_noise_is_flat_and_has_its_distribution(distribution, sd, law):
    levels = samples(WhiteNoise(rate_hz=100, low_w_m2=1, high_w_m2=3, distribution=distribution), 1000)
    power = signal.welch(levels - levels.mean(), nperseg=32, detrend=False)[1][1:-1]
    assert power / power.mean() == pytest.approx(1, abs=0.06)
    assert (levels.mean(), levels.std()) == pytest.approx((2, sd), abs=0.01)
    assert stats.kstest(levels, law.cdf).statistic < 0.01 if law else set(levels) == {1, 3}


def test_brownian_noise_has_its_start_step_and_reflecting_bounds():
    levels = samples(BrownianNoise(rate_hz=112, high_w_m2=255, step_w_m2=3, first_w_m2=127), 1200)
    steps = np.diff(levels)[(levels[:-1] > 15) & (levels[:-1] < 240)]
    assert (levels[0], steps.std()) == pytest.approx((127, 3), rel=0.01)
    assert 0 < levels.min() < 0.1 and 254.9 < levels.max() < 255
    assert abs(np.corrcoef(steps[1:], steps[:-1])[0, 1]) < 0.01


@pytest.mark.parametrize("order", TAPS)
def test_an_m_sequence_has_a_two_valued_autocorrelation(order):
    period = 2**order - 1
    signs = 2 * samples(MSequence(rate_hz=1000, high_w_m2=1, order=order), period / 1000) - 1
    correlation = np.fft.irfft(abs(np.fft.rfft(signs)) ** 2, period).round()
    assert correlation[0] == period and set(correlation[1:]) == {-1}


@pytest.mark.parametrize(
    ("cue", "digest"),
    [
        (Flashes(rate_hz=3, level_w_m2=0.69), "848a7832b245f7b5"),
        (Flashes(rate_hz=4.2, level_w_m2=0.69), "aa0b7a8d2d804f54"),
        (WhiteNoise(rate_hz=4, high_w_m2=1.9), "a26b529aa545d776"),
        (WhiteNoise(rate_hz=4, high_w_m2=1.9, distribution="uniform"), "fe17d46fefa00ce8"),
        (WhiteNoise(rate_hz=4, high_w_m2=1.9, distribution="gaussian"), "31c19d035caca33b"),
        (BrownianNoise(rate_hz=112, high_w_m2=9.11, step_w_m2=0.107), "779fd808de2cbaa9"),
        (MSequence(rate_hz=10, high_w_m2=1, order=7), "ad44a92fd3d5d367"),
    ],
)
@pytest.mark.parametrize("duration_s", [60, 1200])
def test_a_seed_gives_one_sequence_in_every_release_and_at_every_length(cue, digest, duration_s):
    levels = cue.timeline(Context(duration_s, 2015)).at(np.arange(60_000) / 1000)
    assert hashlib.sha256((levels * 1e5).round().astype("<i8").tobytes()).hexdigest()[:16] == digest
