"""The turn-triggered average, after the run."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from closedloop.averaging import Average, BlockSums, TriggeredAverage, Window
from closedloop.averaging.triggered import Signal
from closedloop.errors import InputError
from closedloop.files.tables import read_table
from closedloop.session.averages import Kind, Pool, SessionAverages
from closedloop.session.session import Session


@dataclass(frozen=True)
class Curve:
    average: Average
    signal: Signal
    left_out: int
    """Turns whose window touched a loss or an end of the stimulus."""
    labels: dict[str, str | int | bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    curves: list[Curve]
    """One for each set of turns that belong together."""
    notes: list[str]
    """What was left out, and why."""

    def table(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame(
                curve.average.columns() | {"turns": curve.average.events, "signal": curve.signal} | curve.labels
            )
            for curve in self.curves
        ).reset_index(drop=True)


def from_sessions(
    sessions: Iterable[Session],
    window: Window | None = None,
    signal: Signal | None = None,
    unfinished: bool = False,
) -> Result:
    """Average the light that was sent. Without a `signal`, each light takes the one that suits its cues.

    Only sessions that completed count, unless `unfinished` is set.
    """
    pools: dict[Kind, Pool] = {}
    notes = []
    for session in sessions:
        if session.status != "complete" and not unfinished:
            notes.append(f"{session.path.name} is left out: its status is {session.status}. --unfinished takes it in.")
        elif not session.info["channels"]:
            notes.append(f"{session.path.name} is left out: it has no light.")
        else:
            averages = SessionAverages(session.info, window or Window(), signal, pools)
            end_s = session.frames["t_s"].max() if len(session.frames) else 0.0
            averages.feed(session.light, session.events, end_s)
    curves = []
    for number, (kind, pool) in enumerate(pools.items(), 1):
        labels = {"protocol": kind.protocol, "condition": kind.condition, "group": kind.group, "channel": kind.channel}
        counts: dict[str, str | int] = {
            "simulated": kind.simulated,
            "definition": kind.definition,
            "dishes": len(pool.members),
            "curve": number,
        }
        curves.append(Curve(pool.sums.average(), kind.signal, pool.left_out, {**labels, **counts}))
    return _with_turns(curves, notes)


def from_tables(
    stimulus: str | Path, events: str | Path, window: Window | None = None, signal: Signal = "level"
) -> Result:
    """Average a table of `t_s,w_m2`, each level held until the next row, around a table of `t_s`."""
    light, turns = read_table(Path(stimulus), ["t_s", "w_m2"]), read_table(Path(events), ["t_s"])
    window, times_s = replace(window or Window(), signal=signal), light.times_s("t_s")
    sums = BlockSums(window.lags_s)
    average = TriggeredAverage(window, sums)
    average.add_stimulus(times_s, light.numbers("w_m2"))
    names = np.full(len(turns.lines), "turn")
    if "event" in turns and "turn" in turns.text("event"):  # such as a session's own events.csv
        names = turns.text("event")
    animals = turns.text("animal") if "animal" in turns else np.zeros(len(names))
    average.add_events(zip(turns.numbers("t_s").tolist(), animals, names, strict=True))
    average.advance(times_s[-1] if len(times_s) else 0.0)
    return _with_turns([Curve(sums.average(), signal, average.seen - average.used)], [])


def _with_turns(curves: list[Curve], notes: list[str]) -> Result:
    for curve in curves:
        name = f" in {curve.labels['protocol']}, {curve.labels['condition']}" if curve.labels else ""
        if curve.left_out:
            notes.append(f"{curve.left_out} turns{name} are left out: too near a loss or an end of the stimulus.")
        elif not curve.average.events:
            notes.append(f"There are no turns{name}.")
    kept = [curve for curve in curves if curve.average.events]
    if not kept:
        raise InputError(" ".join(["There is no turn to average.", *notes]))
    return Result(kept, notes)
