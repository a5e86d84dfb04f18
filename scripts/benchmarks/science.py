"""Whether the whole loop recovers what the simulated larva is known to do."""

import tempfile

import numpy as np
import pandas as pd

import closedloop
from closedloop.analysis.tta import tta
from closedloop.experiment.stand_in import simulated_rig
from closedloop.simulation.senses import true_filter
from scripts.benchmarks.report import report


def distance_mm(out: str, connected: bool, seed: int) -> float:
    protocol = closedloop.load_protocol("gaussian-gradient")
    rig = simulated_rig(protocol).model_dump()
    rig["light"]["red"]["connected"] = connected
    late = closedloop.run(protocol, rig=closedloop.Rig(**rig), out=out, seed=seed, fast=True).tracks.query("t_s > 150")
    x_mm, y_mm = protocol.cue["odor"].center_mm
    return float(np.hypot(late["centroid_x_mm"] - x_mm, late["centroid_y_mm"] - y_mm).mean())


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        for connected in (True, False):
            distances_mm = [distance_mm(out, connected, seed) for seed in range(8)]
            name = f"light {'connected' if connected else 'disconnected'}, 8 larvae"
            report(f"{name}: mm from the peak after 150 s (SD {np.std(distances_mm):.1f})", np.mean(distances_mm))
        protocol = closedloop.load_protocol("white-noise").model_copy(update={"duration_s": 9000})
        session = closedloop.run(protocol, out=out, seed=7, fast=True)
        table = tta([session]).tables["tta"]
        before = table[table["lag_s"].between(-2.5, 0)]
        match = np.corrcoef(before["mean"], true_filter(before["lag_s"].to_numpy()))[0, 1]
        report(f"correlation of the average of {table['turns'][0]} turns with the true filter", match, at_least=0.9)
        online = pd.read_csv(session.path / "tta.csv")
        report(
            "largest difference of on-line from offline (W/m²)",
            abs(online["mean"] - table["mean"]).max(),
            at_most=1e-12,
        )
