"""Turn rate and speed around the light's steps and pulses, or through a frozen sequence."""

from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, by_cohort, gathered, ratio_with_error
from closedloop.analysis.runs import STEP_S, lives
from closedloop.errors import InputError
from closedloop.records import Floats, Rows

Align = Literal["on", "off", "start"]


def response(
    sessions: Sources | Study, align: Align = "on", before_s: float = 5.0, after_s: float = 15.0, bin_s: float = 0.5
) -> Result:
    """Around each rise or fall of the light by over half its range, or from the start. Errors are across dishes."""
    if not (before_s >= 0 and after_s > 0 and bin_s >= STEP_S and (before_s + after_s) / bin_s <= 10_000):
        raise InputError(
            f"before_s and after_s cannot be negative, and bin_s is from {STEP_S} s, for 10,000 bins at most."
        )
    part = partial(_cohort, align, before_s, after_s, bin_s)
    return gathered(*by_cohort(sessions, part), "There is no light to align to.")


def _cohort(
    align: Align,
    before_s: float,
    after_s: float,
    bin_s: float,
    dishes: list[Dish],
    labels: dict[str, Any],
    tables: Tables,
    notes: list[str],
) -> None:
    bin_s = (per_bin := round(bin_s / STEP_S)) * STEP_S
    first, last = (0.0, max(dish.end_s for dish in dishes)) if align == "start" else (-before_s, after_s)
    lags = (np.arange(round(first / bin_s), max(round(last / bin_s), 1)) * per_bin)[:, None] + np.arange(per_bin)
    for channel in dishes[0].light:
        sums = np.array([_sums(dish, channel, align, lags) for dish in dishes])
        if not sums[:, 1].any():
            notes.append(f"{labels['cohort']}: the light {channel} has no step to align to.")
            continue
        columns = {"lag_s": lags.mean(axis=1) * STEP_S}
        for name, row in (("turns_per_min", 0), ("speed_mm_s", 2), ("w_m2", 4)):
            columns[name], columns[f"{name}_sem"] = ratio_with_error(sums[:, row], sums[:, row + 1])
        title = labels["cohort"] + f", {channel}" * (len(dishes[0].light) > 1)
        tables["response"].append(pd.DataFrame(columns | {"curve": title, "channel": channel, "align": align} | labels))


def _sums(dish: Dish, channel: str, align: Align, lags: Rows) -> Floats:
    """For each bin: turns and minutes run, speeds and their count, and light and its count."""
    (times_s, w_m2), length = dish.light[channel], int(dish.end_s / STEP_S) + 1
    course = np.zeros((6, length))
    for life in lives(dish):
        course[0, life.steps], course[1, life.steps] = (
            course[0, life.steps] + life.turns,
            course[1, life.steps] + STEP_S / 60,
        )
    moving = dish.tracks.dropna(subset="speed_mm_s")
    steps = np.minimum((moving["t_s"] / STEP_S).round().astype(int), length - 1)
    course[2], course[3] = np.bincount(steps, moving["speed_mm_s"], length), np.bincount(steps, minlength=length)
    knots_s = np.r_[times_s, max(times_s[-1], length * STEP_S)]
    doses = np.interp(np.arange(length + 1) * STEP_S, knots_s, np.r_[0, np.cumsum(w_m2 * np.diff(knots_s))])
    course[4], course[5] = np.diff(doses) / STEP_S, 1
    jumps = np.diff(w_m2, prepend=0) * (1 if align == "on" else -1)
    marks_s = np.zeros(1) if align == "start" else times_s[(jumps > w_m2.max() / 2) & (times_s < dish.end_s)]
    total = np.zeros((6, len(lags)))
    for mark in np.ceil(marks_s / STEP_S - 0.02).astype(int):
        total += (course.take(mark + lags, axis=1, mode="clip") * ((mark + lags >= 0) & (mark + lags < length))).sum(
            axis=2
        )
    return total
