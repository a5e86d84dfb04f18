"""From a frame being ready to the serial write, at 1024² and 500 fps, beside a loop that only wakes and writes.

Only frames that changed the light are counted. The larva is filmed at 30 fps and played at 500, so that many do.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import closedloop
from scripts.benchmarks.report import report
from tests.rigs import firmata_light, simulated_frames, write_video
from tests.stand_ins import FirmataBoard

FRAMES, FPS, ROUNDS = 2500, 500, 5
SLOPE = {"kind": "field", "shape": "gaussian", "sigma_mm": 20, "center_mm": [10, 10], "peak_w_m2": 5}


def bare() -> list[float]:
    with FirmataBoard() as board:
        command = [sys.executable, "-m", "scripts.benchmarks.bare_loop", board.port, str(FRAMES), str(FPS)]
        latencies_s, skipped = json.loads(subprocess.check_output(command))
    return [*np.percentile(latencies_s, [50, 99]) * 1e6, 100 * skipped / FRAMES]


def ours(video: Path, cues: dict) -> list[float]:
    protocol = closedloop.Protocol(name="bench", duration_s=FRAMES / FPS, cue=cues)
    camera = {"driver": "video", "path": video, "fps": FPS, "preload": True, "mm_per_px": 0.09}
    with FirmataBoard(pwm_bits=12) as board:
        rig = closedloop.Rig(camera=camera, light={"red": firmata_light(board.port)})
        session = closedloop.run(protocol, rig=rig, out=video.parent)
    frames, sent_s = session.frames, session.light["sent_s"].to_numpy()
    ends_s = frames["t_s"] + frames["latency_ms"] / 1000
    wrote = np.searchsorted(sent_s, ends_s + 1e-6) > np.searchsorted(sent_s, frames["t_s"])
    return [*np.percentile(frames["latency_ms"][wrote], [50, 99]) * 1000, 100 * frames["skipped"].sum() / FRAMES]


def eight_cues(folder: str) -> dict:
    np.save(Path(folder, "map.npy"), np.random.default_rng(0).random((1024, 1024)))
    pulse, field = {"kind": "steady", "level_w_m2": 0.3, "end_s": 0.1}, {"kind": "field", "peak_w_m2": 0.5}
    return {
        "odor": SLOPE | {"peak_w_m2": 2},
        "map": field | {"shape": "map", "file": Path(folder, "map.npy")},
        "volcano": field | {"shape": "volcano", "decay_mm": 10, "at": "centroid"},
        "flashes": {"kind": "flashes", "rate_hz": 3, "level_w_m2": 0.5},
        "noise": {"kind": "white_noise", "rate_hz": 20, "high_w_m2": 0.3},
        "sine": {"kind": "sine", "frequency_hz": 1, "high_w_m2": 0.5, "update_hz": 50},
        "entry": {"kind": "triggered", "on": "enter", "region": {"radius_mm": 10}, "play": pulse},
        "turn": {"kind": "triggered", "on": "turn", "play": pulse},
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        video = write_video(Path(folder, "larva.avi"), (frame for frame, _ in simulated_frames(FRAMES, 30)), 30)
        rounds = [(bare(), ours(video, {"odor": SLOPE}), ours(video, eight_cues(folder))) for _ in range(ROUNDS)]
    (bare_us, bare_p99_us, bare_skipped), *results = np.median(rounds, axis=0)
    print(f"  bare loop: median {bare_us:.0f} µs, p99 {bare_p99_us:.0f} µs, {bare_skipped:.2f}% skipped")
    for name, (median_us, p99_us, skipped) in zip(["one field", "eight cues"], results, strict=True):
        report(f"{name}: median, {median_us:.0f} µs, over the bare loop's", median_us / bare_us, at_most=2)
        report(f"{name}: p99 (µs)", p99_us, at_most=1000)
        report(f"{name}: frames skipped (%)", skipped, at_most=0.1)
