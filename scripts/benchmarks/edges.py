"""How late flash edges reach the port, with a 5 fps camera."""

import tempfile
import time
from datetime import datetime

import numpy as np

import closedloop
from closedloop.stimulus import Context, Flashes
from scripts.benchmarks.report import report
from tests.rigs import firmata_light
from tests.stand_ins import FirmataBoard

DURATION_S = 60


def main() -> None:
    flashes = Flashes(rate_hz=4.2, level_w_m2=2, seed=2015)
    protocol = closedloop.Protocol(name="bench", duration_s=DURATION_S, cue={"noise": flashes})
    with tempfile.TemporaryDirectory() as folder, FirmataBoard() as board:
        rig = closedloop.Rig(camera={"driver": "simulated", "fps": 5}, light={"red": firmata_light(board.port)})
        session = closedloop.run(protocol, rig=rig, out=folder)
    origin_s = datetime.fromisoformat(session.info["started"]).timestamp() - time.time() + time.perf_counter()
    scheduled_s = flashes.timeline(Context(DURATION_S, seed=2015)).until(DURATION_S).times_s[1:]
    late_ms = 1000 * (np.array([t_s for t_s, _ in board.changes()]) - 3 * board.byte_s - origin_s - scheduled_s)
    report(f"median of {len(late_ms)} edges (ms)", float(np.median(late_ms)))
    report("p99 (ms)", float(np.percentile(np.abs(late_ms), 99)), at_most=1)
