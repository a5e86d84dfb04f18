from importlib import resources

import numpy as np
import pandas as pd
import pytest

import closedloop
from closedloop.analysis import gee
from closedloop.analysis.learning import from_trials, learning
from tests.truths import trials


def test_coefficients_and_robust_errors_are_those_of_r():
    """From R's gee with corstr = "exchangeable", as statsmodels records them."""
    table = pd.read_csv(resources.files("statsmodels") / "genmod/tests/results/gee_logistic_1.csv", header=None)
    found, errors = gee.logistic_gee(table[1].to_numpy(), np.c_[np.ones(len(table)), table[[2, 3, 4]]], table[0])
    assert found == pytest.approx([0.0178982, 1.1311880, -1.8613352, 1.0894426], abs=1e-6)
    assert errors == pytest.approx([0.1270450, 0.1654707, 0.1920528, 0.1731748], abs=1e-6)


@pytest.mark.parametrize(("slope", "verdict"), [(0.5, "tests show learning"), (0, "do not show learning")])
def test_a_table_of_trials_gives_slopes_and_a_verdict(write, slope, verdict):
    table = trials(np.random.default_rng(0), slope).eval("trial = trial + 1")
    tests = table.query("trial == 6").assign(trial="T1")
    result = from_trials(write("t.csv", pd.concat([table, tests]).to_csv(index=False)))
    fitted = result.tables["learning"]
    assert list(fitted)[:4] == ["group", "slope", "se", "p"] and verdict in result.notes[0]
    assert (abs(fitted["slope"] - [slope, 0]) < 2.5 * fitted["se"]).all()
    assert list(result.tables["learning-tests"]["method"].value_counts(sort=False)) == [3, 7, 2]


def test_too_little_or_no_response_is_said_plainly(write):
    table = trials(np.random.default_rng(0), 0.5)
    silent = from_trials(write("t.csv", table.eval("response = response * (group == 'paired')").to_csv(index=False)))
    assert "unpaired never responds" in silent.notes[0] and list(silent.tables["learning"]["group"]) == ["paired"]
    with pytest.raises(closedloop.InputError, match="takes 5 animals"):
        from_trials(write("t.csv", table.query("animal < 2").to_csv(index=False)))
    with pytest.raises(closedloop.InputError, match="line 2: response is"):
        from_trials(write("t.csv", "animal,group,trial,response\n1,a,1,2\n"))


def test_paired_larvae_learn_and_remember(tmp_path):
    protocol, learner = closedloop.load_protocol("menda-conditioning"), closedloop.Larva(learning_rate=0.8)
    protocol = protocol.vary(
        {"animals": 25, "conditions": {name: protocol.conditions[name] for name in ("paired", "unpaired")}}
    )
    result = learning(closedloop.simulate(protocol, 1, 2, tmp_path, fps=2, larva=learner))
    tests = result.tables["learning-tests"].set_index("claim")["significant"]
    assert "tests show learning" in result.notes[0] and tests["The groups differ in test 2"]


def test_rewards_shift_the_turns_of_a_learner_and_not_of_its_yoked_partner(tmp_path):
    protocol = closedloop.load_protocol("operant-left").vary({"animals": None})
    sessions = closedloop.simulate(protocol, 1, 1, tmp_path, animals=40, larva=closedloop.Larva(learning_rate=0.15))
    lights = [session.light.sort_values(["arena", "t_s"])[["t_s", "w_m2"]].to_numpy() for session in sessions]
    assert lights[0] == pytest.approx(lights[1], abs=1e-5)
    assert "tests show learning" in learning(sessions).notes[0]
    assert "operant rises" in closedloop.report(sessions, tmp_path / "r.html").read_text(encoding="utf-8")


def test_each_yoked_run_waits_for_a_partner_of_its_own(tmp_path):
    protocol = closedloop.load_protocol("operant-left").vary(
        {"duration_s": 3, "cue.reward.start_s": 0, "schedule.seed": 1}
    )
    with pytest.raises(closedloop.InputError, match="Run operant first"):
        closedloop.run(protocol, "yoked", out=tmp_path, fast=True)
    first, second = (closedloop.run(protocol, out=tmp_path, fast=True) for _ in range(2))
    assert second.info["arenas"][0]["partner"]["session"] == first.path.name
    with pytest.raises(closedloop.InputError, match="none is free"):
        closedloop.run(protocol, "yoked", out=tmp_path, fast=True)
