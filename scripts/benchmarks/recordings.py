"""`closedloop track` on a long 1024² video beside decoding alone, and the loop with fifty larvae and with a video."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import psutil

import closedloop
from scripts.benchmarks.report import report
from scripts.benchmarks.tracker import PX_PER_MM, film
from tests.rigs import COMMAND, simulated_frames, write_video

LONG, SHORT = 36_000, 6000


def decode_s(video: Path) -> float:
    start_s, capture = time.perf_counter(), cv2.VideoCapture(str(video))
    while capture.read()[0]:
        pass
    return time.perf_counter() - start_s


def track(video: Path) -> tuple[float, float]:
    """The whole command's time, and the most memory that its processes held, in MB."""
    start_s, most = time.perf_counter(), 0
    command = psutil.Popen(
        [*COMMAND, "track", video, "--mm-per-px", "0.09", "--out", video.parent],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while command.poll() is None:
        with contextlib.suppress(psutil.Error):
            most = max(most, sum(process.memory_info().rss for process in [command, *command.children(True)]))
        time.sleep(0.2)
    assert command.returncode == 0
    return time.perf_counter() - start_s, most / 1e6


def live(folder: str, size_px: int, animals: int, fps: int, video: str) -> dict:
    frames = film((size_px, size_px), animals)[0]
    path = write_video(Path(folder, "live.avi"), [*frames, *frames[::-1], *frames], 16)
    camera = {"driver": "video", "path": path, "fps": fps, "preload": True, "mm_per_px": 1 / PX_PER_MM}
    protocol = closedloop.Protocol(name="bench", duration_s=60, animals=animals)
    return closedloop.run(protocol, rig=closedloop.Rig(camera=camera), out=folder, video=video).info


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        short, long = (
            write_video(Path(folder, f"{count}.mp4"), (frame for frame, _ in simulated_frames(count, 30)), 30, "mp4v")
            for count in (SHORT, LONG)
        )
        (_, short_mb), (track_s, long_mb), alone_s = track(short), track(long), decode_s(long)
        report(
            f"{LONG:,} frames in {track_s:.0f} s, decoded in {alone_s:.0f} s: speed (%)",
            100 * alone_s / track_s,
            at_least=80,
        )
        report(f"memory, {long_mb:.0f} MB, over that for {SHORT:,} frames", long_mb / short_mb, at_most=1.1)
        timing = live(folder, 2048, 50, 100, "none")["timing"]
        name = "fifty at 2048², 100 fps: median {median:.2f} ms, p99 {p99:.2f} ms; skipped".format(
            **timing["latency_ms"]
        )
        report(name, timing["skipped"], at_most=0)
        for video in ("none", "crops", "frames"):
            info = live(folder, 1024, 1, 400, video)
            lacking, timing = info.get("video", {}).get("lacking", 0), info["timing"]
            name = f"filming {video} at 400 fps: {timing['skipped']} skipped, {lacking} not filmed; median (ms)"
            report(name, timing["latency_ms"]["median"])
