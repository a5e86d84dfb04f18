"""How soon the light is off after each kind of end, and how much of the log is missing."""

import signal
import tempfile
import time
from pathlib import Path

import closedloop
from scripts.benchmarks.report import report
from tests.rigs import LitRun
from tests.stand_ins import FirmataBoard

ENDS = [("caller", signal.SIGINT)] + [
    (victim, sent) for sent in (signal.SIGTERM, signal.SIGKILL) for victim in ("caller", "supervisor", "loop")
]


def main() -> None:
    for victim, sent in [*ENDS, ("loop", signal.SIGSTOP)]:
        with tempfile.TemporaryDirectory() as folder, FirmataBoard() as board:
            run = LitRun(Path(folder), board)
            sent_s = time.perf_counter()
            run.family[victim].send_signal(sent)
            run.wait_until_all_are_gone()
            changes, session = board.changes(), closedloop.load_session(run.session_path)
            missing = len(changes) - len(session.light)
        dark_s = changes[-1][0] - sent_s if changes[-1][1] == 0 else float("inf")
        name = f"{sent.name} to the {victim}: {missing} levels unlogged, dark after (s)"
        report(name, dark_s, at_most=None if sent == signal.SIGSTOP else 0.5)
