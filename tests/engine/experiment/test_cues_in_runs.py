import math
import sys
import time

import cloudpickle
import numpy as np
import pandas as pd
import pytest

import closedloop
from closedloop.stimulus import Exponential, Manual, Replay, Script, Steady, Temperature, Triggered, Ttl, WhiteNoise
from tests.rigs import firmata_light, simulated_frames, write_video

SMALL = {"driver": "simulated", "width_px": 400, "height_px": 400}


def protocol(duration_s=20, settings=None, **cues):
    return closedloop.Protocol(name="p", duration_s=duration_s, cue=cues, **settings or {})


def test_a_placed_field_waits_for_the_head_and_lies_ahead_of_it(tmp_path):
    field = Exponential(placed_by="start", center_mm=(10, 0), decay_mm=5, peak_w_m2=10)
    session = closedloop.run(protocol(odor=field), out=tmp_path, seed=2, fast=True)
    first = session.tracks.iloc[0]
    assert (first["t_s"], first["quality"], first["frame"] > 0, len(session.frames)) == (0, "ok", True, 600)
    assert session.frames["skipped"].sum() == 0
    assert session.light.query("w_m2 > 0")["w_m2"].iloc[0] == pytest.approx(10 * math.exp(-8 / 5), rel=0.05)


def test_a_trigger_lights_up_in_the_frame_that_shows_the_turn(tmp_path):
    trigger = Triggered(on="turn", play=Steady(level_w_m2=2, end_s=0.25), probability=0.5)
    session = closedloop.run(protocol(200, reward=trigger), out=tmp_path, seed=1, fast=True)
    events = session.events
    assert list(events.query("event in ['trigger', 'sham']")["t_s"]) == list(
        events.query("event == 'turn'")["detected_s"]
    )
    assert list(session.light.query("w_m2 > 0")["sent_s"]) == list(events.query("event == 'trigger'")["t_s"])
    assert {"trigger", "sham"} <= set(events["event"])


def test_a_replay_repeats_the_light_of_an_earlier_session_and_keeps_a_copy(tmp_path):
    first = closedloop.run(
        closedloop.load_protocol("gaussian-gradient").vary({"duration_s": 20}), out=tmp_path, fast=True
    )
    yoked = closedloop.run(protocol(yoke=Replay(session=first.path)), out=tmp_path, fast=True)
    assert yoked.light[["t_s", "w_m2"]].to_numpy() == pytest.approx(first.light[["t_s", "w_m2"]].to_numpy(), abs=2e-6)
    assert (yoked.path / "inputs" / "2-light.csv").read_bytes() == (first.path / "light.csv").read_bytes()


def test_two_channels_carry_independent_noise(tmp_path):
    cues = {colour: WhiteNoise(channel=colour, rate_hz=20, high_w_m2=1) for colour in ("red", "blue")}
    (session,) = closedloop.simulate(protocol(300, **cues), seed=1, out=tmp_path, animals=1)
    assert abs(closedloop.sensed(session)[["red_w_m2", "blue_w_m2"]].corr().iloc[0, 1]) < 0.07


def test_a_ttl_line_and_the_plate_are_driven_and_logged(tmp_path, board):
    line = {"driver": "firmata", "port": board.port, "pin": 4}
    rig = closedloop.Rig(camera=SMALL, ttl={"valve": line}, temperature={"driver": "simulated"})
    series = {"conditions": {"hot": ["heat"], "puff": ["puff"]}}
    heat = Temperature(left_c=36, right_c=20, neutral_c=23)
    session = closedloop.run(protocol(2.5, series, heat=heat, puff=Ttl(start_s=1)), "puff", rig, tmp_path)
    board.unplug()
    assert [value for _, value in board.changes(4)] == [1, 0]
    assert list(session.events.query("event == 'ttl' and detail == 'valve'")["value"]) == [0, 1, 0]
    assert set(pd.read_csv(session.path / "temperature.csv")[["left_c", "right_c"]].stack()) == {23}


@pytest.mark.parametrize("answer", [True, False])
def test_the_operator_is_asked_in_the_dark_and_may_decline(tmp_path, board, answer):
    video = write_video(tmp_path / "v.avi", (f for f, _ in simulated_frames(20, 30, width_px=300, height_px=300)), 30)
    camera, asked = {"driver": "video", "path": video, "mm_per_px": 0.09}, []
    rig = closedloop.Rig(camera=camera, light={"red": firmata_light(board.port)})

    def run():
        cues = protocol(glow=Steady(level_w_m2=1), odor=Manual(instruction="Add it."))
        details = {"genotype": "Or42a", "retinal": True, "operator": "A", "notes": "damp"}
        return closedloop.run(cues, None, rig, tmp_path / "data", confirm=confirm, **details).info

    def confirm(items):
        asked.append((items, board.changes()))
        return answer

    if answer:
        info = run()
        assert (info["confirmed"], info["operator"], info["notes"]) == (["Add it."], "A", "damp")
        assert info["arenas"][0]["animal"] == {"genotype": "Or42a", "stage": None, "retinal": True}
    else:
        with pytest.raises(closedloop.InputError, match="not confirmed"):
            run()
        assert board.changes() == [] and not (tmp_path / "data").exists()
    assert asked == [(("Add it.",), [])]


class Misbehaves:
    def __init__(self, how):
        self.how = how

    def __call__(self, t_s, pose, events, tools):
        if t_s < 0.5:
            return 1.0
        while self.how == "hangs":
            time.sleep(0)
        return math.nan if self.how == "NaN" else 1 / 0


@pytest.mark.parametrize(
    ("how", "reason", "trace"),
    [
        ("raises", "ZeroDivisionError", "in __call__"),
        ("hangs", "gave no answer", "in __call__"),
        ("NaN", "gave nan", "gave nan"),
    ],
)
def test_a_users_cue_that_goes_wrong_ends_the_run_dark_with_its_source_and_traceback(
    tmp_path, board, how, reason, trace
):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # as a notebook's functions are
    cue = Script(function=Misbehaves, settings={"how": how}, max_w_m2=1)
    rig = closedloop.Rig(camera=SMALL, light={"red": firmata_light(board.port)})
    with pytest.raises(closedloop.RunFailed, match=reason) as failure:
        closedloop.run(protocol(own=cue), rig=rig, out=tmp_path)
    board.unplug()
    assert [value for _, value in board.changes()] == [47, 0]
    assert trace in (failure.value.path / "traceback.txt").read_text()
    assert "class Misbehaves" in (failure.value.path / "inputs" / "cue-own.py").read_text()


def test_a_cue_from_a_file_runs_and_is_copied_but_never_run_by_opening_the_session(write, tmp_path):
    source = "def blink(t_s, pose, events, tools, level):\n    return level * (int(t_s) % 2), int(t_s) + 1\n"
    cue = Script(file=write("own.py", source), function="blink", settings={"level": 2}, max_w_m2=2)
    session = closedloop.run(protocol(4, own=cue), out=tmp_path, fast=True)
    assert session.light[["t_s", "w_m2"]].to_numpy().tolist() == [[0, 0], [1, 2], [2, 0], [3, 2], [4, 0]]
    assert (session.path / session.info["inputs"][str(tmp_path / "own.py")]).read_text() == source
    assert np.nanmax(closedloop.sensed(session)["red_w_m2"]) == 2
