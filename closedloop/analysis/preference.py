"""The share of larvae on the preferred half, over time."""

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import Dish, Result, Sources, Study, gathered, load_study, ratio_with_error
from closedloop.averaging.halves import is_preferred
from closedloop.records import Floats


def preference(sessions: Sources | Study, preferred_deg: float | None = None) -> Result:
    """Each second, pooled over dishes, with the error from how they differ beside the binomial one.

    The preferred half is the protocol's, or else the one towards +x.
    """
    study, tables = load_study(sessions), []
    for cohort, dishes in study.cohorts.items():
        told = (dishes[0].session.info["protocol"]["integration"] or {}).get("preferred_deg", 0.0)
        degrees = told if preferred_deg is None else preferred_deg
        at_s = np.arange(int(max(dish.end_s for dish in dishes) + 0.5) + 1, dtype=float)
        preferred, total = np.transpose([_counts(dish, degrees, at_s) for dish in dishes], (1, 0, 2))
        index, sem = ratio_with_error(preferred, total)
        counts = {"preferred": preferred.sum(axis=0).astype(int), "total": total.sum(axis=0).astype(int)}
        binomial = np.sqrt(index * (1 - index) / np.maximum(counts["total"], 1))
        columns = {"t_s": at_s, "index": index, "sem": sem, "binomial_se": binomial, **counts, "preferred_deg": degrees}
        tables.append(pd.DataFrame(columns | study.labels(cohort)))
    return gathered({"preference": tables}, study.notes, "There is no larva to count.")


def _counts(dish: Dish, degrees: float, at_s: Floats) -> tuple[Floats, Floats]:
    """A single larva that left stays counted where it was last seen, since dropping it would bias the index."""
    times_s, x_mm, y_mm = (dish.tracks[name].to_numpy() for name in ("t_s", "centroid_x_mm", "centroid_y_mm"))
    seen = np.isfinite(x_mm)
    frames_s, frame_of = np.unique(times_s[seen], return_inverse=True)
    if not len(frames_s):
        return np.zeros(len(at_s)), np.zeros(len(at_s))
    preferred = is_preferred(x_mm[seen], y_mm[seen], degrees)
    nearest = np.searchsorted((frames_s[1:] + frames_s[:-1]) / 2, at_s)
    counts = (abs(frames_s[nearest] - at_s) <= 1) | ((dish.arena["status"] == "left") & (at_s > frames_s[-1]))
    return np.bincount(frame_of, preferred)[nearest] * counts, np.bincount(frame_of)[nearest] * counts
