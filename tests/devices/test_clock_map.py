import numpy as np
import pytest

from closedloop_devices.clock_map import ClockMap


@pytest.mark.parametrize(("ours_is", "sign"), [("later", 1), ("earlier", -1)])
@pytest.mark.parametrize("drift", [-0.005, 0, 0.005])
def test_it_follows_a_drifting_clock_through_delays_of_milliseconds(ours_is, sign, drift):
    random, clock, errors_s = np.random.default_rng(0), ClockMap(ours_is), []
    for true_s in np.arange(1000, 1100, 0.02):
        device_s = (true_s - 900) * (1 + drift)
        clock.add(device_s, true_s + sign * (random.exponential(0.001) + 0.05 * (random.random() < 0.02)))
        errors_s.append(clock.ours(device_s) - true_s)
    assert np.abs(errors_s[250:]).max() < 0.0005
