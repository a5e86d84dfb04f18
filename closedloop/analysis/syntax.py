"""The order of behaviours: whether it depends on how long they last, on the time in the run, and on the light."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, by_cohort, gathered, held
from closedloop.analysis.markov import Chain, find_bouts, fit, freedom, shares
from closedloop.errors import InputError
from closedloop.files.tables import read_table
from closedloop.records import Floats, Rows, State

SHORTEST_S, BINS = 0.167, 3
MOST_STATES, FEWEST_TRANSITIONS, SLICES = 600, 30, 30
STATES = [state.name.lower() for state in State if state is not State.UNKNOWN]
NOTHING = "There are too few changes of behaviour for a syntax."


def syntax(sessions: Sources | Study, shortest_s: float = SHORTEST_S, bins: int = BINS) -> Result:
    """Of the larvae's states, for each cohort."""
    return gathered(*by_cohort(sessions, partial(_cohort, shortest_s, bins)), NOTHING)


def _cohort(
    shortest_s: float, bins: int, dishes: list[Dish], labels: dict[str, Any], tables: Tables, notes: list[str]
) -> None:
    is_first, codes, times_s, lengths_s, is_lit = map(np.concatenate, zip(*map(_frames, dishes), strict=True))
    bouts = find_bouts(is_first.cumsum() - 1, codes, times_s, lengths_s, shortest_s)
    _analyse(bouts, STATES, bins, is_lit, labels, tables, notes)


def from_labels(labels: str | Path, fps: float, shortest_s: float = SHORTEST_S, bins: int = BINS) -> Result:
    """From `animal,label`, a row a frame, and perhaps `light` (0 or above). An empty label is unknown."""
    if not 0 < fps < np.inf:
        raise InputError(f"The frame rate is {fps:g}, and must be above 0.")
    table = read_table(Path(labels), ["animal", "label"])
    (animals, names), (codes, words) = table.codes("animal"), table.codes("label", with_gaps=True)
    tables, notes, order = Tables(list), list[str](), np.argsort(animals, kind="stable")
    if words:
        sizes, in_order = np.bincount(animals), sorted(words)
        codes = np.array([*map({word: at for at, word in enumerate(in_order)}.get, words), -1])[codes[order]]
        times_s = (np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)) / fps
        bouts = find_bouts(animals[order], codes, times_s, np.full(len(order), 1 / fps), shortest_s)
        is_lit = table.numbers("light")[order] > 0 if "light" in table else np.zeros(len(order), bool)
        _analyse(bouts, in_order, bins, is_lit, {"cohort": table.path.name, "animals": len(names)}, tables, notes)
    return gathered(tables, notes, NOTHING)


def _frames(dish: Dish) -> tuple[Rows, Rows, Floats, Floats, Rows]:
    """Animal by animal: whether each frame is its first, and the frame's state, time, length and light.

    The light is on where it is over a twentieth of the way from its lowest to its highest.
    """
    order = np.argsort(animals := dish.tracks["animal"].to_numpy(), kind="stable")
    is_first, times_s = np.diff(animals[order], prepend=-1) != 0, dish.tracks["t_s"].to_numpy()[order]
    states = pd.Categorical(dish.tracks["state"]).set_categories(STATES).codes[order].astype(int)
    lengths_s = np.where(np.roll(is_first, -1), 0, np.roll(times_s, -1) - times_s)
    w_m2 = sum((held(*levels, times_s - 1e-3) for levels in dish.light.values()), np.zeros(len(times_s)))
    return is_first, states, times_s, lengths_s, w_m2 > w_m2.min() + np.ptp(w_m2) / 20


