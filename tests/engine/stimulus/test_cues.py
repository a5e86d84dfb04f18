import math

import cv2
import numpy as np
import pytest

from closedloop import InputError
from closedloop import stimulus as cues
from closedloop.files.inputs import Inputs
from closedloop.records import Event, Pose, Quality, State
from closedloop.stimulus import Context
from closedloop.stimulus.context import Geometry, Stage
from closedloop.stimulus.mixer import Mixer, Part

E = math.e
PULSE = cues.Steady(level_w_m2=2, end_s=0.5)


def pose(x_mm=0.0, y_mm=0.0, t_s=0.0, facing=1, state=State.RUN, quality=Quality.OK):
    """A 4 mm larva with its head at the point."""
    head = complex(x_mm, y_mm)
    points = [head - 2 * facing, head, head - 2 * facing, head - 4 * facing]
    places = [part for point in points for part in (point.real, point.imag)]
    return Pose(round(t_s * 100), t_s, 0, 0, *places, 0, 0, 1, state, quality)


def context(**settings):
    return Context(**{"duration_s": 100, "given_files": Inputs()} | settings)


def level(cue, at, t_s=0.0, **settings):
    return cue.runner(context(**settings))(t_s, at, ())[0]


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        (cues.Gaussian, {"sigma_mm": 5}, {(0, 0): 1, (3, 4): E**-0.5}),
        (cues.Exponential, {"decay_mm": 5}, {(0, 0): 1, (-3, 4): 1 / E}),
        (cues.Linear, {"length_mm": 20, "direction_deg": 90}, {(9, -30): 0, (9, 5): 0.75, (0, 30): 1}),
        (cues.Volcano, {"decay_mm": 4}, {(0, 0): E**-2, (8, 0): 1, (0, 12): 1 / E}),
        (cues.Well, {"decay_mm": 4}, {(7.9, 0): 0, (8, 0): 1, (0, 12): 1 / E}),
        (cues.Mesa, {"decay_mm": 4}, {(3, 0): 1, (0, 12): 1 / E}),
        (cues.Hat, {"decay_mm": 4}, {(0, 0): 1, (4, 0): 0.75, (0, 12): 0.5 / E}),
        (cues.HalfPlane, {}, {(1, -9): 1, (-1, 9): 0}),
        (cues.Quadrants, {}, {(1, 1): 1, (-1, -1): 1, (-1, 1): 0}),
        (cues.Checkerboard, {"square_mm": 5}, {(1, 1): 1, (6, 1): 0, (-1, 1): 0, (6, -4): 1}),
    ],
)
def test_a_field_is_its_formula_above_the_baseline(kind, settings, expected):
    field = kind(center_mm=(10, -2), baseline_w_m2=1, peak_w_m2=3, **settings)
    for (x_mm, y_mm), share in expected.items():
        assert level(field, pose(10 + x_mm, y_mm - 2)) == pytest.approx(1 + 2 * share)


@pytest.mark.parametrize(("at", "x_mm"), [("head", 0), ("centroid", -2), ("midpoint", -2), ("tail", -4)])
def test_a_field_is_looked_up_at_the_chosen_point(at, x_mm):
    assert level(cues.Linear(length_mm=20, peak_w_m2=20, at=at), pose()) == pytest.approx(10 + x_mm)


def test_a_field_placed_by_the_start_lies_ahead_of_the_larva():
    field = cues.Exponential(placed_by="start", center_mm=(10, 3), decay_mm=5, peak_w_m2=1)
    assert level(field, pose(2, 15), stage=Stage(pose(5, 7, facing=1j))) == pytest.approx(1)


def test_a_field_is_corrected_for_the_profile_at_the_animal():
    assert level(cues.HalfPlane(peak_w_m2=1), pose(4, 0), profile=lambda x, y: 1 / x) == 4


@pytest.mark.parametrize("name", ["m.csv", "m.png", "m.npy"])
def test_a_map_has_its_first_row_at_the_top(tmp_path, name):
    shares, path = np.array([[0, 0.2, 0.4], [0.6, 0.8, 1]]), tmp_path / name
    np.savetxt(tmp_path / "m.csv", shares * 100, delimiter=",")
    cv2.imwrite(str(tmp_path / "m.png"), (shares * 255).round().astype(np.uint8))
    np.save(tmp_path / "m.npy", shares)
    field = cues.Map(file=path, mm_per_cell=10, peak_w_m2=5)
    found = [level(field, pose(x_mm, y_mm)) for y_mm in (5, -5) for x_mm in (-10, 0, 10)]
    assert found == pytest.approx(range(6)) and level(field, pose(16, -5)) == 0


def test_a_pivr_arena_lies_over_the_image_or_around_the_start(tmp_path):
    grid = np.zeros((48, 64))
    grid[10, 50] = 100
    for name in ("plain.csv", "a_animal_pos[40,10].csv"):
        np.savetxt(tmp_path / name, grid, delimiter=",")
    camera = Geometry(mm_per_px=0.5)
    assert level(cues.Map(file=tmp_path / "plain.csv", peak_w_m2=1), pose(9.25, 6.75), geometry=camera) == 1
    placed = cues.Map(file=tmp_path / "a_animal_pos[40,10].csv", peak_w_m2=1)
    assert level(placed, pose(5, 0), geometry=camera, stage=Stage(pose(2, 0))) == 1


