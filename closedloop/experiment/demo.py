"""Two experiments on the simulated rig, from camera frames to figures."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from closedloop.analysis.dishes import Result
from closedloop.analysis.figures import draw, publish
from closedloop.analysis.figures.style import save
from closedloop.analysis.navigation import navigation
from closedloop.analysis.tta import tta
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
    figures = [save(dict(draw(navigation(sessions)))["navigation-paths"], out / "path.png")]
    turns = 0
    while turns < LEAST_TURNS:
        watch = watcher_for(f"white noise, larva {len(sessions)}")
        sessions.append(run("white-noise", out=out, seed=SEED + len(sessions), fast=True, watch=watch))
        table = tta(sessions[1:]).tables["tta"]
        turns = int(table["turns"][0])
    table["truth"] = true_filter(table["lag_s"].to_numpy())
    publish(Result({"tta": table}, []), out)
    before = table[table["lag_s"].between(-2.5, 0)]
    return Demo(sessions, [*figures, out / "tta.png"], turns, float(np.corrcoef(before["mean"], before["truth"])[0, 1]))
