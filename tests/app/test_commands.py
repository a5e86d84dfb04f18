import os
import subprocess
import sys

import pandas as pd
import pytest

import closedloop
from tests.rigs import CALIBRATION, COMMAND, simulated_frames, write_video

PROTOCOL = 'name = "p"\nduration_s = 2\n\n[cue.a]\nkind = "flashes"\nrate_hz = 3\nlevel_w_m2 = 1\n'
RIG = f"""[camera]
driver = "simulated"
[light.red]
driver = "firmata"
port = "PORT"
pin = 9
calibration = {CALIBRATION}
"""


@pytest.fixture
def command(tmp_path):
    return lambda *words: subprocess.run([*COMMAND, *map(str, words)], cwd=tmp_path, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("rate_hz", "rate_hx", 'p.toml, line 6: cue.a.rate_hx: there is no such key. Did you mean "rate_hz"?'),
        ("pin =", "pinn =", 'r.toml, line 6: light.red.pinn: there is no such key. Did you mean "pin"?'),
        ("level_w_m2 = 1", "level_w_m2 = 6", "above the limit of 5 W/m"),
        ("PORT", "no-such-port", "The port no-such-port cannot be opened"),
        ('"simulated"', '"video"\npath = "gone.avi"\nmm_per_px = 0.1', "gone.avi does not exist"),
        ('"simulated"', '"video"\npath = "gone.avi"', "camera.mm_per_px: the scale is missing"),
        ("calibration", "# calibration", "light.red.calibration: the light is not calibrated"),
    ],
)
def test_bad_input_is_refused_before_any_light_or_folder(command, write, board, tmp_path, old, new, complaint):
    write("p.toml", PROTOCOL.replace(old, new))
    write("r.toml", RIG.replace(old, new).replace("PORT", board.port))
    result = command("run", "p.toml", "--rig", "r.toml")
    assert result.returncode == 2
    assert complaint in result.stderr and "Traceback" not in result.stderr
    assert board.changes() == [] and not (tmp_path / "data").exists()


def test_a_folder_that_cannot_be_written_is_refused_before_any_light(command, write, board):
    rig = write("r.toml", RIG.replace("PORT", board.port))
    result = command("run", write("p.toml", PROTOCOL), "--rig", rig, "--out", rig / "data")
    assert (result.returncode, board.changes()) == (2, [])
    assert "cannot be written" in result.stderr


def test_run_says_that_it_is_simulated_and_sums_up(command, write, tmp_path):
    result = command("run", write("p.toml", PROTOCOL), "--fast")
    (folder,) = (tmp_path / "data").iterdir()
    assert result.returncode == 0
    for words in ("SIMULATED", "60 in 2.0 s, 0 skipped", "latency", "turns", str(folder)):
        assert words in result.stdout


def test_track_does_every_frame_and_carries_on_past_a_bad_file(command, tmp_path):
    write_video(tmp_path / "é 1.avi", (f for f, _ in simulated_frames(90, 15, width_px=300, height_px=300)), 15)
    result = command("track", "gone.avi", "é 1.avi", "--mm-per-px", 0.09)
    (folder,) = (tmp_path / "data").iterdir()
    session = closedloop.load_session(folder)
    assert result.returncode == 2 and "gone.avi" in result.stderr
    assert session.tracks["t_s"].to_numpy() == pytest.approx([number / 15 for number in range(90)], abs=1e-6)
    assert (session.status, session.simulated) == ("complete", False)


def test_analyze_tta_writes_its_table_and_figure(command, noise_session, tmp_path):
    assert command("analyze", "tta", noise_session.path.parent, "--before-s", 2, "--out", "a").returncode == 0
    table = pd.read_csv(tmp_path / "a" / "tta.csv")
    assert list(table)[:4] == ["lag_s", "mean", "low", "high"] and len(table) == 31
    assert (tmp_path / "a" / "tta.png").stat().st_size > 10_000


def test_the_demo_leaves_sessions_figures_and_enough_turns(command, tmp_path):
    assert command("demo", "--headless", "--out", "d").returncode == 0
    assert pd.read_csv(tmp_path / "d" / "tta.csv")["turns"][0] >= 300
    assert {path.name for path in (tmp_path / "d").glob("*.png")} == {"path.png", "tta.png"}
    assert len(list((tmp_path / "d").glob("*/session.json"))) >= 2


def test_help_loads_no_science():
    code = "import sys, closedloop_app.cli; print({'numpy', 'pydantic', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_check_lists_the_conditions_and_draws_them(command, tmp_path):
    result = command("check", "thesis-37-light-heat")
    assert result.returncode == 0 and "2370" in result.stdout and "Next due" in result.stdout
    assert (tmp_path / "data" / "thesis-37-light-heat-check.png").stat().st_size > 10_000


def test_simulate_writes_ordinary_sessions(command, write, tmp_path):
    assert "2 SIMULATED sessions" in command("simulate", write("p.toml", PROTOCOL), "--repeats", 2).stdout
    assert [len(closedloop.load_session(folder).tracks) for folder in (tmp_path / "data").iterdir()] == [140, 140]


def test_calibrating_asks_again_after_a_reading_that_could_mean_two_things(write, board):
    rig = write("r.toml", RIG.replace("PORT", board.port))
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
        keys.write(b"0\n1,200\n4,5\n")
        options = ["--unit", "W/m2", "--steps", "2", "--wavelength-nm", "625", "--dial", "3"]
        result = subprocess.run(
            [*COMMAND, "calibrate", "light", "--rig", rig, *options], stdin=stdin, capture_output=True, text=True
        )
    assert "no thousands separator" in result.stdout
    assert closedloop.load_rig(rig).light["red"].calibration[-1][1] == 4.5
