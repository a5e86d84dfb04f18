import shutil

import numpy as np
import pandas as pd
import pytest

import closedloop


def test_scoring_stored_tracks_again_gives_the_live_events(noise_session):
    scored = closedloop.rescore(noise_session)
    live, again = (events[events["animal"].notna()] for events in (noise_session.events, scored.events))
    assert list(again["event"]) == list(live["event"])
    assert again["t_s"].to_numpy() == pytest.approx(live["t_s"].to_numpy(), abs=0.04)
    assert (scored.tracks["state"] == noise_session.tracks["state"])[90:].mean() > 0.999


@pytest.mark.parametrize("turns", ["magat", "schulze", "braun"])
def test_each_definition_finds_the_simulated_larvas_turns_and_leaves_the_session_alone(noise_session, tmp_path, turns):
    session = closedloop.load_session(shutil.copytree(noise_session.path, tmp_path / "copy"))
    folder = closedloop.rescore(session, turns, save=True).folder
    found_s, usual_s = (
        events.query("event == 'turn'")["t_s"] for events in (pd.read_csv(folder / "events.csv"), session.events)
    )
    assert (abs(np.subtract.outer(found_s.to_numpy(), usual_s.to_numpy())).min(axis=0) < 1.5).mean() > 0.8
    assert folder == session.path / "derived" / turns
    assert (session.path / "events.csv").read_bytes() == (noise_session.path / "events.csv").read_bytes()


def test_a_head_swap_is_mended_back_to_the_contact_that_caused_it(noise_session):
    session, truth = closedloop.load_session(noise_session.path), noise_session.tracks
    ends = ["head_x_mm", "head_y_mm", "tail_x_mm", "tail_y_mm"]
    session.tracks.loc[1000, "quality"] = "contact"
    session.tracks.loc[1001:1040, ends] = truth.loc[1001:1040, ends[2:] + ends[:2]].to_numpy()
    swap = {"t_s": truth["t_s"][1041], "detected_s": truth["t_s"][1041], "animal": 0, "event": "head_swap"}
    session.events = pd.concat([session.events, pd.DataFrame([swap])])
    assert closedloop.rescore(session, mend_heads=True).tracks[ends][:1100].equals(truth[ends][:1100])
