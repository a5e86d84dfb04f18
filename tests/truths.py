"""Simulated animals whose truth is known, which tests and benchmarks share."""

import numpy as np
import pandas as pd
from scipy.special import expit

from closedloop.analysis.markov import Chain, find_bouts
from closedloop.records import Event, Pose, Quality, State
from closedloop.stimulus import Context, Quest

RUNNING = Pose(*[0] * 15, State.RUN, Quality.OK)


def trials(random, slope, animals=40):
    """Six trials of a paired group that gains `slope` logits in each, and of a flat control. Animals differ."""
    index = pd.MultiIndex.from_product([["paired", "unpaired"], range(animals), range(6)])
    table = index.to_frame(index=False, name=["group", "animal", "trial"])
    logits = (
        -1 + np.repeat(random.normal(0, 0.7, 2 * animals), 6) + slope * table["trial"] * (table["group"] == "paired")
    )
    return table.assign(response=(random.random(len(table)) < expit(logits)).astype(int))


def search(random, threshold, floor, top, slope, most_pulses=400):
    """Play a quest cue to an animal with this Weibull curve. Gives the posterior and the number of pulses."""
    cue, context = Quest(low_w_m2=0.03, high_w_m2=10, every_s=4), Context(1e5)
    runner, posterior, said = cue.runner(context), cue.posterior(), context.stage.said
    runner(-5, RUNNING, ())
    for pulse in range(most_pulses):
        level, _ = runner(t_s := 5.0 * pulse, RUNNING, ())
        turns = random.random() < floor + (top - floor) * (1 - 2 ** -((level / threshold) ** slope))
        runner(t_s + 1, RUNNING, [Event(t_s + 0.9, t_s + 1, 0, 0, "turn")] * int(turns))
        runner(t_s + 3.5, RUNNING, ())
        posterior.update(level, next(value for name, value, _ in reversed(said) if name == "response") == 1)
        if context.stage.is_done:
            break
    return posterior, pulse + 1


def ethograms(random, animals, frames, coupling, labels=6):
    """A row of labels for each animal, at 30 fps. With `coupling`, long bouts favour the next label in line."""
    matrix = random.dirichlet(np.full(labels, 2.0), labels) * (1 - np.eye(labels))
    matrix, now, rows = (
        (matrix / matrix.sum(axis=1, keepdims=True)).cumsum(axis=1),
        random.integers(labels, size=animals),
        [],
    )
    for _ in range(frames // 20):
        lengths = 6 + random.gamma(2, 10 + 2 * now).astype(int)
        rows.append((now, lengths))
        drawn = (matrix[now] > random.random((animals, 1)) * matrix[now, -1:]).argmax(axis=1)
        now = np.where((lengths > 40) & (random.random(animals) < coupling), (now + 1) % labels, drawn)
    return np.array([np.repeat(*own)[:frames] for own in np.transpose(rows, (2, 1, 0))])


def label_table(ethograms):
    animals, frames = ethograms.shape
    return pd.DataFrame(
        {"animal": np.repeat(np.arange(animals), frames), "label": np.take(list("fhabwk"), ethograms.ravel())}
    )


def chain_of(ethograms):
    (animals, frames), lengths_s = np.indices(ethograms.shape).reshape(2, -1), np.full(ethograms.size, 1 / 30)
    return Chain(find_bouts(animals, ethograms.ravel(), frames / 30, lengths_s, 0.167), ethograms.max() + 1, 3)
