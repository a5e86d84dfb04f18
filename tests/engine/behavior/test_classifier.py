import numpy as np
import pytest

from closedloop.behavior import Classifier
from closedloop.records import SIGHTING, Quality, State
from scripts.benchmarks.turns import against_truth, blind_larva


def sighting(x_mm, bend_deg):
    """A 4 mm larva that points along +x, hinged in the middle."""
    row = np.zeros(1, SIGHTING)
    row["length_mm"], row["tail_x_mm"], row["mid_x_mm"], row["centroid_x_mm"] = 4, x_mm - 2, x_mm, x_mm
    row["head_x_mm"], row["head_y_mm"] = x_mm + 2 * np.cos(np.radians(bend_deg)), 2 * np.sin(np.radians(bend_deg))
    return row


def watch(fps, x_mm, bend_deg, duration_s=9, definition="closedloop"):
    classifier, tracks, events = Classifier(1, definition), [], []
    for frame, t_s in enumerate(np.arange(0, duration_s, 1 / fps)):
        rows, new = classifier.update(sighting(np.interp(t_s, *x_mm), np.interp(t_s, *bend_deg)), frame, t_s)
        tracks.append(rows.copy())
        events += new
    return np.concatenate(tracks), events


@pytest.mark.parametrize("fps", [5, 30, 500])
def test_a_turn_with_a_rejected_and_an_accepted_cast_reads_the_same_at_any_frame_rate(fps):
    tracks, events = watch(fps, ([0, 3, 6, 9], [0, 3.9, 3.9, 7.8]), ([3, 4, 4.5, 5.5, 9], [0, 50, 50, -40, -40]))
    turn = [event for event in events if event.event.startswith(("turn", "cast"))]
    assert [event.event for event in turn] == [
        *("turn", "cast_left", "cast_rejected", "cast_right", "cast_accepted", "turn_end")
    ]
    assert turn[0].t_s == pytest.approx(3, abs=0.05)
    assert turn[0].detected_s == pytest.approx(3.5, abs=0.15)
    assert turn[-1].value == pytest.approx(-40)
    assert tracks["speed_mm_s"][2 * fps] == pytest.approx(1.3)
    assert [tracks["state"][t_s * fps] for t_s in (2, 4, 6, 8)] == [1, State.CAST_LEFT, State.CAST_RIGHT, 1]


def test_a_pause_and_a_retreat_are_not_turns():
    _, events = watch(30, ([0, 3, 6, 9], [0, 3.9, 3.9, 1]), ([0], [5]))
    assert [event.event for event in events] == ["found", "run", "stop", "back_up"]
    assert [event.t_s for event in events[2:]] == pytest.approx([3, 6], abs=0.15)


def test_a_bend_whose_onset_was_hidden_is_not_dated():
    classifier, lost = Classifier(1), sighting(np.nan, 0)
    lost["quality"] = Quality.LOST
    frames = [sighting(0, 0), lost, sighting(0, 60), sighting(0, 60)]
    events = [
        event.event for number, row in enumerate(frames) for event in classifier.update(row, number, number / 30)[1]
    ]
    assert events == ["found", "lost", "found"]


@pytest.mark.parametrize(("definition", "onsets_s"), [("magat", [4]), ("schulze", [4, 7.5, 13.36])])
def test_published_definitions_differ_on_short_runs_and_on_bends_without_a_stop(definition, onsets_s):
    x_mm = ([0, 4, 6, 7.5, 9.5, 16], [0, 5.2, 5.2, 7.1, 7.1, 15.5])
    bend_deg = ([4.5, 5, 5.5, 8, 8.5, 9, 13, 14, 15], [0, 50, 0, 0, 50, 0, 0, 50, 0])
    _, events = watch(30, x_mm, bend_deg, 16, definition)
    assert [event.t_s for event in events if event.event == "turn"] == pytest.approx(onsets_s, abs=0.15)


@pytest.mark.parametrize(("angle_deg", "sizes_deg"), [(15, []), (-50, [-50])])
def test_the_thesis_counts_corners_of_the_path_over_20_degrees(angle_deg, sizes_deg):
    classifier, events, row = Classifier(1, "braun"), [], sighting(0, 0)
    for frame in range(30):
        place = 0.26 * (min(frame, 10) + max(frame - 10, 0) * np.exp(1j * np.radians(angle_deg)))
        row["centroid_x_mm"], row["centroid_y_mm"] = place.real, place.imag
        events += classifier.update(row, frame, frame / 5)[1]
    assert [event.value for event in events if event.event == "turn_end"] == pytest.approx(sizes_deg)


def test_it_finds_the_simulated_larvas_true_turns_through_drawn_frames():
    precision, recall, errors_s = against_truth(10, 900)
    assert min(precision, recall) >= 0.95 and np.median(abs(errors_s)) < 0.15 and abs(errors_s.mean()) < 0.05


def test_a_leak_of_flicker_makes_no_turns():
    turns, scores = blind_larva(1200)
    assert turns > 50 and abs(scores).max() < 3.5
