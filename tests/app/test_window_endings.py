import os
import shutil
import subprocess
import time

import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QApplication

from closedloop.session.session import find_sessions
from closedloop_app.gui.conductor import Stage
from tests.rigs import CALIBRATION, COMMAND, SMALL_CAMERA, python_camera, wait_for
from tests.stand_ins import FirmataBoard

LIT = 'name = "lit"\nduration_s = 120\n[cue.a]\nkind = "white_noise"\nrate_hz = 20\nlow_w_m2 = 1\nhigh_w_m2 = 4\n'


@pytest.fixture
def bench(sit_down, write, board, tmp_path):
    """The window on Run, with a Firmata light whose port keeps its name when it is plugged in again."""
    (tmp_path / "port").symlink_to(board.port)
    light = f'[light.red]\ndriver = "firmata"\nport = "{tmp_path / "port"}"\npin = 9\ncalibration = {CALIBRATION}\n'

    def bench(camera=SMALL_CAMERA, page=2):
        return sit_down(protocol=write("p.toml", LIT), rig=write("r.toml", f"[camera]\n{camera}\n{light}"), page=page)

    return bench


def lit(operator, board):
    operator.start()
    operator.wait_until(0.5)
    assert board.level() > 0
    return operator


def assert_dark_and_whole(session, board):
    frames = session.frames
    assert board.level() == 0 and session.light["w_m2"].iloc[-1] == 0
    assert len(session.tracks) == len(frames) == session.info["timing"]["frames"]
    assert len(frames) + frames["skipped"].sum() == frames["frame"].iloc[-1] + 1


def test_closing_asks_first_and_then_ends_dark(bench, board, tmp_path):
    operator = lit(bench(), board)
    window = operator.window
    window.close()
    operator.click_named(window.question, "Keep running")
    assert window.isVisible() and operator.run.conductor.stage is Stage.RUNNING
    window.close()
    assert QApplication.activeModalWidget() is None
    operator.click_named(window.question, "Stop and close")
    operator.wait(lambda: not window.isVisible())
    (session,) = find_sessions([tmp_path / "data"])
    assert (session.status, session.info["reason"]) == ("aborted", "The window was closed.")
    assert_dark_and_whole(session, board)


def test_a_frozen_window_loses_no_row_and_light_off_ends_the_run(bench, board, tmp_path):
    operator = lit(bench(), board)
    time.sleep(2)
    operator.click(operator.window.dark)
    operator.wait_for_the_end()
    (session,) = find_sessions([tmp_path / "data"])
    assert session.info["timing"]["duration_s"] > 2.4 and "light-off" in session.info["reason"]
    assert_dark_and_whole(session, board)


def test_light_off_works_in_a_calibration_and_on_a_light_left_on(bench, board):
    operator = bench(page=0)
    steps = operator.setup.steps
    operator.click(steps.measure_light)
    operator.wait(steps.reading.isVisible)
    operator.type(steps.reading, "0\r")
    operator.wait(board.level)
    operator.press(Qt.Key_F12)
    operator.wait(lambda: operator.news == "Every light is off.")
    assert board.level() == 0
    board.writes.append((0, 9, 200))
    operator.click(operator.window.dark)
    operator.wait(lambda: board.level() == 0)


def run_again(operator, board, tmp_path):
    operator.wait(operator.run.main.isEnabled)
    operator.press(Qt.Key_Space)
    lit(operator, board).press("x")
    operator.wait_for_the_end()
    first, second = find_sessions([tmp_path / "data"])
    assert (first.status, second.status) == ("failed", "aborted")
    assert_dark_and_whole(second, board)


def test_an_unplugged_light_is_told_and_the_next_run_works(bench, board, tmp_path):
    operator = lit(bench(), board)
    board.unplug()
    operator.wait_for_the_end()
    assert "MAY STILL BE ON" in operator.news and "Check its cable" in operator.news
    operator.click(operator.desk.notice.copy)
    assert "Input/output error" in QApplication.clipboard().text()
    with FirmataBoard() as again:
        (tmp_path / "port").unlink()
        (tmp_path / "port").symlink_to(again.port)
        run_again(operator, again, tmp_path)


def test_an_unplugged_camera_is_told_and_the_next_run_works(bench, board, tmp_path, monkeypatch):
    monkeypatch.setenv("FAULT", str(plug := tmp_path / "unplugged"))
    operator = lit(bench(python_camera(tmp_path)), board)
    plug.write_text("vanishes")
    operator.wait_for_the_end()
    assert "The run failed" in operator.news and "camera" in operator.news and board.level() == 0
    plug.unlink()
    run_again(operator, board, tmp_path)


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="it needs Xvfb and xdotool")
def test_the_real_command_runs_a_session_in_a_real_window(write, tmp_path):
    protocol, data = write("p.toml", LIT.replace("120", "2")), tmp_path / "data"
    (tmp_path / "closedloop").mkdir()
    write("closedloop/closedloop.conf", f"[General]\nprotocol={protocol}\nfolder={data}\n")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24"], stdout=subprocess.PIPE) as screen:
        names = {
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "QT_QPA_PLATFORM": "xcb",
            "XDG_CONFIG_HOME": str(tmp_path),
        }

        def do(*words):
            subprocess.run(["xdotool", *words], env=os.environ | names, check=True, timeout=120)

        window = subprocess.Popen(COMMAND, env=os.environ | names)
        try:
            do("search", "--sync", "--onlyvisible", "--name", "closedloop", "windowfocus", "--sync")
            wait_for(
                lambda: do("key", "ctrl+3", "Return", "space", "sleep", "0.5") or list(data.glob("*/session.json"))
            )
            wait_for(lambda: find_sessions([data])[0].status != "running")
            time.sleep(1)
            do("key", "ctrl+q")
            assert window.wait(60) == 0
        finally:
            window.kill()
            screen.terminate()
    assert [session.status for session in find_sessions([data])] == ["complete"]
