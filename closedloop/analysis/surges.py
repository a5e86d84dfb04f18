"""What predicts the heading after a crossing (Pang et al. 2018). Every test counts trajectories, and not crossings."""

import numpy as np
import pandas as pd
from scipy import stats

from closedloop.analysis.encounters import STEPS, STEPS_BEFORE, Crossings
from closedloop.records import Floats

FITTED = STEPS_BEFORE + round(0.3 * STEPS)
COMPARED = slice(FITTED, STEPS_BEFORE + round(0.8 * STEPS) + 1)
FEWEST_TRAJECTORIES = 8
CANDIDATES = 50


def _residuals(values: Floats, *predictors: Floats) -> Floats:
    terms = np.column_stack([np.ones(len(values)), *predictors])
    return np.asarray(values - terms @ np.linalg.lstsq(terms, values)[0])


def _known(crossings: Crossings, values: Floats) -> pd.DataFrame:
    return crossings.table.assign(value=values).dropna(subset="value")


def mean_and_error(rows: pd.DataFrame) -> tuple[float, float]:
    count = rows["trajectory"].nunique()
    return rows["value"].mean(), rows["value"].std() / np.sqrt(count) if count > 1 else np.nan


def partial_correlation(rows: pd.DataFrame) -> dict[str, float]:
    """Of the value with the peak, given the first heading and the position."""
    count = rows["trajectory"].nunique()
    if count < FEWEST_TRAJECTORIES:
        return {}
    value, peak = (
        _residuals(rows[name].to_numpy(), rows["heading_deg"], rows["downwind_mm"]) for name in ("value", "peak")
    )
    if value.std() < 1e-6 or peak.std() < 1e-9 * rows["peak"].max():
        return {}
    z, error = np.arctanh(np.corrcoef(value, peak)[0, 1] * (1 - 1e-12)), (count - 5) ** -0.5
    r, low, high = np.tanh(z + np.array([0, -1.96, 1.96]) * error)
    return {"r": r, "r_low": low, "r_high": high, "r_p": 2 * stats.norm.sf(abs(z) / error)}


def history(rows: pd.DataFrame, adjusted: bool = True) -> dict[str, float]:
    """Early and late changes of heading. If `adjusted`, less what the position and the time since the start predict."""
    counts = rows.groupby("is_late")["trajectory"].nunique().reindex([False, True], fill_value=0)
    if counts.min() < FEWEST_TRAJECTORIES / 2:
        return {}
    changes = (rows["value"] - rows["heading_deg"]).to_numpy()
    rows = rows.assign(value=_residuals(changes, rows["downwind_mm"], rows["t_s"]) if adjusted else changes)
    (early, early_sem), (late, late_sem) = (mean_and_error(part) for _, part in rows.groupby("is_late"))
    error = np.hypot(early_sem, late_sem)
    p = 2 * stats.t.sf(abs(late - early) / error, counts.sum() - 2) if error > 1e-6 else np.nan
    found = {"early": early, "early_sem": early_sem, "late": late, "late_sem": late_sem}
    return found | {"late_less_early": late - early, "late_less_early_sem": error, "late_less_early_p": p}


def history_tests(crossings: Crossings) -> dict[str, float]:
    """Adjusted, as in the paper's figure 4, and plain, as in its figure 3."""
    return {
        prefix + key: value
        for prefix in ("", "plain_")
        for key, value in history(compared(crossings), not prefix).items()
        if key.startswith("late_less")
    }


def by_lag(crossings: Crossings) -> pd.DataFrame:
    lines = []
    for lag_s, headings in zip(crossings.lags_s, crossings.headings_deg.T, strict=True):
        rows = _known(crossings, headings)
        mean, sem = mean_and_error(rows)
        line = {"lag_s": lag_s, "heading_deg": mean, "heading_deg_sem": sem, "crossings": len(rows)}
        lines.append(line | partial_correlation(rows) | history(rows))
    return pd.DataFrame(lines)


def compared(crossings: Crossings) -> pd.DataFrame:
    """With each crossing's mean heading over the lags at which early and late are compared."""
    return _known(crossings, pd.DataFrame(crossings.headings_deg[:, COMPARED]).mean(axis=1).to_numpy())


def threshold_models(crossings: Crossings) -> dict[str, float]:
    """A step in the heading at some peak, against a step and then a slope. Each is given its best threshold."""
    rows = _known(crossings, crossings.headings_deg[:, FITTED])
    count, peaks, values = rows["trajectory"].nunique(), rows["peak"].to_numpy(), rows["value"].to_numpy()
    if count < FEWEST_TRAJECTORIES:
        return {}
    candidates, given = np.quantile(peaks, np.linspace(0, 0.95, CANDIDATES)), (rows["heading_deg"], rows["downwind_mm"])
    step = [(_residuals(values, *given, peaks >= least) ** 2).sum() for least in candidates]
    slope = [(_residuals(values, *given, peaks >= least, peaks * (peaks >= least)) ** 2).sum() for least in candidates]
    f = max(min(step) - min(slope), 0) / max(min(slope), 1e-12) * (count - 6)
    thresholds = {"step_at": candidates[np.argmin(step)], "slope_from": candidates[np.argmin(slope)]}
    return thresholds | {"f": f, "f_p": stats.f.sf(f, 1, count - 6)}


def surge_cast_share(data: Crossings, surge_cast: Crossings, infotaxis: Crossings) -> float:
    """The mix of the two whose late less early change is the data's, as the mean over all pairings by number."""

    def changes(crossings: Crossings) -> pd.DataFrame:
        return compared(crossings).eval("change = value - heading_deg")

    def late_less_early(rows: pd.DataFrame) -> float:
        return float(rows["change"][rows["is_late"]].mean() - rows["change"][~rows["is_late"]].mean())

    searching, by_number = changes(infotaxis), changes(surge_cast).groupby("number")["change"].mean()
    searching = searching[searching["number"].isin(by_number.index)]
    ends = late_less_early(searching), late_less_early(searching.assign(change=searching["number"].map(by_number)))
    return (late_less_early(changes(data)) - ends[0]) / (ends[1] - ends[0])
