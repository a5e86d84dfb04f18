import json
import shutil

import numpy as np
import pandas as pd
import pytest

import closedloop
from closedloop import InputError, load_session
from closedloop.analysis.response import response
from closedloop.analysis.triggered import CHOSEN, Trace, Triggered, holm
from closedloop.analysis.tta import from_tables, tta
from closedloop.averaging import Window
from closedloop.simulation.senses import true_filter
from closedloop.stimulus import Pulses
from scripts.benchmarks.statistics import DESIGNS, blind_experiment


def altered(session, folder, change):
    shutil.copytree(session.path, folder)
    info = json.loads(json.dumps(session.info | {"seed": 99}))
    change(info)
    (folder / "session.json").write_text(json.dumps(info))
    return load_session(folder)


def test_it_recovers_the_simulated_larvas_filter(noise_session):
    table = tta([noise_session]).tables["tta"].query("-2.5 <= lag_s <= 0")
    assert np.corrcoef(table["mean"], true_filter(table["lag_s"].to_numpy()))[0, 1] > 0.9 and table["p"].iloc[0] < 0.01


def test_the_online_average_equals_the_offline_one(noise_session):
    columns = ["lag_s", "mean", "low", "high", "turns"]
    online, offline = pd.read_csv(noise_session.path / "tta.csv"), tta([noise_session]).tables["tta"]
    assert online[columns].to_numpy() == pytest.approx(offline[columns].to_numpy(), abs=1e-12)


def test_plain_tables_give_what_numpy_does_and_say_that_the_turns_are_few(write):
    stimulus, events = write("s.csv", "t_s,w_m2\n0,0\n9,2\n29.5,1\n40,0\n"), write("e.csv", "t_s\n10\n30\n1\n")
    tables, notes = from_tables(stimulus, events)
    lags_s = np.arange(-30, 11) / 10
    assert tables["tta"]["mean"].to_numpy() == pytest.approx((2 * (lags_s >= -1) + np.where(lags_s >= -0.5, 1, 2)) / 2)
    assert tables["tta"]["left_out"][0] == 1 and "too few" in notes[-1]
    with pytest.raises(InputError, match="no turn to average"):
        from_tables(stimulus, write("none.csv", "t_s\n"))


@pytest.mark.parametrize(
    "change",
    [
        lambda info: info.update(simulated=False),
        lambda info: info["protocol"].update(turns="magat"),
        lambda info: info["arenas"][0].update(design="other"),
        lambda info: info["arenas"][0]["animal"].update(retinal=False),
        lambda info: info["arenas"][0]["animal"].update(genotype="w1118"),
    ],
)
def test_sessions_that_differ_are_not_pooled(noise_session, tmp_path, change):
    assert tta([noise_session, altered(noise_session, tmp_path / "b", change)]).tables["tta"]["curve"].nunique() == 2


def test_an_aborted_session_and_a_copy_are_left_out_and_named(noise_session, tmp_path):
    aborted = altered(noise_session, tmp_path / "b", lambda info: info.update(status="aborted"))
    with pytest.raises(InputError, match="b is left out: its status is aborted"):
        tta([aborted])
    assert "it is a copy" in tta([noise_session, shutil.copytree(noise_session.path, tmp_path / "c")]).notes[0]


def test_a_larva_slows_and_bends_to_the_side_that_it_turns(noise_session):
    bends = tta([noise_session], Window(after_s=0.6), of="bend", event="cast_left").tables["tta"]["mean"]
    speeds = tta([noise_session], of="speed").tables["tta"]["mean"]
    sides = (
        tta([noise_session], Window(after_s=3), of="bend", event="cast_accepted", split="side")
        .tables["tta"]
        .query("lag_s == 0")
    )
    assert bends.iloc[-1] > 30 and speeds.iloc[-1] < 0.7 * speeds.iloc[0]
    assert list(sides["part"]) == ["left", "right"] and list(np.sign(sides["mean"])) == [1, -1]


@pytest.mark.parametrize("design", DESIGNS)
def test_blind_larvae_seldom_give_a_result_and_the_band_covers_the_truth(design):
    rejected, covered = np.mean([blind_experiment(design, seed) for seed in range(100)], axis=0)
    assert rejected <= 0.12 and 0.92 < covered < 0.98


def test_covariance_finds_a_lag_whose_size_matters_and_not_its_sign():
    levels = np.random.default_rng(0).normal(size=50_000)
    events = [((step + 7) / 10, 0, CHOSEN) for step in np.flatnonzero(abs(levels) > 2.2)]
    values, vectors, null = Triggered([Trace(np.arange(50_000) / 10, levels, events, 4999)], Window()).covariance()
    assert values[-1] > 5 * null[1] and abs(vectors[-8, -1]) > 0.99


def test_a_group_differs_from_its_control_without_retinal(tmp_path):
    groups = {
        "fed": {"retinal": True, "control": "bare"},
        "bare": {"retinal": False},
        "also": {"retinal": False, "control": "bare"},
    }
    protocol = closedloop.load_protocol("hernandez-nunez-flicker").vary(
        {"duration_s": 200, "animals": 8, "groups": groups}
    )
    controls = tta(closedloop.simulate(protocol, 6, 1, tmp_path)).tables["tta-controls"].set_index("group")
    assert controls["p_holm"]["fed"] < 0.02 < controls["p"]["also"] and controls["effect_sd"]["fed"] > 0.15
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_larvae_turn_when_a_pulse_ends(tmp_path):
    protocol = closedloop.Protocol(name="p", duration_s=300, cue={"a": Pulses(level_w_m2=1, rate_hz=0.05, pulse_s=10)})
    rates = (
        response(closedloop.simulate(protocol, 2, 1, tmp_path), "off")
        .tables["response"]
        .set_index("lag_s")["turns_per_min"]
    )
    assert rates.loc[-4:0].mean() == pytest.approx(0.07 * 60, rel=0.4) and rates.loc[0.5:1.5].mean() > 25
