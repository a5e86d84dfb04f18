import math

import numpy as np
import pytest

import closedloop
from closedloop.analysis.thresholds import thresholds
from closedloop.records import Event, State
from closedloop.stimulus import Context, Quest
from tests.truths import RUNNING, search


def test_the_interval_holds_the_threshold_of_animals_that_turn_unprompted_and_level_off():
    random, held = np.random.default_rng(0), []
    for truth in 10 ** random.uniform(-1, 0.5, 60):
        found = search(random, truth, 0.15, 0.7, 2.5)[0].estimate()
        held.append(found.low_w_m2 <= truth <= found.high_w_m2 < 20 * found.low_w_m2)
    assert np.mean(held) >= 0.9


@pytest.mark.parametrize(
    ("event", "onset_s", "response"),
    [("turn", 4.9, 1), ("turn", 5.1, 0), ("turn", 2.9, math.nan), ("lost", 4, math.nan)],
)
def test_a_response_counts_by_its_onset(event, onset_s, response):
    runner = Quest(low_w_m2=0.1, high_w_m2=5).runner(context := Context(100))
    assert runner(0, RUNNING._replace(state=State.STOP), ())[0] == runner(0.4, RUNNING, ())[0] == 0
    level, until_s = runner(3, RUNNING, ())
    assert (level > 0, until_s, runner(3.5, RUNNING, ())[0]) == (True, 3.5, 0)
    runner(5.3, RUNNING, [Event(onset_s, 5.3, 0, 0, event)])
    runner(6, RUNNING, ())
    assert [said[1] for said in context.stage.said] == pytest.approx([level, response], nan_ok=True)


def test_a_search_ends_its_arena_and_the_analysis_agrees(tmp_path):
    protocol = closedloop.load_protocol("menda-threshold").vary({"cue.pulses.sd_log10": 0.4})
    (session,) = closedloop.simulate(protocol, seed=1, out=tmp_path, animals=3, larva=closedloop.Larva(gain=4))
    told, found = (
        session.events.query("event == 'threshold'").sort_values("arena"),
        thresholds(session).tables["thresholds"],
    )
    found = found[found["larva"].str.endswith(tuple(told["arena"]))]
    assert list(found["threshold_w_m2"]) == pytest.approx(list(told["value"]), rel=0.1) and len(found) >= 2
    ends_s = session.events.query("event == 'end'").set_index("arena")["t_s"]
    assert session.status == "complete" and list(ends_s[told["arena"]]) == list(told["t_s"])
    assert "Thresholds" in closedloop.report([session], tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_light_too_coarse_for_the_faintest_pulse_is_refused():
    protocol = closedloop.load_protocol("menda-threshold").vary({"cue.pulses.low_w_m2": 0.002})
    with pytest.raises(closedloop.InputError, match="too few output levels"):
        closedloop.check(protocol)
