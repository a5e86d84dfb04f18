"""What each animal sensed."""

from pathlib import Path

import numpy as np
import pandas as pd

from closedloop.files.inputs import Inputs
from closedloop.files.mistakes import checked
from closedloop.files.text import read_bytes
from closedloop.records import INSTANT_S, BodyPoint
from closedloop.rig import Rig
from closedloop.session.session import Session
from closedloop.stimulus.surroundings import agar_c


def sensed(session: Session, at: BodyPoint = "head") -> pd.DataFrame:
    """A row for each row of `tracks`, with the light that fell on one point of the body, and the temperature there.

    Each channel has a column `<channel>_w_m2`: what was sent, times the light's profile. `temperature_c` follows from
    the plate's set points. What depends on an unknown position is NaN.
    """
    info, tracks, light = session.info, session.tracks, session.light
    rig = checked(Rig, info["rig"])
    copies = {Path(original): session.path / "inputs" / Path(copy).name for original, copy in info["inputs"].items()}
    inputs = Inputs({original: read_bytes(copy) for original, copy in copies.items()})
    x_mm, y_mm = (tracks[f"{at.removesuffix('point')}_{axis}_mm"].to_numpy() for axis in "xy")
    table = tracks[["frame", "t_s", "arena", "animal"]].copy()
    for channel in info["channels"]:
        w_m2 = np.zeros(len(tracks))
        for arena in (arena["name"] for arena in info["arenas"] if channel in arena["channels"]):
            here, lit = (tracks["arena"] == arena).to_numpy(), light.query("arena == @arena and channel == @channel")
            rows = np.searchsorted(lit["t_s"], tracks["t_s"][here] + INSTANT_S, "right")
            w_m2[here] = np.r_[0.0, lit["w_m2"]][rows]
            if profile := rig.profile_of(arena, channel, inputs):
                known = here & np.isfinite(x_mm)
                w_m2[known] *= np.vectorize(profile, otypes=[float])(x_mm[known], y_mm[known])
                w_m2[here & ~known] = np.nan
        table[f"{channel}_w_m2"] = w_m2
    if info["plate_c"]:
        table["temperature_c"] = agar_c(info["plate_c"], x_mm)
    return table
