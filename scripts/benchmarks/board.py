"""Our firmware under simavr: how true the logged times are, and how soon it goes dark without the host."""

import signal
import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np

import closedloop
from closedloop.stimulus import WhiteNoise
from scripts.benchmarks.report import report
from tests.firmware.emulated import EmulatedBoard, build
from tests.rigs import LitRun, wait_for


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = build(Path(folder))
        with EmulatedBoard(command) as uno:
            light = {"driver": "board", "port": uno.port, "pin": 9, "calibration": [[1, 5]]}
            rig = closedloop.Rig(camera={"driver": "simulated"}, light={"red": light})
            noise = WhiteNoise(rate_hz=100, low_w_m2=1, high_w_m2=4, distribution="uniform")
            session = closedloop.run(
                closedloop.Protocol(name="bench", duration_s=15, cue={"a": noise}), rig=rig, out=folder
            )
        origin_s = datetime.fromisoformat(session.info["started"]).timestamp() - time.time() + time.perf_counter()
        errors_ms = 1000 * abs(np.array(uno.changes())[:, 0] - origin_s - session.light["t_s"])
        report(
            f"error of {len(errors_ms):,} logged times: median {errors_ms.median():.2f} ms; p99 (ms)",
            errors_ms.quantile(0.99),
        )
        for sent in (signal.SIGKILL, signal.SIGSTOP):
            with tempfile.TemporaryDirectory() as scratch, EmulatedBoard(command) as uno:
                run = LitRun(Path(scratch), uno, "board")
                sent_s = time.perf_counter()
                for each in (signal.SIGSTOP, sent):
                    for process in run.family.values():
                        process.send_signal(each)
                wait_for(lambda: uno.level() == 0)
                report(f"{sent.name} to every process: dark after (s)", uno.changes()[-1][0] - sent_s, at_most=0.3)
                for process in run.family.values() if sent == signal.SIGSTOP else ():
                    process.kill()
                run.wait_until_all_are_gone()
