"""How larvae find a source: by when they turn, which way, and how their runs curve."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, by_cohort, gathered, ratio_with_error
from closedloop.analysis.landscape import Landscape, landscape
from closedloop.analysis.runs import STEP_S, lives
from closedloop.records import Floats
from closedloop.stimulus.context import Geometry

BINS, DISTANCE_BIN_S = 12, 5.0
MOST_PATHS, PATH_STEP_S = 10, 0.5
CURVE_STEPS = 10
"""Weathervaning is the change of heading over this many steps, which is more than a stride."""
MEASURES = ("turns_per_min", "left_share", "weathervaning_deg_s", "speed_mm_s", "run_s", "run_mm")


def navigation(sessions: Sources | Study, source_mm: tuple[float, float] | None = None) -> Result:
    """A bearing is the angle from the heading to the source, positive to the left. Errors are across dishes."""
    return gathered(*by_cohort(sessions, partial(_cohort, source_mm)), "There is no source to navigate to.")


def _cohort(
    source_mm: tuple[float, float] | None, dishes: list[Dish], labels: dict[str, Any], tables: Tables, notes: list[str]
) -> None:
    first = landscape(dishes[0])
    if source_mm:
        first = Landscape(first.surface if first else None, first.unit if first else "", complex(*source_mm))
    if first is None:
        notes.append(f"{labels['cohort']} has no source or gradient. --source-mm gives one.")
        return
    is_placed = not source_mm and any(cue.get("placed_by") == "start" for cue in dishes[0].cues.values())
    scenes = [(landscape(dish) or first) if is_placed else first for dish in dishes]
    sums = np.array([_by_bearing(dish, scene.source) for dish, scene in zip(dishes, scenes, strict=True)])
    columns = {"bearing_deg": (np.arange(BINS) + 0.5) * 360 / BINS - 180}
    for index, name in enumerate(MEASURES):
        columns[name], columns[f"{name}_sem"] = ratio_with_error(sums[:, index, 0], sums[:, index, 1])
    tables["navigation-bearing"].append(pd.DataFrame(columns | labels))
    tables["navigation-distance"].append(pd.DataFrame(_distance(dishes, scenes) | labels))
    tables["navigation-paths"].append(_paths(dishes[:1] if is_placed else dishes).assign(**labels))
    if first.surface:
        reach_mm = max(np.nanmax(abs(_places(dish).view(float)), initial=45.0) for dish in dishes)
        x_mm, y_mm = np.meshgrid(*[np.linspace(-reach_mm, reach_mm, 61)] * 2)
        values = Geometry(size_mm=(2 * reach_mm,) * 2, round=False).sample(first.surface, 61)
        field = {"x_mm": x_mm.ravel(), "y_mm": y_mm.ravel(), "value": values.ravel(), "unit": first.unit}
        tables["navigation-field"].append(pd.DataFrame(field | {"cohort": labels["cohort"]}))


def _places(dish: Dish) -> Any:
    return dish.tracks["centroid_x_mm"].to_numpy() + 1j * dish.tracks["centroid_y_mm"].to_numpy()


def _by_bearing(dish: Dish, source: complex) -> Floats:
    """For each measure and bin: the sum, and what it is divided by. A run counts at its mean bearing."""
    places, headings = _places(dish), np.exp(1j * np.radians(dish.tracks["heading_deg"].to_numpy()))
    speeds, sums = dish.tracks["speed_mm_s"].to_numpy(), np.zeros((len(MEASURES), 2, BINS))
    for life in lives(dish):
        heading, speed = headings[life.rows], speeds[life.rows]
        bearing = np.exp(1j * np.angle((source - places[life.rows]) * heading.conj()))
        later = np.minimum(np.arange(len(heading)) + CURVE_STEPS, len(heading) - 1)
        is_steady = (life.steps[later] - life.steps == CURVE_STEPS) & (life.since_s > 2)  # the body has left its turn
        curving = np.where(
            is_steady, np.degrees(np.angle(heading[later] * heading.conj())) / (CURVE_STEPS * STEP_S), np.nan
        )
        firsts = np.flatnonzero(np.diff(life.steps, prepend=-9) > 1)
        run_bearing, run_s, run_mm = (
            np.add.reduceat(values, firsts) if len(firsts) else firsts
            for values in (bearing, np.full(len(speed), STEP_S), np.nan_to_num(speed) * STEP_S)
        )
        values = [life.turns * 60 / STEP_S, (np.sign(life.sizes_deg) + 1) / 2, curving, speed, run_s, run_mm]
        for index, (each, toward) in enumerate(zip(values, [bearing] * 4 + [run_bearing] * 2, strict=True)):
            known = np.isfinite(each)
            bins = ((np.angle(toward[known]) + np.pi) / (2 * np.pi) * BINS).astype(int) % BINS
            sums[index] += np.bincount(bins, each[known], BINS), np.bincount(bins, minlength=BINS)
    return sums


def _distance(dishes: list[Dish], scenes: list[Landscape]) -> dict[str, Any]:
    """On a slope, it is how far downhill of the centre they are."""
    count, tops, bottoms = int(max(dish.end_s for dish in dishes) / DISTANCE_BIN_S) + 1, [], []
    for dish, scene in zip(dishes, scenes, strict=True):
        distances = abs(_places(dish) - scene.source) - abs(scene.source) * scene.is_slope
        known = np.isfinite(distances)
        bins = np.minimum(dish.tracks["t_s"].to_numpy()[known] / DISTANCE_BIN_S, count - 1).astype(int)
        tops.append(np.bincount(bins, distances[known], count))
        bottoms.append(np.bincount(bins, minlength=count).astype(float))
    mean, sem = ratio_with_error(tops, bottoms)
    return {"t_s": (np.arange(count) + 0.5) * DISTANCE_BIN_S, "distance_mm": mean, "distance_mm_sem": sem}


def _paths(dishes: list[Dish]) -> pd.DataFrame:
    paths: list[pd.DataFrame] = []
    for dish in dishes:
        for _, track in list(dish.tracks.groupby("animal"))[: MOST_PATHS - len(paths)]:
            sparse = track[~(track["t_s"] // PATH_STEP_S).duplicated()]
            paths.append(sparse[["t_s", "centroid_x_mm", "centroid_y_mm"]].assign(path=len(paths)))
        if len(paths) == MOST_PATHS:
            break
    return pd.concat(paths)
