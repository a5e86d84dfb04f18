"""Averages around turns or any other event, after the run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, by_cohort, gathered, load_study
from closedloop.analysis.landscape import landscape
from closedloop.analysis.triggered import CHOSEN, Trace, Triggered, compare, holm
from closedloop.averaging import Window
from closedloop.averaging.triggered import Signal
from closedloop.files.tables import read_table
from closedloop.session.cohort import Cohort

Of = Literal["light", "field", "speed", "bend"]
Split = Literal["size", "side"]
FEWEST_EVENTS = 10
"""With fewer there is a mean, but no band or test worth having."""
LARGE_DEG = 45.0
UNITS = {"light": "W/m²", "field": "W/m²", "speed": "mm/s", "bend": "°"}


def tta(
    sessions: Sources | Study,
    window: Window | None = None,
    signal: Signal | None = None,
    *,
    of: Of = "light",
    event: str = "turn",
    split: Split | None = None,
    covariance: bool = False,
) -> Result:
    """A curve for each cohort and light, with a test against shifted events, and each group against its control.

    Without a `signal`, each light takes the one that suits its cues. `event` is any name in `events.csv`, or "cast".
    """
    study, window = load_study(sessions), window or Window()
    tables, notes = by_cohort(study, partial(_cohort, window, signal, of, event, split, covariance))
    curves = {
        (cohort, *key): curve
        for cohort, dishes in study.cohorts.items()
        if any(group["control"] for group in dishes[0].session.info["protocol"]["groups"].values())
        for key, curve in _curves(dishes, window, signal, of, event, split).items()
    }
    if comparisons := list(_against_controls(study, curves)):
        table = pd.DataFrame(comparisons)
        tables["tta-controls"].append(table.assign(p_holm=holm(table["p"].to_numpy())))
    return gathered(tables, notes, f"There is no {event} to average.")


def _curves(
    dishes: list[Dish], window: Window, signal: Signal | None, of: Of, event: str, split: Split | None
) -> dict[tuple[str, str], Triggered]:
    """By channel and part."""
    traces = defaultdict(list)
    for dish in dishes:
        for part, events in _events(dish, event, split).items():
            for channel, suits, trace in _traces(dish, of, events):
                traces[channel, part, signal or suits].append(trace)
    return {key[:2]: Triggered(members, replace(window, signal=key[2])) for key, members in traces.items()}


def _cohort(
    window: Window,
    signal: Signal | None,
    of: Of,
    event: str,
    split: Split | None,
    covariance: bool,
    dishes: list[Dish],
    labels: dict[str, Any],
    tables: Tables,
    notes: list[str],
) -> None:
    if not (curves := _curves(dishes, window, signal, of, event, split)):
        notes.append(f"{labels['cohort']} has no {of} that varies, or no {event} to split.")
    for (channel, part), curve in curves.items():
        title = ", ".join(filter(None, [labels["cohort"], channel * (len(dishes[0].light) > 1), part]))
        more = {"curve": title, "event": event, "of": of, "channel": channel, "part": part, "unit": UNITS[of]}
        _tabulate(curve, labels | more, covariance, tables, notes)


def from_tables(
    stimulus: str | Path, events: str | Path, window: Window | None = None, signal: Signal = "level"
) -> Result:
    """Average a table of `t_s,w_m2`, each level held until the next row, around a table of `t_s`."""
    light, turns = read_table(Path(stimulus), ["t_s", "w_m2"]), read_table(Path(events), ["t_s"])
    times_s, names = light.times_s("t_s"), np.full(len(turns.lines), CHOSEN)
    if "event" in turns and "turn" in turns.text("event"):  # such as a session's own events.csv
        names = np.where(turns.text("event") == "turn", CHOSEN, turns.text("event"))
    animals = turns.text("animal") if "animal" in turns else np.zeros(len(names))
    rows = list(zip(turns.numbers("t_s").tolist(), animals, names, strict=True))
    curve = Triggered(
        [Trace(times_s, light.numbers("w_m2"), rows, times_s.max(initial=0.0))],
        replace(window or Window(), signal=signal),
    )
    tables, notes = Tables(list), list[str]()
    labels = {"curve": Path(events).name, "event": "turn", "of": "light", "unit": "W/m²", "animals": len(set(animals))}
    _tabulate(curve, labels, False, tables, notes)
    return gathered(tables, notes, "There is no turn to average.")


def _tabulate(curve: Triggered, labels: dict[str, Any], covariance: bool, tables: Tables, notes: list[str]) -> None:
    average, name, events = curve.average, labels["curve"], f"{labels['event']}s"
    if curve.left_out:
        notes.append(f"{name}: {curve.left_out:,} {events} are left out, as too near a loss, a contact or an end.")
    if not average.events:
        notes.append(f"{name}: there are no {events} to average.")
        return
    is_enough = average.events >= FEWEST_EVENTS
    if not is_enough:
        notes.append(f"{name}: {average.events} {events} are too few for a test, and the band means little.")
    counts = {"turns": average.events, "left_out": curve.left_out, "signal": curve.window.signal}
    labels = (
        {"p": curve.p_value() if is_enough else np.nan}
        | counts
        | {key: labels[key] for key in labels if key != "turns"}
    )
    tables["tta"].append(pd.DataFrame(average.columns() | labels))
    if covariance and is_enough:
        values, vectors, (low, high) = curve.covariance()
        spectrum = {
            "rank": np.arange(1, len(values) + 1),
            "eigenvalue": values[::-1],
            "null_low": low,
            "null_high": high,
        }
        ends = {"lag_s": average.lags_s[average.lags_s <= 0], "first": vectors[:, -1], "last": vectors[:, 0]}
        tables["tta-covariance"].append(pd.DataFrame(spectrum | ends | labels))


def _events(dish: Dish, event: str, split: Split | None) -> dict[str, list[tuple[float, Any, str]]]:
    """By part. An event's size is that of the turn that it is in, which is logged when that ends."""
    events = dish.events
    times_s, animals, names = (events[name].to_numpy() for name in ("t_s", "animal", "event"))
    is_chosen = np.isin(names, ["cast_left", "cast_right"] if event == "cast" else [event])
    is_hiding, parts = np.isin(names, ["lost", "contact", "found"]) & ~is_chosen, np.full(len(names), "", object)
    if split:
        ends = events["value"].where(names == "turn_end", np.where(is_hiding | (names == "head_swap"), np.inf, np.nan))
        sizes = ends.groupby(animals).bfill().reindex(events.index).to_numpy()
        named = (
            np.where(sizes > 0, "left", "right")
            if split == "side"
            else np.where(abs(sizes) > LARGE_DEG, "large", "small")
        )
        parts, is_chosen = named, is_chosen & np.isfinite(sizes)
    found = {}
    for part in sorted(set(parts[is_chosen])) if split else [""]:
        rows = (is_chosen & (parts == part)) | is_hiding
        found[str(part)] = list(
            zip(times_s[rows].tolist(), animals[rows].tolist(), np.where(is_chosen, CHOSEN, names)[rows], strict=True)
        )
    return found


