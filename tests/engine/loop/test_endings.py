import os
import signal
import sys

import pytest

import closedloop
from tests.rigs import LitRun

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")


@pytest.mark.parametrize(
    ("victim", "name", "status", "reason", "exit_code"),
    [
        ("group", "SIGINT", "aborted", "Ctrl-C", 130),
        ("caller", "SIGTERM", "aborted", "SIGTERM", 130),
        ("loop", "SIGTERM", "aborted", "SIGTERM", 130),
        ("caller", "SIGKILL", "aborted", "program that started", -9),
        ("supervisor", "SIGKILL", "failed", "supervisor", 1),
        ("loop", "SIGKILL", "failed", "loop's process died", 1),
        ("loop", "SIGSTOP", "failed", "fell silent", 1),
    ],
)
def test_every_end_is_dark_with_the_log_whole(tmp_path, board, victim, name, status, reason, exit_code):
    run = LitRun(tmp_path, board)
    if victim == "group":
        os.killpg(run.process.pid, getattr(signal, name))
    else:
        run.family[victim].send_signal(getattr(signal, name))
    run.wait_until_all_are_gone()
    board.unplug()
    session, heard = closedloop.load_session(run.session_path), [value for _, value in board.changes()]
    logged = list((session.light["drive"] * 255).round())
    assert heard[-1] == logged[-1] == 0
    assert logged in (heard, [*heard[:-2], 0])  # the loop can die between a write and its row
    assert (session.status, run.process.returncode) == (status, exit_code)
    assert reason in session.info["reason"]
    assert session.info["timing"]["frames"] == len(session.frames) > 0


def test_an_unplugged_light_fails_the_run_and_says_that_it_may_be_on(tmp_path, board):
    run = LitRun(tmp_path, board)
    board.unplug()
    run.wait_until_all_are_gone()
    session = closedloop.load_session(run.session_path)
    assert session.status == "failed"
    assert "MAY STILL BE ON" in session.info["reason"] and board.port in session.info["reason"]
