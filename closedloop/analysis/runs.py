"""When each animal was running, and so could begin a turn."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from closedloop.analysis.dishes import Dish
from closedloop.records import Floats

STEP_S = 0.1


class Life(NamedTuple):
    """One animal, in steps of STEP_S."""

    steps: Any
    """Those in which it was running and in clear view."""
    rows: Any
    """For each, the position of its frame in the dish's tracks."""
    turns: Any
    """Whether a turn began in each."""
    since_s: Any
    """How long it had been running."""
    sizes_deg: Floats
    """Of the turn that began, where that is known."""


def lives(dish: Dish) -> Iterator[Life]:
    """A turn is seen only after its onset, and the time between is no part of the run."""
    tracks, events = dish.tracks, dish.events
    all_s, at_s = tracks["t_s"].to_numpy(), np.arange(int(dish.end_s / STEP_S) + 1) * STEP_S
    runs = ((tracks["state"] == "run") & (tracks["quality"] == "ok")).to_numpy()
    names, animals, onsets_s, seen_s, values = (
        events[name].to_numpy() for name in ("event", "animal", "t_s", "detected_s", "value")
    )
    for animal, rows in tracks.groupby("animal").indices.items():
        nearest = rows[np.clip(np.searchsorted(all_s[rows], at_s - STEP_S / 2, "right") - 1, 0, None)]
        is_running = runs[nearest] & (at_s <= all_s[rows[-1]]) & (at_s >= all_s[rows[0]])
        own = np.flatnonzero((animals == animal) & ((names == "turn") | (names == "turn_end")))
        turns, sizes_deg = np.zeros(len(at_s), bool), np.full(len(at_s), np.nan)
        for index, following in zip(own, [*own[1:], -1], strict=False):
            step = min(round(onsets_s[index] / STEP_S), len(at_s) - 1)
            if names[index] == "turn" and step >= 0:
                turns[step] = True
                sizes_deg[step] = values[following] if following >= 0 and names[following] == "turn_end" else np.nan
                is_running[step + 1 : int(seen_s[index] / STEP_S) + 2] = False
        steps = np.flatnonzero(is_running)
        last_pause = np.maximum.accumulate(np.where(is_running, 0, np.arange(len(at_s))))
        yield Life(steps, nearest[steps], turns[steps], (steps - last_pause[steps]) * STEP_S, sizes_deg[steps])
