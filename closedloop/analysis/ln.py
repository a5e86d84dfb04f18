"""Linear-nonlinear models of the turn rate."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import BSpline

from closedloop.analysis import rates
from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, by_cohort, gathered, held
from closedloop.analysis.runs import STEP_S, lives
from closedloop.records import Floats
from closedloop.rig.simulated import FittedModel

LAGS = 31
FEWEST_TURNS, MOST_ROWS, FOLDS = 50, 150_000, 5
SETTLED_S = 2.5
"""In closed loop, the start of a run is left out: the light before it is the last turn's own doing."""
PENALTIES = (1e-4, 1e-2, 1e-1)
RUN_AGES_S = (0.5, 1.0, 1.5, 2.0, 2.5, 3.5)
"""A larva seldom turns early in a run, so the rate has a factor for each of these ages."""
KNOTS = np.r_[[1] * 4, 5, 9, 13, 18, 24, [31] * 4]
BASIS = BSpline.design_matrix(np.maximum(np.arange(LAGS), 1), KNOTS, 3).toarray()[:, 1:-1]
"""Smooth filters that end at 0, and are 0 for the last 0.1 s, where in closed loop the turn itself moves the light."""


class Sample(NamedTuple):
    """Steps of running. Each that began a turn is here, and a share of the rest stand for all of those."""

    inputs: dict[str, Floats]
    """By channel, and for the neuron: the signal at each lag, with now first."""
    ages: Floats
    turns: Floats
    weights: Floats
    folds: Any

    @property
    def seconds(self) -> Floats:
        return self.weights * STEP_S


def ln(sessions: Sources | Study, neuron_scale: float = 100.0) -> Result:
    """For each cohort: filters by averaging and by a GLM, the nonlinearity, and models compared on held-out animals."""
    return gathered(*by_cohort(sessions, partial(_cohort, neuron_scale)), "There is nothing to fit.")


def _cohort(neuron_scale: float, dishes: list[Dish], labels: dict[str, Any], tables: Tables, notes: list[str]) -> None:
    signals = {
        name: dishes[0].arena["channels"][name]["averaged_as"]
        for name, (_, w_m2) in dishes[0].light.items()
        if len(w_m2) > 20
    }
    sample = _sample(dishes, signals, neuron_scale) if signals else None
    if sample is None or sample.turns.sum() < FEWEST_TURNS:
        reason = (
            f"{sample.turns.sum():.0f} turns from runs, and needs {FEWEST_TURNS}" if sample else "no light that varies"
        )
        notes.append(f"{labels['cohort']} has {reason}.")
        return
    labels["turns"] = int(sample.turns.sum())
    for name, table in _fit(sample, signals).items():
        tables[name].append(table.assign(**labels))


def model_of(result: Result, row: int = 0) -> FittedModel:
    """One row of `ln-sigmoid` with its GLM filter. It predicts, and can drive the simulated larva."""
    fit = result.tables["ln-sigmoid"].iloc[row]
    filters = result.tables["ln-filter"]
    weights = filters[(filters["cohort"] == fit["cohort"]) & (filters["channel"] == fit["channel"])]["glm"].to_numpy()
    if fit["signal"] == "derivative":  # centred on each lag, as it was fitted
        weights = (np.r_[weights, 0, 0] - np.r_[0, 0, weights])[1:] / (2 * STEP_S) + np.r_[
            weights[0] / (2 * STEP_S), [0] * LAGS
        ]
    scaled = weights * fit["slope"] / fit["drive_sd"]
    offset = -fit["slope"] * (fit["midpoint"] + fit["drive_mean"] / fit["drive_sd"])
    return FittedModel(weights=tuple(scaled), offset=offset, floor_hz=fit["floor_hz"], top_hz=fit["top_hz"])


def _sample(dishes: list[Dish], signals: dict[str, str], neuron_scale: float) -> Sample:
    from closedloop.simulation.neuron import firing_rates  # compiled code

    random, all_lives = np.random.default_rng(0), [list(lives(dish)) for dish in dishes]
    share = min(MOST_ROWS / max(sum(len(life.steps) for each in all_lives for life in each), 1), 1.0)
    inputs, rows, animals = defaultdict(list), list[Floats](), sum(map(len, all_lives))
    for dish, each in zip(dishes, all_lives, strict=True):
        at_s, grids = np.arange(int(dish.end_s / STEP_S) + 2) * STEP_S - STEP_S / 2, {}
        for channel, signal in signals.items():
            edges = held(*dish.light[channel], at_s)
            grids[channel] = np.diff(edges) / STEP_S if signal == "derivative" else (edges[1:] + edges[:-1]) / 2
            if len(signals) == 1:
                firing_hz = np.zeros(len(edges))
                firing_rates(edges * neuron_scale, STEP_S, firing_hz)
                grids["neuron model"] = firing_hz[1:]
        for life in each:
            kept = (life.turns | (random.random(len(life.steps)) < share)) & (life.steps > LAGS)
            kept &= life.since_s > SETTLED_S * any(cue["kind"] == "field" for cue in dish.cues.values()) - 1e-9
            steps, turns = life.steps[kept], life.turns[kept]
            for name, grid in grids.items():
                inputs[name].append(grid[steps[:, None] - np.arange(LAGS)])
            folds = np.full(len(steps), len(rows)) if animals >= FOLDS else steps * FOLDS // len(at_s)
            rows.append(np.column_stack([life.since_s[kept], turns, np.where(turns, 1, 1 / share), folds % FOLDS]))
    since_s, turns, weights, folds = np.concatenate(rows).T
    ages = np.eye(len(RUN_AGES_S) + 1)[np.searchsorted(RUN_AGES_S, since_s), :-1]
    return Sample({name: np.concatenate(parts) for name, parts in inputs.items()}, ages, turns, weights, folds)


