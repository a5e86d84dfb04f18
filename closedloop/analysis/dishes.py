"""Sessions as dishes, and which dishes belong together."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from closedloop.batch import attempt, each
from closedloop.errors import InputError
from closedloop.records import INSTANT_S, Floats, Rows, TurnDefinition
from closedloop.session import columns
from closedloop.session.cohort import Cohort, cohort_of, sequence_of
from closedloop.session.info import cues_in
from closedloop.session.session import Session, find_folders, that_count

Sources = Iterable[Session | str | Path]
MEASURES = ["centroid_x_mm", "centroid_y_mm", "head_x_mm", "head_y_mm", "heading_deg", "bend_deg", "speed_mm_s"]


@dataclass(frozen=True, eq=False)
class Dish:
    """One arena of one session. Its times count from its own start."""

    session: Session
    arena: dict[str, Any]
    cohort: Cohort
    tracks: pd.DataFrame
    events: pd.DataFrame
    light: dict[str, tuple[Floats, Floats]]
    """For each channel that has a cue: the times and the levels."""
    end_s: float

    @property
    def cues(self) -> dict[str, dict[str, Any]]:
        return cues_in(self.session.info, self.arena)

    def sequence(self, channel: str) -> str:
        return sequence_of(self.session.info, self.arena, channel)


class Study(NamedTuple):
    cohorts: dict[Cohort, list[Dish]]
    notes: list[str]
    """What was left out, and why."""

    def labels(self, cohort: Cohort) -> dict[str, Any]:
        """The columns that name a cohort in a table, with its counts."""
        dishes = self.cohorts[cohort]
        counts = {"dishes": len(dishes), "animals": sum(dish.tracks["animal"].nunique() for dish in dishes)}
        turns = sum(int((dish.events["event"] == "turn").sum()) for dish in dishes)
        return {"cohort": cohort.title(self.cohorts), **cohort._asdict(), **counts, "turns": turns}


def load_study(sources: Sources | Study, unfinished: bool = False, turns: TurnDefinition | None = None) -> Study:
    """Sessions, or folders of them. Only those that completed count, unless `unfinished`. `turns` scores them again."""
    if isinstance(sources, Study):
        return sources
    given = [sources] if isinstance(sources, str | Path | Session) else list(sources)
    found = [source for source in given if isinstance(source, Session)]
    folders = find_folders(source for source in given if not isinstance(source, Session))
    cohorts, (sessions, notes) = defaultdict(list), that_count([*found, *folders], unfinished)
    for session, loaded in zip(sessions, each(partial(attempt, partial(_load, turns)), sessions), strict=True):
        dishes, more = loaded if isinstance(loaded, tuple) else ([], [f"{session.path.name} is left out. {loaded}"])
        notes += more
        for dish in dishes:
            cohorts[dish.cohort].append(dish)
    if not cohorts:
        raise InputError(" ".join(["There is no dish to analyse.", *notes]))
    return Study(dict(sorted(cohorts.items(), key=lambda item: str(item[0]))), notes)


def _load(turns: TurnDefinition | None, session: Session) -> tuple[list[Dish], list[str]]:
    notes: list[str] = []
    return list(_dishes(session, turns, notes)), notes


def _dishes(session: Session, turns: TurnDefinition | None, notes: list[str]) -> Iterable[Dish]:
    info, wanted = session.info, ["t_s", "arena", "animal", *MEASURES, "state", "quality"]
    if turns not in (None, info["protocol"]["turns"]):
        from closedloop.analysis.rescoring import rescore  # compiled code comes with it

        assert turns
        tracks, events, _ = rescore(Session(session.path), turns)
        tracks = tracks[wanted].astype({"state": "category", "quality": "category"})
    else:
        tracks = columns.from_csv(session.path, "tracks", wanted).to_pandas(strings_to_categorical=True)
        events = columns.from_csv(session.path, "events").to_pandas()
    light = columns.from_csv(session.path, "light", ["t_s", "arena", "channel", "w_m2"]).to_pandas()
    by_arena, lit = tracks.groupby("arena", observed=True).indices, light.groupby(["arena", "channel"]).indices
    tracks, events_in = tracks.drop(columns="arena"), events.groupby("arena").indices
    is_end = events["event"].isin(["end", "left"]).to_numpy()
    last_s = columns.from_csv(session.path, "frames", ["t_s"])["t_s"].to_numpy().max(initial=0.0)
    for arena in info["arenas"]:
        name, start_s = arena["name"], arena["start_s"] or 0.0
        if arena["status"] == "empty" or name not in by_arena:
            notes.append(f"{session.path.name}, {name} is left out: no larva was found.")
            continue
        here, happened = tracks.take(by_arena[name]), events.take(own := events_in.get(name, []))
        ends_s = happened["t_s"].to_numpy()[is_end[own]]
        levels = {
            channel: (light["t_s"].to_numpy()[rows] - start_s, light["w_m2"].to_numpy()[rows])
            for channel, played in arena["channels"].items()
            if played["cues"] and (rows := lit.get((name, channel))) is not None
        }
        yield Dish(
            session,
            arena,
            cohort_of(info, arena)._replace(definition=turns or info["protocol"]["turns"]),
            here.assign(t_s=here["t_s"] - start_s).query("t_s >= 0") if start_s else here,
            happened.assign(**{key: happened[key] - start_s for key in ("t_s", "detected_s") if start_s}),
            levels,
            min([last_s, *ends_s]) - start_s,
        )


def held(times_s: Floats, levels: Floats, at_s: Rows) -> Floats:
    """Each level holds until the next, and the first also before its time."""
    return levels[np.maximum(np.searchsorted(times_s, at_s + INSTANT_S, "right") - 1, 0)]


def ratio_with_error(tops: ArrayLike, bottoms: ArrayLike) -> tuple[Floats, Floats]:
    """Summed over dishes, with the standard error from how the dishes differ. NaN where there is too little."""
    top, bottom = np.array(tops, float), np.array(bottoms, float)
    total, count = bottom.sum(axis=0), (bottom > 0).sum(axis=0)
    ratio = top.sum(axis=0) / np.where(total > 0, total, np.nan)
    spread = ((top - ratio * bottom) ** 2).sum(axis=0) * count / np.where(count > 1, count - 1, np.nan)
    return ratio, np.sqrt(spread) / np.where(total > 0, total, np.nan)


Tables = defaultdict[str, list[pd.DataFrame]]
"""The parts of each table, while they are gathered."""


class Result(NamedTuple):
    """What an analysis gives: tables by name, and sentences about them."""

    tables: dict[str, pd.DataFrame]
    notes: list[str]


Part = Callable[[list[Dish], dict[str, Any], Tables, list[str]], None]
"""Analyses one cohort's dishes, given its labels, and adds to the tables and the notes."""


def by_cohort(sessions: Sources | Study, part: Part) -> tuple[Tables, list[str]]:
    """On every core, or on the cluster."""
    study, tables = load_study(sessions), Tables(list)
    notes, jobs = list(study.notes), [(dishes, study.labels(cohort)) for cohort, dishes in study.cohorts.items()]
    for more_tables, more_notes in each(partial(_one_cohort, part), jobs):
        notes += more_notes
        for name, parts in more_tables.items():
            tables[name] += parts
    return tables, notes


def _one_cohort(part: Part, job: tuple[list[Dish], dict[str, Any]]) -> tuple[Tables, list[str]]:
    tables, notes = Tables(list), list[str]()
    part(*job, tables, notes)
    return tables, notes


def gathered(tables: dict[str, list[pd.DataFrame]], notes: list[str], nothing: str, needed: str = "") -> Result:
    """It is an error to have no table, or to lack the one that is `needed`."""
    if not (tables.get(needed) if needed else any(tables.values())):
        raise InputError(" ".join([nothing, *notes]))
    return Result({name: pd.concat(parts, ignore_index=True) for name, parts in tables.items() if parts}, notes)
