"""The analyses' speed, and our results and exports in other people's programs, each in its own environment."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

import closedloop
from closedloop.analysis.triggered import CHOSEN, Trace, Triggered
from closedloop.averaging import Window
from closedloop.session.export import to_deeplabcut, to_nwb
from scripts.benchmarks.report import report
from scripts.bootstrap import find_uv
from tests.rigs import COMMAND

PYNAPPLE = """
import json, time, numpy as np, pynapple as nap
levels, rows = np.load("levels.npy"), np.load("rows.npy")
times_s = np.arange(len(levels)) / 10
feature, events, took_s = nap.Tsd(times_s, levels), nap.Ts(times_s[rows] + 0.01), []
for _ in range(3):
    start_s = time.perf_counter()
    mean = nap.compute_event_triggered_average(feature, events, 0.1, (-3, 1))
    took_s.append(time.perf_counter() - start_s)
print(json.dumps([min(took_s), np.ravel(mean.values).tolist(), nap.__version__]))
"""
READERS = """
import glob, json
from movement.io import load_poses
from nwbinspector import Importance, inspect_nwbfile
poses = load_poses.from_dlc_file(glob.glob("*-dlc.csv")[0], fps=7)
found = list(inspect_nwbfile(glob.glob("*.nwb")[0], importance_threshold=Importance.CRITICAL))
print(json.dumps([poses.position.shape, [message.message for message in found]]))
"""


def elsewhere(code: str, folder: str, *packages: str) -> list:
    needs = [word for package in packages for word in ("--with", package)]
    command = [
        find_uv(),
        "run",
        "--quiet",
        "--isolated",
        "--no-project",
        "--python",
        "3.11",
        *needs,
        "python",
        "-c",
        code,
    ]
    return json.loads(subprocess.check_output(command, cwd=folder).splitlines()[-1])


def against_pynapple(folder: str) -> None:
    random = np.random.default_rng(0)
    levels, rows = random.random(2_000_000), np.sort(random.choice(np.arange(100, 1_999_900), 7000, replace=False))
    np.save(Path(folder, "levels.npy"), levels)
    np.save(Path(folder, "rows.npy"), rows)
    theirs_s, mean, version = elsewhere(PYNAPPLE, folder, "pynapple==0.11.4")
    trace, took_s = (
        Trace(np.arange(len(levels)) / 10, levels, [(row / 10 + 0.01, 0, CHOSEN) for row in rows], 199_999.9),
        [],
    )
    for _ in range(3):
        start_s = time.perf_counter()
        (curve := Triggered([trace], Window())).p_value()
        took_s.append(time.perf_counter() - start_s)
    report(
        f"largest difference from the average of pynapple {version}", abs(curve.average.mean - mean).max(), at_most=1e-9
    )
    name = f"2 million samples: its {theirs_s:.2f} s over our {min(took_s):.3f} s, with a band and 1,000 resamples"
    report(name, theirs_s / min(took_s), at_least=10)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        against_pynapple(folder)
        sessions = closedloop.simulate("thesis-37-light-heat-closed-loop", 30, 1, Path(folder, "data"), animals=10)
        start_s, most = time.perf_counter(), 0
        command = psutil.Popen([*COMMAND, "report", "data", "--out", "report.html"], cwd=folder)
        while command.poll() is None:
            most = max(most, command.memory_info().rss)
            time.sleep(0.1)
        assert command.returncode == 0
        report("a report on 180 sessions of ten larvae (s)", time.perf_counter() - start_s, at_most=60)
        report("its memory (GB)", most / 1e9, at_most=2)
        to_deeplabcut(sessions[0], folder)
        to_nwb(sessions[0], folder)
        shape, critical = elsewhere(READERS, folder, "movement", "nwbinspector")
        report(
            f"movement opens {shape} positions; nwbinspector's critical findings {critical}", len(critical), at_most=0
        )
