"""How animals turn when they cross a plume."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from closedloop.analysis import surges
from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, by_cohort, gathered, held
from closedloop.analysis.encounters import Crossings, Settings, Trajectory, downwind, find_crossings
from closedloop.analysis.landscape import placement
from closedloop.errors import InputError
from closedloop.files.mistakes import checked
from closedloop.files.tables import read_table
from closedloop.stimulus.fields import FIELDS

LARVA = {"after_s": 10.0, "smooth_s": 1.0}
"""A larva takes about ten times as long as a fly to turn, and its strides need smoothing away."""
NOTHING = "There is no crossing to analyse."


def crossings(sessions: Sources | Study, references: bool = False, **settings: Any) -> Result:
    """For each cohort with a plume. The concentration is the light that was sent. It takes the keys of `Settings`."""
    part = partial(_cohort, checked(Settings, LARVA | settings), searchers() if references else {})
    return _finish(*by_cohort(sessions, part), references)


def _cohort(
    settings: Settings,
    references: dict[str, Crossings],
    dishes: list[Dish],
    labels: dict[str, Any],
    tables: Tables,
    notes: list[str],
) -> None:
    if paths := [path for dish in dishes for path in _trajectories(dish)]:
        _analyse(find_crossings(paths, settings), labels, references, tables, notes)
    else:
        notes.append(f"{labels['cohort']} has no field of the shape plume or puffs.")


def from_tracks(tracks: str | Path, wind_deg: float = 0.0, references: bool = False, **settings: Any) -> Result:
    """From `animal,t_s,x_mm,y_mm,concentration`, and perhaps `z_mm`. Each animal is one trajectory."""
    table, tables, notes = (
        read_table(Path(tracks), ["animal", "t_s", "x_mm", "y_mm", "concentration"]),
        Tables(list),
        list[str](),
    )
    places_mm = np.transpose([table.numbers(name, True) for name in ("x_mm", "y_mm", "z_mm") if name in table])
    (animals, names), times_s, paths = table.codes("animal"), table.numbers("t_s"), []
    places_mm, concentrations = downwind(places_mm, wind_deg), table.numbers("concentration", True)
    for animal, rows in pd.Series(animals).groupby(animals).indices.items():
        rows = rows[np.argsort(times_s[rows], kind="stable")]
        if (twice := rows[1:][np.diff(times_s[rows]) == 0]).size:
            raise InputError(
                f"{table.place(twice[0])}: {names[animal]} has this time twice. Name each trajectory apart."
            )
        paths.append(Trajectory(names[animal], times_s[rows], places_mm[rows], concentrations[rows]))
    found = find_crossings(paths, checked(Settings, settings))
    _analyse(found, {"cohort": table.path.name}, searchers() if references else {}, tables, notes)
    return _finish(tables, notes, references)


def _trajectories(dish: Dish) -> Iterator[Trajectory]:
    for name, cue in [(name, cue) for name, cue in dish.cues.items() if "wind_deg" in cue][:1]:
        channel = next(channel for channel, played in dish.arena["channels"].items() if name in played["cues"])
        wind_deg = cue["wind_deg"] - np.degrees(np.angle(placement(dish, FIELDS.validate_python(cue))[1]))
        for animal, track in dish.tracks.groupby("animal"):
            times_s, places_mm = track["t_s"].to_numpy(), track[["centroid_x_mm", "centroid_y_mm"]].to_numpy()
            w_m2 = held(*dish.light[channel], times_s + np.diff(times_s, append=times_s[-1]) / 2) - cue["baseline_w_m2"]
            yield Trajectory(f"{dish.session.path.name} {animal}", times_s, downwind(places_mm, wind_deg), w_m2)


@cache
def searchers(seed: int = 0) -> dict[str, Crossings]:
    """The paper's three, in its wind tunnel, by its settings."""
    from closedloop.simulation.searchers import SEARCHERS, THRESHOLD  # compiled code comes with it

    settings, found = Settings(threshold=THRESHOLD, margin_mm=300), {}
    for name, fly in SEARCHERS.items():
        found[name] = find_crossings((Trajectory(str(at), *flight) for at, flight in enumerate(fly(seed))), settings)
    return found


def _finish(tables: Tables, notes: list[str], references: bool) -> Result:
    for name, found in searchers().items() if references and tables else ():
        _analyse(found, {"cohort": f"{name} searcher", "simulated": True}, {}, tables, notes)
    return gathered(tables, notes, NOTHING)


def _analyse(
    found: Crossings, labels: dict[str, Any], references: dict[str, Crossings], tables: Tables, notes: list[str]
) -> None:
    name, counts = (
        labels["cohort"],
        {"crossings": len(found.table), "trajectories": found.table["trajectory"].nunique()},
    )
    notes.append(
        f"{name}: {len(found.table):,} of {found.found:,} crossings count, in {counts['trajectories']:,} tracks."
    )
    if not len(found.table):
        return
    tests = surges.threshold_models(found) | (history := surges.history_tests(found))
    if "f" not in tests or not history:
        notes.append(
            f"{name}: there are too few trajectories for {'early against late' if 'f' in tests else 'the tests'}."
        )
    if references and history:
        tests["surge_cast_share"] = surges.surge_cast_share(found, references["surge-cast"], references["infotaxis"])
    labels = {key: value for key, value in labels.items() if key not in ("dishes", "turns")}
    tables["crossings"].append(found.table.assign(cohort=name))
    tables["crossings-heading"].append(surges.by_lag(found).assign(**labels))
    tables["crossings-tests"].append(pd.DataFrame([{"cohort": name} | counts | tests]))
