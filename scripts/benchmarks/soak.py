"""Twenty minutes at 200 fps, with a field and flashes on a port."""

import tempfile

import numpy as np
import psutil

import closedloop
from closedloop.stimulus import Flashes, Gaussian
from scripts.benchmarks.report import report
from tests.rigs import firmata_light
from tests.stand_ins import FirmataBoard

DURATION_S, FPS = 1200, 200


def main() -> None:
    cues = {"odor": Gaussian(sigma_mm=20, peak_w_m2=4), "noise": Flashes(rate_hz=3, level_w_m2=0.69)}
    protocol, memory_mb = closedloop.Protocol(name="soak", duration_s=DURATION_S, cue=cues), {}

    def watch(progress) -> None:
        """The supervisor's and the loop's own memory, without the rings that they share."""
        if 60 < progress.t_s < DURATION_S - 2 and int(progress.t_s // 60) not in memory_mb:
            sizes = [child.memory_info() for child in psutil.Process().children(recursive=True)]
            memory_mb[int(progress.t_s // 60)] = sum(size.rss - size.shared for size in sizes) / 1e6

    with tempfile.TemporaryDirectory() as out, FirmataBoard(pwm_bits=12) as board:
        rig = closedloop.Rig(camera={"driver": "simulated", "fps": FPS}, light={"red": firmata_light(board.port)})
        session = closedloop.run(protocol, rig=rig, out=out, seed=1, watch=watch)
        frames, tracks, light = session.frames, session.tracks, session.light
    first_mb, *_, last_mb = memory_mb.values()
    report(
        f"memory: {first_mb:.1f} MB after a minute, {last_mb:.1f} MB in the last; growth (%)",
        100 * (last_mb / first_mb - 1),
        at_most=3,
    )
    unlogged = abs(frames["frame"].iloc[-1] + 1 - len(frames) - frames["skipped"].sum()) + abs(
        len(frames) - len(tracks)
    )
    report(
        f"rows lost, of {len(frames):,} frames ({frames['skipped'].sum()} skipped) and their tracks",
        unlogged,
        at_most=0,
    )
    lit = light[np.argmax(light["drive"] > 0) :]
    report(f"rows lost, of {len(lit):,} levels", abs(len(board.changes()) - len(lit)), at_most=0)
    first, last = (frames.query(minute)["latency_ms"] for minute in ("t_s < 60", f"t_s > {DURATION_S - 60}"))
    name = f"median latency, {last.median():.3f} ms in the last minute, over {first.median():.3f} ms in the first"
    report(name, last.median() / first.median(), at_most=1.2)
    report(
        f"p99 in the last minute, against {first.quantile(0.99):.3f} in the first (ms)", last.quantile(0.99), at_most=1
    )
