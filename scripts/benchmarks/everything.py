"""Every command, Python call and view, on an input of the usual size and on one ten times that."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import closedloop
from scripts.benchmarks.report import report
from tests import truths
from tests.rigs import COMMAND, simulated_frames, wait_for, write_video
from tests.stand_ins import FirmataBoard

PROTOCOL = """name = "any"
duration_s = {duration_s}
animals = 1
cue.odor = {{ kind = "field", shape = "plume", sigma_mm = 9, center_mm = [-30, 5], peak_w_m2 = 1 }}
cue.heat = {{ kind = "temperature", left_c = 30, right_c = 22 }}
cue.noise = {{ kind = "white_noise", rate_hz = 3, high_w_m2 = 0.6 }}
conditions = {{ a = ["odor"], b = ["heat"], both = ["odor", "heat"], noise = ["noise"] }}
integration = {{ cues = ["odor", "heat"], conflict = true }}
trials = {{ every_s = 50, window_s = [0, 9], paired = "a", control = "b" }}
"""
ANALYSES = ("tta", "response", "ln", "preference", "integration", "navigation", "crossings", "learning", "syntax")


def commands(size: int) -> dict[str, str]:
    """In an order in which each has its input."""
    return {
        "--help": "--help",
        "schema": "schema",
        "doctor": "doctor",
        "check": "check long.toml --out check",
        "calibrate light": "calibrate light --rig rig.toml --readings meter.csv",
        "run --fast": "run long.toml --condition a --fast --seed 1 --out run",
        "track": "track film.avi --mm-per-px 0.09 --out track",
        "simulate": f"simulate p.toml --repeats {size} --animals 10 --seed 1 --out data",
        "simulate a threshold": f"simulate menda-threshold --animals {2 * size} --seed 1 --out quest",
        **{f"analyze {name}": f"analyze {name} data --out results" for name in ANALYSES},
        "analyze thresholds": "analyze thresholds quest --out results",
        "analyze tta, tables": "analyze tta --stimulus light.csv --events turns.csv --out tables",
        "analyze syntax, a table": "analyze syntax --labels labels.csv --fps 30 --out tables",
        "report": "report data --out report.html",
        "report, unchanged": "report data --out report.html",
        "rescore": "rescore run --turns magat",
        "export": "export run --out export",
        "import": "import export/dlc.csv --mm-per-px 1 --fps 30 --out imported",
    }


def write_inputs(size: int) -> None:
    random = np.random.default_rng(size)
    Path("p.toml").write_text(PROTOCOL.format(duration_s=300))
    Path("long.toml").write_text(PROTOCOL.format(duration_s=300 * size))
    Path("rig.toml").write_text('camera.driver = "simulated"\nlight.red.driver = "simulated"\n')
    drives = np.linspace(0, 1, 11 * size)
    pd.DataFrame({"drive": drives, "w_m2": 5 * drives}).to_csv("meter.csv")
    write_video(
        "film.avi", (frame for frame, _ in simulated_frames(900 * size, 30, size, width_px=640, height_px=480)), 30
    )
    pd.DataFrame({"t_s": np.arange(100_000 * size) / 20, "w_m2": random.random(100_000 * size)}).to_csv("light.csv")
    pd.DataFrame({"t_s": np.sort(random.uniform(0, 5000 * size, 500 * size))}).to_csv("turns.csv")
    truths.label_table(truths.ethograms(random, 9 * size, 50_000, 0.3)).to_csv("labels.csv", index=False)


def timed(words: str) -> tuple[float, float]:
    """Seconds, and the megabytes of its largest process."""
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, capture_output=True)"
    code = f"{measure}; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    start_s = time.perf_counter()
    kilobytes = subprocess.check_output([sys.executable, "-S", "-c", code, *COMMAND, *words.split()])
    return time.perf_counter() - start_s, int(kilobytes) / 1024


def calls(size: int) -> dict[str, object]:
    """Each after its modules have loaded. Those that a command only wraps are timed with it."""
    (path,), frames = Path("run").iterdir(), [frame.copy() for frame, _ in simulated_frames(50 * size, 30)]

    def follow() -> None:
        tracker = closedloop.Tracker(0.09)
        for number, frame in enumerate(frames):
            tracker.update(frame, number / 30)

    return {
        "load_protocol": lambda: closedloop.load_protocol("long.toml"),
        "load_rig": lambda: closedloop.load_rig("rig.toml"),
        "check": lambda: closedloop.check("long.toml", out="data"),
        "load_session, tracks": lambda: closedloop.load_session(path).tracks,
        "sensed": lambda: closedloop.sensed(closedloop.load_session(path)),
        "rescore": lambda: closedloop.rescore(closedloop.load_session(path)),
        "report": lambda: closedloop.report("data", "again.html"),
        "Tracker.update": follow,
    }


def views() -> dict[str, float]:
    from tests.app.operator import Operator

    found, start_s = {}, time.perf_counter()

    def lap(name: str, condition=lambda: True) -> None:
        nonlocal start_s
        operator.wait(condition)
        found[f"window: {name}"], start_s = time.perf_counter() - start_s, time.perf_counter()

    with Operator(Path.cwd(), protocol=Path("long.toml").resolve()) as operator:
        lap("open")
        lap("Set up, to its first picture", lambda: operator.setup.camera.glimpse)
        operator.go_to("design")
        lap("Design, to its picture", operator.design.verdict.text)
        operator.go_to("run")
        lap("Run, until it can start", lambda: operator.run.live.camera.glimpse)
        operator.go_to("review")
        lap("Review, to list a series", lambda: "read" not in operator.review.count.text().lower())
        operator.desk.set_folder(Path("run").resolve())
        player = operator.review.player
        lap("Review, to load a run", lambda: player.recording and operator.review.table.topLevelItemCount() == 1)
        for frame in np.random.default_rng(0).integers(player.slider.maximum(), size=30):
            player.slider.setValue(frame)
            player.repaint()
        lap("Review, 30 jumps")
    return found


def measure(size: int) -> dict[str, tuple[float, float]]:
    write_inputs(size)
    found = {}
    for name, words in commands(size).items():
        if name == "import":
            next(Path("export").iterdir()).rename("export/dlc.csv")
        found[name] = timed(words)
    for name, call in calls(size).items():
        if size == 1:
            call()
        start_s = time.perf_counter()
        call()
        found[f"Python: {name}"] = time.perf_counter() - start_s, np.nan
    return found | {name: (took_s, np.nan) for name, took_s in views().items()}


def first_light_s() -> float:
    """The simulated camera, with a stand-in that times the light."""
    with FirmataBoard() as board:
        light = f'{{ driver = "firmata", port = "{board.port}", pin = 9, calibration = [[1, 2]] }}'
        Path("lit.toml").write_text(f'camera.driver = "simulated"\nlight.red = {light}\n')
        start_s = time.perf_counter()
        with subprocess.Popen(
            [*COMMAND, "run", "gaussian-gradient", "--rig", "lit.toml"], stdout=subprocess.DEVNULL
        ) as run:
            wait_for(board.changes)
            run.terminate()
        return board.changes()[0][0] - start_s


def main() -> None:
    os.environ["QT_QPA_PLATFORM"], home, results = "offscreen", Path.cwd(), []
    from PyQt5.QtWidgets import QApplication

    application = QApplication([])
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            results.append(measure(size))
            lit_s = np.median([first_light_s() for _ in range(3)])
            os.chdir(home)
    for name, (usual_s, usual_mb) in results[0].items():
        (large_s, large_mb) = results[1][name]
        memory = f"; {usual_mb:.0f} and {large_mb:.0f} MB" * bool(usual_mb > 0)
        report(
            f"{name}: {usual_s:.2f} and {large_s:.2f} s{memory}", np.fmax(large_s / usual_s, large_mb / usual_mb), 10
        )
    report("closedloop --help (s)", results[1]["--help"][0], at_most=0.5)
    report("from the command to the first light (s)", lit_s, at_most=4)
    del application