def _fit(sample: Sample, signals: dict[str, str]) -> dict[str, pd.DataFrame]:
    filters, scores = _glm(sample, list(signals))
    models = [{"model": "no light"} | _glm(sample, [])[1], {"model": "light"} | scores]
    if "neuron model" in sample.inputs:
        models.append({"model": "sensory neuron"} | _glm(sample, ["neuron model"])[1])
    tables, drives = defaultdict(list), []
    for channel, signal in signals.items():
        inputs, labels = sample.inputs[channel], {"channel": channel, "signal": signal}
        average = np.average(inputs, 0, sample.turns) - np.average(inputs, 0, sample.weights)
        tables["ln-filter"].append(
            pd.DataFrame({"lag_s": -np.arange(LAGS) / 10, "average": average, "glm": filters[channel]} | labels)
        )
        drive = inputs @ filters[channel]
        mean = np.average(drive, weights=sample.weights)
        sd = np.sqrt(np.average((drive - mean) ** 2, weights=sample.weights)) or 1.0
        drives.append(drive := (drive - mean) / sd)
        sigmoid = rates.fit(rates.sigmoid, drive[:, None], sample.turns, sample.seconds)
        tables["ln-nonlinearity"].append(rates.binned(drive, sample.turns, sample.seconds, sigmoid).assign(**labels))
        tables["ln-sigmoid"].append(
            pd.DataFrame([rates.describe(sigmoid) | {"drive_mean": mean, "drive_sd": sd} | labels])
        )
    if len(drives) == 2:
        for name, shape in (("early integration", rates.early), ("independent pathways", rates.independent)):
            models.append({"model": name} | _score(sample, *_shaped(sample, shape, np.transpose(drives))))
    return {name: pd.concat(parts) for name, parts in tables.items()} | {"ln-models": pd.DataFrame(models)}


Fitter = Callable[[Any], Floats]
"""Fits the chosen rows, and gives the rate for all."""


def _shaped(sample: Sample, shape: rates.Shape, drives: Floats) -> tuple[Fitter, int]:
    def fitter(rows: Any) -> Floats:
        return shape.rate(rates.fit(shape, drives[rows], sample.turns[rows], sample.seconds[rows]), drives)

    return fitter, len(shape.start) + 2 * BASIS.shape[1]


def _glm(sample: Sample, names: list[str]) -> tuple[dict[str, Floats], dict[str, float]]:
    """Poisson regression on a smooth basis, with the ridge penalty that does best on held-out animals."""
    from sklearn.linear_model import PoissonRegressor  # slow to import

    scales = [float((sample.inputs[name] @ BASIS).std()) or 1.0 for name in names]
    design = np.column_stack(
        [*(sample.inputs[name] @ BASIS / scale for name, scale in zip(names, scales, strict=True)), 10 * sample.ages]
    )
    design -= design.mean(axis=0)

    def candidates() -> Iterator[tuple[dict[str, float], Floats]]:
        for penalty in PENALTIES if names else PENALTIES[:1]:
            alpha = penalty * sample.turns.sum() / sample.weights.sum()
            model = PoissonRegressor(alpha=alpha, solver="newton-cholesky", tol=1e-7, warm_start=True)

            def fitter(rows: Any, model: Any = model) -> Floats:
                model.fit(design[rows], sample.turns[rows], sample.weights[rows])
                return np.asarray(model.predict(design) / STEP_S, float)

            yield _score(sample, fitter, design.shape[1] + 1) | {"penalty": penalty}, model.coef_

    scores, weights = max(candidates(), key=lambda candidate: candidate[0]["held_out_log_likelihood"])
    parts = weights[: len(names) * BASIS.shape[1]].reshape(len(names), BASIS.shape[1])
    return {name: BASIS @ part / scale for name, part, scale in zip(names, parts, scales, strict=True)}, scores


def _score(sample: Sample, fitter: Fitter, parameters: int) -> dict[str, float]:
    """The last fit is to all the rows."""
    held_out = 0.0
    for fold in np.unique(sample.folds):
        test = sample.folds == fold
        if sample.turns[~test].any():
            held_out += rates.log_likelihood(fitter(~test)[test], sample.turns[test], sample.seconds[test])
    whole = rates.log_likelihood(fitter(np.s_[:]), sample.turns, sample.seconds)
    bic = parameters * np.log(sample.turns.sum()) - 2 * whole
    return {
        "parameters": parameters,
        "log_likelihood": whole,
        "held_out_log_likelihood": held_out,
        "aic": 2 * parameters - 2 * whole,
        "bic": bic,
    }
