"""Bouts of behaviour as a Markov renewal process (Mueller et al. 2019). A state is a label and a bin of duration."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from closedloop.records import Floats, Rows

END_BOUTS = 200
"""At each end of an ethogram, from which the early and the late matrix of the synthetic ones are fitted."""


def find_bouts(animals: Rows, labels: Rows, times_s: Floats, lengths_s: Floats, shortest_s: float) -> pd.DataFrame:
    """From frames in order of animal and time. A label of −1 is unknown, and ends a `stretch`.

    A bout that is too short is dropped, and its neighbours join if they are alike.
    """
    firsts = np.flatnonzero((np.diff(labels, prepend=-2) != 0) | (np.diff(animals, prepend=-1) != 0))
    columns = {"animal": animals[firsts], "label": labels[firsts], "start_s": times_s[firsts], "frame": firsts}
    bouts = pd.DataFrame(columns | {"duration_s": np.add.reduceat(lengths_s, firsts).round(9)})
    bouts = bouts[bouts["duration_s"] >= shortest_s]
    is_new = (bouts["animal"].diff() != 0) | (bouts["label"].diff() != 0)
    bouts = bouts[is_new].assign(duration_s=bouts["duration_s"].groupby(is_new.cumsum()).sum().to_numpy().round(9))
    stretch = ((bouts["animal"].diff() != 0) | (bouts["label"] < 0)).cumsum()
    return bouts.assign(stretch=stretch)[bouts["label"] >= 0].reset_index(drop=True)


def shares(counts: Rows) -> Floats:
    """Each row over its sum. An empty row stays 0."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.asarray(counts / np.where(totals > 0, totals, 1))


class Fit(NamedTuple):
    matrix: Floats
    log_likelihood: float
    parameters: int
    bic: float


def fit(counts: Floats, matrix: Floats, parameters: int) -> Fit:
    log_likelihood = float(xlogy(counts, matrix).sum())
    return Fit(matrix, log_likelihood, parameters, float(np.log(counts.sum()) * parameters - 2 * log_likelihood))


def freedom(allowed: Rows) -> int:
    """The free parameters of a transition matrix with these entries."""
    return int(np.maximum(allowed.sum(axis=-1) - 1, 0).sum())


@dataclass(frozen=True)
class Chain:
    bouts: pd.DataFrame
    labels: int
    bins: int

    @cached_property
    def states(self) -> Rows:
        """Of each bout. Each label's bins hold equal counts, as nearly as equal durations allow."""
        ranks = self.bouts.groupby("label")["duration_s"].rank().to_numpy() - 0.5
        totals = self.bouts.groupby("label")["duration_s"].transform("size").to_numpy()
        return np.asarray(self.bouts["label"].to_numpy() * self.bins + (ranks / totals * self.bins).astype(int))

    def counts(self, chosen: Any = True) -> Floats:
        """Of transitions between states, into the `chosen` bouts."""
        size, follows = self.labels * self.bins, ((self.bouts["stretch"].diff() == 0).to_numpy() & chosen)[1:]
        pairs = (self.states[:-1] * size + self.states[1:])[follows]
        return np.bincount(pairs, minlength=size**2).reshape(size, size).astype(float)

    def by_label(self, counts: Floats) -> Floats:
        return np.asarray(counts.reshape(self.labels, self.bins, self.labels, self.bins).sum(axis=(1, 3)))

    def models(self) -> dict[str, Fit]:
        """The matrix of greatest likelihood, and what endless shuffles of the durations or of the order would give."""
        counts, each = self.counts(), np.bincount(self.states, minlength=self.labels * self.bins)
        block, pairs, is_used = np.ones((self.bins, self.bins)), self.by_label(counts), each > 0
        by_duration = np.kron(shares(pairs), block) * shares(each.reshape(-1, self.bins)).ravel()
        by_order = shares(np.kron(1 - np.eye(self.labels), block) * each)
        binned = freedom(is_used.reshape(-1, self.bins))
        return {
            "observed": fit(counts, shares(counts), freedom((by_duration > 0) & is_used[:, None])),
            "duration_permuted": fit(counts, by_duration, freedom(pairs > 0) + binned),
            "order_permuted": fit(counts, by_order, int(is_used.sum()) - 1),
        }

    @cached_property
    def middle_s(self) -> float:
        """When the average animal has made half its bouts."""
        return float(self.bouts.groupby("animal")["start_s"].median().mean())

    def synthesize(self, animals: int, duration_s: float, seed: int = 0) -> pd.DataFrame:
        """Bouts from a matrix that moves from the early one to the late one by `middle_s`, with real durations."""
        random, of_animal, overall = np.random.default_rng(seed), self.bouts.groupby("animal"), self.counts()
        end = np.minimum(of_animal["label"].transform("size").to_numpy() // 2, END_BOUTS)
        unseen = shares(shares(overall) + 1e-9 * self.models()["order_permuted"].matrix)
        early, late = (
            shares(self.counts(of_animal.cumcount(ascending).to_numpy() < end) + 1e-6 * unseen).cumsum(axis=1)
            for ascending in (True, False)
        )
        order, sizes = np.argsort(self.states, kind="stable"), np.bincount(self.states, minlength=len(overall))
        pool_s, firsts = self.bouts["duration_s"].to_numpy()[order], sizes.cumsum() - sizes
        states, now_s, made = random.choice(self.states[of_animal.head(1).index], animals), np.zeros(animals), []
        while now_s.min() < duration_s:
            lasts_s = pool_s[firsts[states] + random.integers(sizes[states])]
            made.append([np.arange(animals), states // self.bins, now_s, np.minimum(lasts_s, duration_s - now_s)])
            now_s = now_s + lasts_s
            lateness = np.minimum(now_s / max(self.middle_s, 1e-9), 1)[:, None]
            rows = (1 - lateness) * early[states] + lateness * late[states]
            states = (rows > random.random((animals, 1)) * rows[:, -1:]).argmax(axis=1)
        table = pd.DataFrame(
            np.transpose(made, (2, 0, 1)).reshape(-1, 4), columns=["animal", "label", "start_s", "duration_s"]
        )
        return table[table["duration_s"] > 0].astype({"animal": int, "label": int})
