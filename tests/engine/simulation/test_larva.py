import numpy as np
import pytest

from closedloop.rig import Larva, Rig, SimulatedCamera
from closedloop.simulation.senses import true_filter
from closedloop.simulation.world import World


def world(seed=0, **larva):
    return World(Rig(camera=SimulatedCamera(larva=Larva(**larva))), seed)


def test_its_response_to_a_step_is_the_stated_filter():
    dish, lags_s, likings = world(half_response_w_m2_s=1e6), -np.arange(1, 31) / 10, []
    dish.changes.append((0.0, 0, 0, 1.0))
    for lag_s in lags_s:
        dish.advance(-lag_s)
        likings.append(dish.larvae["liking"][0])
    assert -np.array(likings) / max(likings) == pytest.approx(true_filter(lags_s, "derivative"), abs=0.005)


def test_it_crawls_at_its_speed_and_stays_in_the_dish():
    dish, heads = world(turn_rate_hz=0, stop_rate_hz=0), []
    for t_s in range(600):
        dish.advance(t_s)
        heads.append(dish.larvae["midline"][0, 0])
    assert np.abs(np.diff(heads)).mean() == pytest.approx(0.31 * 4, rel=0.03)
    assert np.abs(heads).max() < 45


@pytest.mark.parametrize(("w_m2", "firing_hz"), [(15, 4.48), (100, 9.56)])
def test_its_neuron_settles_where_the_papers_equations_do(w_m2, firing_hz):
    dish = world(neuron=True, neuron_scale=1)
    dish.changes.append((0.0, 0, 0, w_m2))
    dish.advance(30)
    assert dish.larvae["firing_hz"][0] == pytest.approx(firing_hz, abs=0.01)