def _analyse(
    bouts: pd.DataFrame,
    words: list[str],
    bins: int,
    is_lit: Rows,
    labels: dict[str, Any],
    tables: Tables,
    notes: list[str],
) -> None:
    used, codes = np.unique(bouts["label"], return_inverse=True)
    words, name = [words[code] for code in used], labels["cohort"]
    if not 0 < bins * max(len(words), 1) <= MOST_STATES:
        raise InputError(f"{name} has {len(words):,} labels in {bins} bins, and the limit is {MOST_STATES} in all.")
    chain = Chain(bouts.assign(label=codes), len(words), bins)
    if (transitions := int((bouts["stretch"].diff() == 0).sum())) == 0:
        return notes.append(f"{name}: no behaviour is followed by another.")
    counts = chain.counts()
    tables["transitions"].append(_pairs(words, chain.by_label(counts)).assign(**labels))
    if transitions < FEWEST_TRANSITIONS:
        return notes.append(f"{name}: {transitions} transitions are too few to compare models.")
    models, states = chain.models(), [f"{word} {bin + 1}" for word in words for bin in range(bins)]
    nulls = {model: fitted.matrix.ravel() for model, fitted in models.items() if model != "observed"}
    tables["syntax-states"].append(_pairs(states, counts, **nulls).assign(**labels))
    rows = [{"model": model, **fitted._asdict()} for model, fitted in models.items()]
    tables["syntax-models"].append(pd.DataFrame(rows).drop(columns="matrix").assign(cohort=name))
    gain = models["duration_permuted"].bic - models["observed"].bic
    verdict = "depends" if gain > 0 else "is not shown to depend"
    notes.append(f"{name}: what comes next {verdict} on how long a bout lasted (BIC gains {gain:,.0f}).")
    splits = {
        ("early", "late"): bouts["start_s"].to_numpy() > chain.middle_s,
        ("light off", "light on"): is_lit[bouts["frame"]],
    }
    for parts, is_second in splits.items():
        halves = np.array([chain.by_label(chain.counts(chosen)) for chosen in (~is_second, is_second)])
        if halves.sum(axis=(1, 2)).min() >= FEWEST_TRANSITIONS / 2:
            tables["syntax-parts"] += [
                _pairs(words, half).assign(part=part, **labels) for part, half in zip(parts, halves, strict=True)
            ]
            verdict = "differ" if (gain := _gain_of_splitting(halves)) > 0 else "are not shown to differ"
            notes.append(f"{name}: the transitions of {' and '.join(parts)} {verdict} (BIC gains {gain:,.0f}).")
    return _synthesize(chain, words, labels, tables)


def _gain_of_splitting(halves: Floats) -> float:
    whole = halves.sum(axis=0)
    return fit(whole, shares(whole), freedom(whole > 0)).bic - fit(halves, shares(halves), 2 * freedom(whole > 0)).bic


def _pairs(words: list[str], counts: Floats, **more: Floats) -> pd.DataFrame:
    """Every pair of different labels, or of their states."""
    first, second = np.divmod(np.arange(counts.size), len(words))
    names = {"from": np.take(words, first), "to": np.take(words, second)}
    table = pd.DataFrame(names | {"count": counts.ravel().astype(int), "probability": shares(counts).ravel()} | more)
    return table[first != second]


def _synthesize(chain: Chain, words: list[str], labels: dict[str, Any], tables: Tables) -> None:
    bouts = chain.bouts
    ends_s = (bouts["start_s"] + bouts["duration_s"]).groupby(bouts["animal"]).max()
    made = chain.synthesize(len(ends_s), duration_s := ends_s.median())
    tables["syntax-synthetic"].append(made.assign(label=np.take(words, made["label"]), cohort=labels["cohort"]))
    edges_s, progress = np.linspace(0, duration_s, SLICES + 1), {}
    for source, these in {"observed": bouts, "synthetic": made}.items():
        spent_s = np.zeros((SLICES + 1, len(words)))
        codes, starts_s, durations_s = (these[name].to_numpy() for name in ("label", "start_s", "duration_s"))
        for row, edge_s in zip(spent_s, edges_s, strict=True):
            row[:] = np.bincount(codes, (edge_s - starts_s).clip(0, durations_s), len(words))
        progress[source] = shares(np.diff(spent_s, axis=0)).ravel()
    places = {"t_s": np.repeat(edges_s[1:] - edges_s[1] / 2, len(words)), "label": words * SLICES}
    tables["syntax-progress"].append(pd.DataFrame(places | progress | labels))
