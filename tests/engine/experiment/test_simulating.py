import numpy as np
import pandas as pd
import pytest

import closedloop
from closedloop.stimulus import Script


def preference(sessions):
    rows = [
        (session.info["arenas"][0]["condition"], (session.tracks.query("t_s > 100")["centroid_x_mm"] > 0).mean())
        for session in sessions
    ]
    return pd.DataFrame(rows).groupby(0)[1].mean()


def test_one_seed_gives_the_same_tables_and_a_closed_loop_group_is_many_arenas(shared, tmp_path):
    protocol = closedloop.load_protocol(shared / "examples" / "odor-temperature.toml").vary({"duration_s": 20})
    first, again, other = (closedloop.simulate(protocol, 1, seed, tmp_path, again=True) for seed in (1, 1, 2))
    assert len(first) == 6 and all(session.simulated and session.status == "complete" for session in first)
    assert (len(first[0].info["arenas"]), len(first[0].tracks)) == (10, 10 * 20 * 7)
    for name in ("tracks", "light", "events", "frames"):
        for one, two in zip(first, again, strict=True):
            assert (one.path / f"{name}.csv").read_bytes() == (two.path / f"{name}.csv").read_bytes()
    assert not first[0].tracks.equals(other[0].tracks)


def test_larvae_climb_odor_and_flee_heat_and_noise_spoils_that_only_under_fixed_weights(tmp_path):
    protocol = closedloop.load_protocol("thesis-35-36-odor-heat").vary({"animals": 50, "duration_s": 200})
    weighed, fixed = (
        preference(closedloop.simulate(protocol, 2, 1, tmp_path, larva=closedloop.Larva(weighs_by=rule)))
        for rule in ("reliability", "fixed")
    )
    assert min(weighed["odor"], weighed["heat"]) > 0.68 and weighed["combined"] > 0.85
    assert weighed["combined_noise"] > 0.8 > 0.65 > fixed["combined_noise"]


def test_a_masked_light_is_a_gradient_for_a_group_with_retinal_and_analysis_knows_what_each_sensed(tmp_path):
    groups = {"fed": {"retinal": True}, "bare": {"retinal": False}}
    protocol = closedloop.load_protocol("thesis-24-negative-noise").vary({"groups": groups, "animals": 40})
    sessions = [s for s in closedloop.simulate(protocol, 1, 1, tmp_path) if s.info["arenas"][0]["condition"] == "light"]
    bare, fed = sorted(sessions, key=lambda session: session.info["arenas"][0]["group"])
    assert preference([fed])["light"] > 0.85 > 0.65 > preference([bare])["light"]
    expected = 1.39 * np.exp(-np.hypot(fed.tracks["head_x_mm"] - 22, fed.tracks["head_y_mm"]) / 16.5)
    assert closedloop.sensed(fed)["masked_w_m2"].to_numpy() == pytest.approx(expected.to_numpy())


def test_a_cue_that_raises_fails_the_simulation_with_its_reason(tmp_path):
    cue = Script(function=lambda t_s, pose, events, tools: 1 / 0, max_w_m2=1)
    with pytest.raises(closedloop.RunFailed, match="ZeroDivisionError"):
        closedloop.simulate(closedloop.Protocol(name="p", duration_s=5, cue={"own": cue}), out=tmp_path)
