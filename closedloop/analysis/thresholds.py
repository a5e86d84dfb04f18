"""Each larva's threshold, from the pulses of a `quest` cue at the levels that were really sent."""

from typing import Any

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, by_cohort, gathered, held
from closedloop.stimulus.quest import FEWEST_PULSES, Quest


def thresholds(sessions: Sources | Study) -> Result:
    nothing = "There is no threshold to estimate. That takes a cue of the kind quest."
    return gathered(*by_cohort(sessions, _cohort), nothing)


def _cohort(dishes: list[Dish], labels: dict[str, Any], tables: Tables, notes: list[str]) -> None:
    for dish in dishes:
        for name, cue in dish.cues.items():
            if cue["kind"] == "quest":
                _one(dish, name, Quest(**cue), labels, tables, notes)


def _pulses(dish: Dish, name: str, cue: Quest) -> pd.DataFrame:
    own = dish.events[dish.events["detail"] == name]
    responses = own["value"][own["event"] == "response"].to_numpy()
    onsets_s = own["t_s"][own["event"] == "probe"].to_numpy()[: len(responses)]
    channel, played = next(item for item in dish.arena["channels"].items() if name in item[1]["cues"])
    w_m2 = own["value"][own["event"] == "probe"].to_numpy()[: len(responses)]
    if played["cues"] == [name] and len(responses):  # or else its light cannot be told from the others'
        w_m2 = held(*dish.light[channel], onsets_s + cue.pulse_s / 2)
    return pd.DataFrame({"t_s": onsets_s, "w_m2": w_m2, "response": responses}).dropna()


def _one(dish: Dish, name: str, cue: Quest, labels: dict[str, Any], tables: Tables, notes: list[str]) -> None:
    pulses, posterior, larva = (
        _pulses(dish, name, cue),
        cue.posterior(),
        f"{dish.session.path.name}, {dish.arena['name']}",
    )
    if len(pulses) < FEWEST_PULSES:
        return notes.append(f"{larva}: {len(pulses)} pulses are too few for a threshold.")
    if pulses["response"].nunique() < 2:
        return notes.append(
            f"{larva} {'always' if pulses['response'].any() else 'never'} responded, so it has no threshold."
        )
    for w_m2, response in zip(pulses["w_m2"], pulses["response"], strict=True):
        posterior.update(w_m2, response == 1)
    estimate, names = posterior.estimate(), {"larva": larva, "cue": name}
    is_settled = bool(((dish.events["event"] == "threshold") & (dish.events["detail"] == name)).any())
    is_inside = cue.low_w_m2 <= estimate.threshold_w_m2 <= cue.high_w_m2
    if not is_inside:
        notes.append(f"{larva}: the threshold lies outside the levels that were tried, if it has one. Widen them.")
    row = names | estimate._asdict() | {"pulses": len(pulses), "settled": is_settled and is_inside}
    tables["thresholds"].append(pd.DataFrame([row | {"cohort": labels["cohort"], **dish.cohort._asdict()}]))
    nearest = abs(pulses["w_m2"].to_numpy()[:, None] - posterior.levels).argmin(axis=1)
    counts = {
        key: np.bincount(nearest, weights, len(posterior.levels)).astype(int)
        for key, weights in {"responded": pulses["response"], "pulses": None}.items()
    }
    curve = {"w_m2": posterior.levels, "fitted": posterior.curve(), **counts}
    return tables["thresholds-curves"].append(pd.DataFrame(curve | names | labels))
