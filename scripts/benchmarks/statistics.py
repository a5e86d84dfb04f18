"""Whether the analyses find what is there, and only that."""

import tempfile

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

import closedloop
from closedloop.analysis.combination import Count, decide
from closedloop.analysis.dishes import load_study
from closedloop.analysis.ln import ln
from closedloop.analysis.triggered import CHOSEN, Trace, Triggered
from closedloop.analysis.tta import tta
from closedloop.averaging import Window
from closedloop.simulation.senses import true_filter
from scripts.benchmarks.report import report

DESIGNS = {"single larvae": (8, 1, False), "groups under one LED": (3, 10, False), "frozen noise": (3, 10, True)}
"""Dishes, larvae in each, and whether all share a sequence."""
DURATION_S = 400


def blind_experiment(design: str, seed: int) -> tuple[bool, float]:
    """Whether the test rejects, and the share of lags at which the band covers the stimulus's mean.

    The turn rate drifts threefold, and knocks make most of a dish turn together, at the same times for frozen noise.
    """
    (dishes, larvae, is_frozen), random, traces = DESIGNS[design], np.random.default_rng(seed), []
    for dish in range(dishes):
        if dish == 0 or not is_frozen:
            levels, knocks_s = random.integers(0, 2, 4 * DURATION_S).astype(float), random.uniform(0, DURATION_S, 8)
        events = []
        for larva in range(larvae):
            own_s = DURATION_S * ((1 + 8 * random.random(random.poisson(20))) ** 0.5 - 1) / 2
            knocked_s = knocks_s[random.random(8) < 0.7]
            events += [(t_s, larva, CHOSEN) for t_s in np.r_[own_s, knocked_s + random.normal(0, 0.1, len(knocked_s))]]
        traces.append(Trace(np.arange(len(levels)) / 4, levels, events, DURATION_S, 0 if is_frozen else dish))
    curve = Triggered(traces, Window())
    return curve.p_value(seed) < 0.05, float(((curve.average.low < 0.5) & (curve.average.high > 0.5)).mean())


def verdicts(second_under_noise: float, draws: int) -> NDArray:
    random, truth = (
        np.random.default_rng(0),
        {"a": 0.8, "b": 0.8, "combined": 0.95, "a_noise": 0.6, "b_noise": second_under_noise},
    )
    return np.array(
        [
            decide({role: Count(random.binomial(300, p), 300) for role, p in truth.items()})["verdict"]
            for _ in range(draws)
        ]
    )


def match(table, column: str) -> float:
    before = table[table["lag_s"].between(-2.5, 0)]
    return np.corrcoef(before[column], true_filter(before["lag_s"].to_numpy(), "derivative"))[0, 1]


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        study = load_study(closedloop.simulate("gepner-brownian", 10, 1, out, animals=5))
        table = ln(study).tables["ln-filter"]
        report(
            f"Brownian light, {table['turns'][0]:,} turns: r of the GLM with the filter",
            match(table, "glm"),
            at_least=0.98,
        )
        report("the same, of the average less that over runs", match(table, "average"), at_least=0.98)
        report("the same, of the plain average", match(tta(study).tables["tta"], "mean"))
        table = ln(closedloop.simulate("gaussian-gradient", 24, 1, out)).tables["ln-filter"]
        report(
            f"closed-loop gradient, {table['turns'].iloc[0]:,} turns: r of the GLM", match(table, "glm"), at_least=0.9
        )
    for design in DESIGNS:
        rejected, covered = 100 * np.mean([blind_experiment(design, seed) for seed in range(1000)], axis=0)
        report(f"blind, {design}: rejected, of 1,000 (%; 2.5 to 8)", rejected)
        report(f"blind, {design}: covered by the band (%; 92 to 98)", covered)
    for model, index in [("bayesian", 0.8), ("fixed_weight", ndtr(ndtri(0.6))), ("none", 0.92)]:
        report(
            f"second cue at {index:.2f} under noise: the verdict is {model} (%)",
            100 * (verdicts(index, 1000) == model).mean(),
            at_least=90,
        )
