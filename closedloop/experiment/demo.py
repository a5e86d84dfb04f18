"""Two experiments on the simulated rig, from camera frames to figures."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from closedloop.analysis import tta
from closedloop.analysis.figures import path_over_field, save, triggered_averages
from closedloop.experiment.running import Watcher, run
from closedloop.protocol import load_protocol
from closedloop.session.session import Session
from closedloop.simulation.senses import true_filter

LEAST_TURNS = 300
SEED = 1


@dataclass(frozen=True)
class Demo:
    sessions: list[Session]
    figures: list[Path]
    turns: int
    correlation: float
    """Between the average and the larva's true filter, from −2.5 to 0 s."""


def demo(out: Path, watcher_for: Callable[[str], Watcher | None] = lambda title: None) -> Demo:
    """A larva climbs a gradient. Then larvae crawl under white noise until their average holds enough turns."""
    gradient = load_protocol("gaussian-gradient")
    sessions = [run(gradient, out=out, seed=SEED, fast=True, watch=watcher_for("gradient"))]
    figures = [save(path_over_field(sessions[0], gradient.cue["odor"]), out / "path.png")]
    turns = 0
    while turns < LEAST_TURNS:
        watch = watcher_for(f"white noise, larva {len(sessions)}")
        sessions.append(run("white-noise", out=out, seed=SEED + len(sessions), fast=True, watch=watch))
        result = tta.from_sessions(sessions[1:])
        average = result.curves[0].average
        turns = average.events
    truth = true_filter(average.lags_s)
    before = (average.lags_s >= -2.5) & (average.lags_s <= 0)
    result.table().to_csv(out / "tta.csv", index=False)
    figures.append(save(triggered_averages(result.curves, truth), out / "tta.png"))
    return Demo(sessions, figures, turns, float(np.corrcoef(average.mean[before], truth[before])[0, 1]))
