"""The whole command for the thesis's design: 6 conditions × 30 runs × 10 larvae × 300 s at 7 fps."""

import subprocess
import tempfile
import time

from scripts.benchmarks.report import report
from tests.rigs import COMMAND


def main() -> None:
    for name, animals in [
        ("thesis-37-light-heat", "as groups"),
        ("thesis-37-light-heat-closed-loop", "in closed loop"),
    ]:
        with tempfile.TemporaryDirectory() as out:
            start_s = time.perf_counter()
            words = ["simulate", name, "--repeats", "30", "--animals", "10", "--seed", "1", "--out", out]
            subprocess.run([*COMMAND, *words], check=True, capture_output=True)
            report(f"1,800 larvae {animals} (s)", time.perf_counter() - start_s, at_most=60)