def _traces(dish: Dish, of: Of, events: list[tuple[float, Any, str]]) -> Iterator[tuple[str, Signal, Trace]]:
    if of == "light":
        for channel, (times_s, w_m2) in dish.light.items():
            if len(np.unique(w_m2[times_s < dish.end_s - 0.5])) < 2:  # it is steady
                continue
            suits = dish.arena["channels"][channel]["averaged_as"]
            yield channel, suits, Trace(times_s, w_m2, events, dish.end_s, dish.sequence(channel), id(dish))
        return
    scene = landscape(dish) if of == "field" else None
    if of == "field" and not (scene and scene.surface and scene.unit == UNITS[of]):
        return
    needed = {"field": "head_x_mm", "speed": "speed_mm_s", "bend": "bend_deg"}[of]
    for animal, track in dish.tracks.dropna(subset=needed).groupby("animal"):
        values = track[needed].to_numpy()
        if scene and scene.surface:
            values = np.vectorize(scene.surface, otypes=[float])(values, track["head_y_mm"].to_numpy())
        times_s, own = track["t_s"].to_numpy(), [row for row in events if row[1] == animal]
        centred_s = times_s - np.diff(times_s, prepend=times_s[0]) / 2  # so that holding a frame adds no lag
        yield "", "level", Trace(centred_s, values, own, times_s[-1], id(dish), id(dish))


def _against_controls(study: Study, curves: dict[tuple[Cohort, str, str], Triggered]) -> Iterator[dict[str, Any]]:
    for (cohort, *which), curve in curves.items():
        control = study.cohorts[cohort][0].session.info["protocol"]["groups"].get(cohort.group, {}).get("control")
        for (other, *other_which), other_curve in curves.items():
            is_alike = other._replace(group=cohort.group, genotype=cohort.genotype, retinal=cohort.retinal) == cohort
            if (
                control
                and other.group == control
                and is_alike
                and other_which == which
                and min(curve.average.events, other_curve.average.events)
            ):
                effect, p = compare(curve, other_curve)
                names = {"control": study.labels(other)["cohort"], "channel": which[0], "part": which[1]}
                yield (
                    {"effect_sd": effect, "p": p}
                    | names
                    | {"control_dishes": len(study.cohorts[other])}
                    | study.labels(cohort)
                )
