"""Plumes, learning, thresholds and syntax, against simulations whose truth is known."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import closedloop
from closedloop.analysis import gee, surges
from closedloop.analysis.crossings import searchers
from closedloop.analysis.learning import learning
from scripts.benchmarks.report import report
from tests import truths
from tests.rigs import COMMAND


def plumes() -> None:
    for seed in range(3):
        for name, found in searchers(seed).items():
            tests = surges.history_tests(found)
            for key in ("plain_late_less_early", "late_less_early"):
                report(
                    f"{name}, seed {seed}: {key} (± {tests[f'{key}_sem']:.1f}°, p = {tests[f'{key}_p']:.1g})",
                    tests[key],
                )


def conditioning(folder: str) -> None:
    for slope, target in ((0.5, {"at_least": 90}), (0.0, {"at_most": 5})):
        random, passed = np.random.default_rng(1), []
        for _ in range(500):
            trials = truths.trials(random, slope)
            passed.append(gee.three_tests(trials, gee.slopes(trials), "paired", "unpaired").shows_learning)
        report(f"experiments that pass the three tests at {slope} logit a trial (%)", 100 * np.mean(passed), **target)
    sessions = closedloop.simulate("operant-left", seed=1, out=folder, larva=closedloop.Larva(learning_rate=0.1))
    for row in learning(sessions).tables["learning"].itertuples():
        report(f"{row.group}: logit of turning left, each minute (± {row.se:.3f}, p = {row.p:.1g})", row.slope)


def thresholds() -> None:
    for floor, top in ((0.01, 0.99), (0.15, 0.7), (0.3, 0.7)):
        random, covered, pulses = np.random.default_rng(2), [], []
        for truth in 10 ** random.uniform(-1, 0.5, 200):
            posterior, count = truths.search(random, truth, floor, top, random.uniform(1.5, 3.5))
            covered.append(posterior.estimate().low_w_m2 <= truth <= posterior.estimate().high_w_m2)
            pulses.append(count)
        name = f"QUEST from {floor} to {top}, median {np.median(pulses):.0f} pulses: truth in the interval (%)"
        report(name, 100 * np.mean(covered), at_least=90)


def syntax(path: Path) -> None:
    random = np.random.default_rng(3)
    for animals, coupling in ((92, 0.3), (92, 0.0), (10, 0.7), (10, 0.3), (10, 0.0)):
        found = []
        for _ in range(10):
            models = truths.chain_of(truths.ethograms(random, animals, 50_000, coupling)).models()
            found.append(models["observed"].bic < models["duration_permuted"].bic)
        report(f"{animals} animals, coupling {coupling}: sets of 10 in which BIC finds duration dependence", sum(found))
    truths.label_table(truths.ethograms(random, 92, 50_000, 0.3)).to_csv(path, index=False)
    start_s = time.perf_counter()
    command = [*COMMAND, "analyze", "syntax", "--labels", path, "--fps", "30", "--out", path.parent / "syntax"]
    subprocess.run(command, check=True, capture_output=True)
    report("analyze syntax on 92 × 50,000 frames, with its figures (s)", time.perf_counter() - start_s, at_most=10)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        syntax(Path(folder, "labels.csv"))
        plumes()
        thresholds()
        conditioning(folder)
