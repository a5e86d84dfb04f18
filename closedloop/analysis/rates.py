"""The nonlinearity: from a filtered signal of variance 1 to a turn rate."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from closedloop.records import Floats, Rows

BIN = 0.25


class Shape(NamedTuple):
    rate: Callable[[Floats, Floats], Floats]
    """From parameters, and a column of drive for each channel."""
    start: tuple[float, ...]


def _sigmoid(parameters: Floats, drive: Floats) -> Floats:
    log_floor, log_top, slope, midpoint = parameters
    return np.asarray(np.exp(log_floor) + np.exp(log_top) * expit(slope * (drive - midpoint)))


sigmoid = Shape(lambda p, drives: _sigmoid(p, drives[:, 0]), (-5, -1.5, 2, 0.5))
early = Shape(lambda p, drives: _sigmoid(p[:4], drives @ [np.cos(p[4]), np.sin(p[4])]), (*sigmoid.start, 0.8))
independent = Shape(
    lambda p, drives: _sigmoid(p[:4], drives[:, 0]) + _sigmoid(np.r_[-30, p[4:]], drives[:, 1]),
    (*sigmoid.start, -2, 2, 0.5),
)


def log_likelihood(rates_hz: Floats, turns: Rows, seconds: Rows) -> float:
    """Of turns as a Poisson process."""
    return float(turns @ np.log(np.maximum(rates_hz, 1e-12)) - rates_hz @ seconds)


def fit(shape: Shape, drives: Floats, turns: Floats, seconds: Floats) -> Floats:
    """By maximum likelihood, on drives rounded to 0.05."""
    keys = (drives / 0.05).round().clip(-400, 400) @ 1000 ** np.arange(drives.shape[1])
    _, firsts, cell_of = np.unique(keys, return_index=True, return_inverse=True)
    cells, counts, exposures = (
        (drives[firsts] / 0.05).round() * 0.05,
        np.bincount(cell_of, turns),
        np.bincount(cell_of, seconds),
    )
    best = minimize(
        lambda p: -log_likelihood(shape.rate(p, cells), counts, exposures),
        shape.start,
        bounds=[(-15, 15)] * len(shape.start),
    )
    return np.asarray(best.x)


def describe(parameters: Floats) -> dict[str, float]:
    """rate = floor + top / (1 + exp(−slope × (x − midpoint)))."""
    return dict(
        zip(("floor_hz", "top_hz", "slope", "midpoint"), [*np.exp(parameters[:2]), *parameters[2:]], strict=True)
    )


def binned(drive: Floats, turns: Floats, seconds: Floats, parameters: Floats) -> pd.DataFrame:
    """Turns over time in runs, beside the sigmoid and the ratio of Gaussians of Gepner et al. (2015)."""
    bins, bin_of = np.unique((drive / BIN).round(), return_inverse=True)
    x, counts, exposures = bins * BIN, np.bincount(bin_of, turns), np.bincount(bin_of, seconds)
    mean, sd = drive[turns > 0].mean(), drive[turns > 0].std() or 1.0
    gaussians = turns.sum() / seconds.sum() * np.exp(np.minimum(x**2 / 2 - ((x - mean) / sd) ** 2 / 2, 20)) / sd
    columns = {
        "x": x,
        "rate_hz": counts / exposures,
        "rate_hz_sem": np.sqrt(np.maximum(counts, 1)) / exposures,
        "run_s": exposures,
    }
    table = pd.DataFrame(columns | {"sigmoid_hz": _sigmoid(parameters, x), "gaussians_hz": gaussians})
    return table[exposures > 0.002 * exposures.sum()]
