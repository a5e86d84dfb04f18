"""The classifier against the simulated larva's true turns, and across frame rates on real crawls."""

import tempfile
from typing import get_args

import numpy as np
from numpy.typing import NDArray

import closedloop
from closedloop.analysis.tta import tta
from closedloop.behavior import Classifier
from closedloop.experiment.stand_in import simulated_rig
from closedloop.records import TurnDefinition
from closedloop.rig import Larva, Rig, SimulatedCamera
from closedloop.simulation.camera import WorldCamera
from closedloop.simulation.world import World
from scripts.benchmarks.footage import CRAWL_FPS, STYLES, Studio, crawls
from scripts.benchmarks.report import report

MATCH_S = 0.6


def turn_times(frames, fps: float, mm_per_px: float, definitions=("closedloop",)) -> list[list[float]]:
    tracker, classifiers = closedloop.Tracker(mm_per_px), [Classifier(1, name) for name in definitions]
    found = [[] for _ in definitions]
    for number, frame in enumerate(frames):
        poses = tracker.update(frame, number / fps)
        for times_s, classifier in zip(found, classifiers, strict=True):
            times_s += [
                event.t_s for event in classifier.update(poses, number, number / fps)[1] if event.event == "turn"
            ]
    return found


def against_truth(fps: float, duration_s: float, seed: int = 0) -> tuple[float, float, NDArray]:
    """Precision, recall, and the errors of the onsets."""
    world, truth = World(Rig(camera=SimulatedCamera(width_px=700, height_px=700)), seed), set()
    camera = WorldCamera(world, seed)

    def frames():
        for number in range(int(duration_s * fps)):
            world.advance(number / fps)
            truth.add(world.larvae["turn_s"][0])
            yield camera.draw(number)

    (found,) = turn_times(frames(), fps, 0.09)
    errors_s = np.subtract.outer(found, sorted(truth - {0.0}))
    nearest_s = errors_s[np.arange(len(found)), abs(errors_s).argmin(axis=1)]
    is_true = abs(nearest_s) < MATCH_S
    return is_true.mean(), (abs(errors_s).min(axis=0) < MATCH_S).mean(), nearest_s[is_true]


def real_rates(fps: int) -> NDArray:
    """Turns a minute, by each definition."""
    counts = []
    for seed, (outlines, _) in enumerate(crawls()):
        side = int(11 * (2 * abs(outlines).max() + 4))
        studio = Studio((side, side), 11, STYLES["dark field"], seed)
        frames = (studio.draw([outline]) for outline in outlines[:: CRAWL_FPS // fps])
        counts.append([len(times_s) for times_s in turn_times(frames, fps, 1 / 11, get_args(TurnDefinition))])
    return np.sum(counts, axis=0) / sum(len(outlines) for outlines, _ in crawls()) * CRAWL_FPS * 60


def blind_larva(duration_s: float, seed: int = 0) -> tuple[int, NDArray]:
    """Under flicker that adds 76 grey levels: the turns, and how far their average is from flat, in standard errors."""
    protocol = closedloop.load_protocol("white-noise").vary({"duration_s": duration_s})
    rig = simulated_rig(protocol, SimulatedCamera(width_px=600, height_px=600, leak=40, larva=Larva(gain=0)))
    with tempfile.TemporaryDirectory() as out:
        table = tta([closedloop.run(protocol, rig=rig, out=out, seed=seed, fast=True)]).tables["tta"]
    return table["turns"][0], (table["mean"].to_numpy() - 0.95) / (0.95 / table["turns"][0] ** 0.5)


def main() -> None:
    for fps, duration_s in [(5, 7200), (30, 7200), (500, 900)]:
        precision, recall, errors_s = against_truth(fps, duration_s)
        report(f"{fps} fps, {len(errors_s)} turns: precision", precision, at_least=0.95)
        report(f"{fps} fps: recall", recall, at_least=0.95)
        report(f"{fps} fps: median error of the onset (s)", np.median(abs(errors_s)), at_most=0.15)
        report(f"{fps} fps: bias of the onset (s)", abs(errors_s.mean()), at_most=0.05)
    for name, slow, quick in zip(get_args(TurnDefinition), real_rates(8), real_rates(16), strict=True):
        label = f"real crawls, {name}: {slow:.2f} a minute at 8 fps, {quick:.2f} at 16; difference (%)"
        report(label, 100 * abs(slow / quick - 1), at_most=15 if name == "closedloop" else None)
    turns, scores = blind_larva(18_000)
    report(f"a blind larva in a leak, {turns} turns: largest of 41 standard scores", abs(scores).max(), at_most=3.2)
