"""Each fault ends dark, with its reason in session.json and the data so far readable. Kills are in test_endings."""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import closedloop
from tests.rigs import COMMAND, LitRun, python_camera, wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs ptys, signals and prlimit")
ROOT = str(Path(__file__).parents[3])


def ended(run, board, reason, status="failed"):
    run.wait_until_all_are_gone()
    session = closedloop.load_session(run.session_path)
    wait_for(lambda: board.level() == 0)
    assert (session.status, reason in session.info["reason"]) == (status, True), session.info["reason"]
    assert min(len(session.frames), len(session.tracks), len(session.light)) > 10
    return session


@pytest.mark.parametrize("fault", ["stalls", "vanishes"])
def test_a_camera_that_stalls_or_vanishes(tmp_path, board, fault):
    run = LitRun(
        tmp_path, board, camera=python_camera(tmp_path), env={"FAULT": str(tmp_path / "fault"), "PYTHONPATH": ROOT}
    )
    (tmp_path / "fault").write_text(fault)
    ended(run, board, "camera")


def test_a_port_that_stalls(tmp_path, board):
    run = LitRun(tmp_path, board)
    board.is_stalled = True
    run.wait_until_all_are_gone()
    board.is_stalled = False
    assert "MAY STILL BE ON" in ended(run, board, "has not answered").info["reason"]


def test_a_disk_that_fills(tmp_path, board):
    run = LitRun(tmp_path, board)
    run.family["supervisor"].rlimit(psutil.RLIMIT_FSIZE, (12_000, 12_000))
    ended(run, board, "could not be written")


def test_a_disk_that_is_too_slow(tmp_path, board):
    (tmp_path / "c.py").write_text(
        "def chatter(t_s, pose, events, tools):\n    for _ in range(150):\n        tools.emit('x')\n    return 0\n"
    )
    run = LitRun(
        tmp_path, board, more_cues='[cue.b]\nkind = "script"\nfile = "c.py"\nfunction = "chatter"\nmax_w_m2 = 1\n'
    )
    run.family["supervisor"].suspend()
    wait_for(lambda: board.level() == 0)
    run.family["supervisor"].resume()
    ended(run, board, "disk fell too far behind")


def test_a_wall_clock_that_is_set_back_changes_no_time(tmp_path, board):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, time\nreal = time.time\ntime.time = lambda: real() - 3600 * os.path.exists(os.environ['FAULT'])\n"
    )
    run = LitRun(tmp_path, board, env={"FAULT": str(tmp_path / "fault"), "PYTHONPATH": str(tmp_path)})
    (tmp_path / "fault").touch()
    wait_for(lambda: len(board.changes()) > 50)
    run.process.terminate()
    session = ended(run, board, "SIGTERM", "aborted")
    assert session.frames["t_s"].to_numpy() == pytest.approx(session.frames["frame"] / 30, abs=1e-5)
    assert (np.diff(session.light["t_s"]) > 0).all()


def test_a_second_run_on_one_rig_is_refused_and_the_first_goes_on(tmp_path, board):
    run = LitRun(tmp_path, board)
    second = subprocess.run(
        [*COMMAND, "run", "p.toml", "--rig", "r.toml"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (second.returncode, "no other program or run" in second.stderr) == (2, True)
    time.sleep(0.2)
    run.process.terminate()
    session = ended(run, board, "SIGTERM", "aborted")
    assert [value for _, value in board.changes()] == list((session.light["drive"] * 255).round())
    assert len(list((tmp_path / "data").iterdir())) == 1


def test_a_run_that_would_not_fit_is_refused(tmp_path):
    camera = {"driver": "simulated", "fps": 2000, "width_px": 2048, "height_px": 2048}
    assert shutil.disk_usage(tmp_path).free < 1e14
    with pytest.raises(closedloop.InputError, match="GB free"):
        closedloop.run(
            closedloop.Protocol(name="p", duration_s=170_000),
            rig=closedloop.Rig(camera=camera),
            out=tmp_path / "d",
            video="frames",
        )
    assert not (tmp_path / "d").exists()
