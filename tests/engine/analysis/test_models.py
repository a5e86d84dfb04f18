import numpy as np
import pytest

import closedloop
from closedloop.analysis.ln import ln, model_of
from closedloop.analysis.navigation import navigation
from closedloop.analysis.preference import preference
from closedloop.analysis.tta import tta
from scripts.benchmarks.statistics import match


def best(result):
    return result.tables["ln-models"].sort_values("held_out_log_likelihood")["model"].iloc[-1]


def test_a_model_fitted_to_brownian_light_has_the_filter_and_drives_a_larva_that_shows_it_again(tmp_path):
    result = ln(closedloop.simulate("gepner-brownian", 1, 1, tmp_path))
    model, curve = model_of(result), result.tables["ln-nonlinearity"]
    assert match(result.tables["ln-filter"], "glm") > 0.95 and best(result) == "light"
    assert np.corrcoef(curve["rate_hz"], curve["sigmoid_hz"])[0, 1] > 0.9
    falling = model.predict(np.r_[np.full(50, 5.0), np.full(50, 4.0)])
    assert falling.argmax() - 50 == pytest.approx(7, abs=3) and falling[0] == pytest.approx(falling[-1])
    again = closedloop.simulate("gepner-brownian", 1, 2, tmp_path, larva=closedloop.Larva(fitted=model, gain=0))
    assert match(tta(again).tables["tta"], "mean") > 0.9


def test_two_colours_are_found_to_integrate_early_with_opposite_signs(tmp_path):
    protocol = closedloop.load_protocol("gepner-two-colours").vary(
        {"conditions": {}, "cue.blue.step_w_m2": 0.1, "cue.blue.high_w_m2": 9}
    )
    result = ln(closedloop.simulate(protocol, 1, 1, tmp_path))
    scores = result.tables["ln-models"].set_index("model")["held_out_log_likelihood"]
    assert scores["early integration"] > scores["independent pathways"]
    assert np.sign(result.tables["ln-filter"].groupby("channel")["glm"].sum()).to_dict() == {"red": -1, "blue": 1}


@pytest.fixture(scope="module")
def gradient(tmp_path_factory):
    return closedloop.simulate("gaussian-gradient", 8, 1, tmp_path_factory.mktemp("gradient"))


def test_the_glm_finds_the_filter_in_a_gradient(gradient):
    assert match(ln(gradient).tables["ln-filter"], "glm") > 0.9


def test_larvae_close_in_by_turning_when_the_source_is_behind(gradient):
    tables = navigation(gradient).tables
    rates, distances = tables["navigation-bearing"]["turns_per_min"], tables["navigation-distance"]["distance_mm"]
    assert rates[[0, 11]].min() > 2 * rates[[5, 6]].max()
    assert distances[0] == pytest.approx(20, abs=1) and distances.iloc[-2] < 12


def test_the_preference_index_is_the_count_on_the_preferred_half(gradient):
    row = preference(gradient, preferred_deg=90).tables["preference"].iloc[100]
    above = sum((session.tracks.query("t_s == 100")["centroid_y_mm"] > 0).sum() for session in gradient)
    assert (row["preferred"], row["total"]) == (above, 80) and row["sem"] == pytest.approx(row["binomial_se"], rel=0.02)