def test_a_moving_map_loops_at_the_rate_in_its_name(tmp_path):
    np.save(tmp_path / "m_Hz[2].npy", np.full((4, 4, 3), [0, 51, 255], np.uint8))
    run = cues.Map(file=tmp_path / "m_Hz[2].npy", mm_per_cell=1, peak_w_m2=5).runner(context())
    assert [run(t_s, pose(), ()) for t_s in (0, 0.6, 1.2, 1.5)] == [(0, 0.5), (1, 1), (5, 1.5), (0, 2)]


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        (cues.Steady(level_w_m2=2, start_s=1, end_s=2, repeat_s=5, repeats=2), {0.9: 0, 1: 2, 2: 0, 6.5: 2, 11.5: 0}),
        (cues.Steps(levels_w_m2=(1, 3), step_s=2), {0: 1, 2: 3, 4: 0}),
        (cues.Ramp(to_w_m2=4, ramp_s=8, start_s=1), {3: 1, 50: 4}),
        (cues.Ramp(from_w_m2=1, to_w_m2=4, ramp_s=8, curve="exponential"), {4: 2}),
        (cues.Sine(frequency_hz=0.1, high_w_m2=2), {0: 1, 2.5: 2, 7.5: 0}),
        (cues.Pulses(level_w_m2=1, rate_hz=2, pulse_s=0.1), {0: 1, 0.1: 0, 99.55: 1}),
    ],
)
def test_timed_cues_follow_their_course(cue, expected):
    assert cue.timeline(context()).at(list(expected)) == pytest.approx(list(expected.values()), abs=0.002)


def test_a_pivr_waveform_holds_each_level(shared):
    cue = cues.Waveform(file=shared / "examples" / "waveform.csv", column="Channel 1", full_scale_w_m2=5)
    assert list(cue.timeline(context()).at([0.9, 1, 1.49, 1.5, 4.2, 5])) == [0, 5, 5, 0, 2, 0]


@pytest.mark.parametrize("row", ["1,-2", "1,", "-1,2"])
def test_a_waveform_with_a_bad_row_is_refused_with_its_line(write, row):
    with pytest.raises(InputError, match="line 3"):
        cues.Waveform(file=write("w.csv", f"t_s,w_m2\n0,1\n{row}\n")).timeline(context())


def test_flashes_gate_one_cue_and_leave_the_others():
    flashes = cues.Flashes(rate_hz=3, gates="odor")
    parts = {"odor": cues.HalfPlane(peak_w_m2=2), "gate": flashes, "floor": cues.Steady(level_w_m2=1)}
    mixer = Mixer({name: Part(cue, context()) for name, cue in parts.items()})
    times_s = np.arange(0.005, 20, 0.01)
    assert [mixer.mix(t_s, pose(1), ())[0] for t_s in times_s] == list(1 + 2 * flashes.timeline(context()).at(times_s))


def play(trigger, frames):
    """The level in each frame, and what was logged. A frame is a pose, or a pose and the name of an event."""
    run, levels = trigger.runner(given := context()), []
    for frame in frames:
        seen, names = (frame, []) if isinstance(frame, Pose) else (frame[0], frame[1:])
        levels.append(run(seen.t_s, seen, [Event(seen.t_s, seen.t_s, 0, 0, name) for name in names])[0])
    return levels, [said[0] for said in given.stage.said]


@pytest.mark.parametrize(("on", "expected"), [("enter", [0, 0, 2, 0, 0]), ("leave", [0, 2, 0, 0, 2])])
def test_a_crossing_triggers_in_the_frame_that_shows_it(on, expected):
    trigger = cues.Triggered(on=on, region=cues.Region(radius_mm=5), play=PULSE)
    assert play(trigger, [pose(x_mm, t_s=t_s) for t_s, x_mm in enumerate([0, 6, 4, 3, 6])])[0] == expected


def test_a_trigger_keeps_its_side_delay_and_refractory_time():
    trigger = cues.Triggered(on="cast_left", play=PULSE, delay_s=1, refractory_s=4)
    names = ["cast_right", "cast_left", "", "cast_left", "", "cast_left", ""]
    assert play(trigger, [(pose(t_s=t_s), name) for t_s, name in enumerate(names)])[0] == [0, 0, 2, 0, 0, 0, 2]


def test_shams_are_logged_dark_and_as_frequent_as_asked():
    trigger = cues.Triggered(on="turn", play=PULSE, probability=0.3)
    levels, said = play(trigger, [(pose(t_s=t_s), "turn") for t_s in range(2000)])
    assert said == ["trigger" if lit else "sham" for lit in levels]
    assert said.count("trigger") / 2000 == pytest.approx(0.3, abs=0.03)


def test_a_long_run_triggers_once_and_a_turn_ends_the_play():
    trigger = cues.Triggered(on="run", run_s=2, until="turn", play=cues.Steady(level_w_m2=2, end_s=9))
    frames = [(pose(t_s=0), "run"), pose(t_s=1), pose(t_s=2), pose(t_s=3), (pose(t_s=4), "turn"), pose(t_s=5)]
    assert play(trigger, frames) == ([0, 0, 2, 2, 0, 0], ["trigger"])


def test_a_scripts_randomness_does_not_depend_on_which_frames_it_saw():
    cue = cues.Script(function=lambda t_s, pose, events, tools: tools.uniform(10), max_w_m2=1)
    every, some = cue.runner(context()), cue.runner(context())
    levels = [every(step / 10 + 0.01, pose(), ())[0] for step in range(50)]
    assert [some(step / 10 + 0.07, pose(), ())[0] for step in range(0, 50, 7)] == levels[::7]
    assert len(set(levels)) == 50
