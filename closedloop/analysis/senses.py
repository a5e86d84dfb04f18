"""What each animal sensed."""

import numpy as np
import pandas as pd

from closedloop.analysis.dishes import held
from closedloop.analysis.landscape import rig_and_inputs
from closedloop.records import BodyPoint
from closedloop.session.session import Session
from closedloop.stimulus.surroundings import agar_c


def sensed(session: Session, at: BodyPoint = "head") -> pd.DataFrame:
    """A row for each row of `tracks`, with the light that fell on one point of the body, and the temperature there.

    Each channel has a column `<channel>_w_m2`: what was sent, times the light's profile. `temperature_c` follows from
    the plate's set points. What depends on an unknown position is NaN.
    """
    info, tracks, light = session.info, session.tracks, session.light
    rig, inputs = rig_and_inputs(session)
    x_mm, y_mm = (tracks[f"{at.removesuffix('point')}_{axis}_mm"].to_numpy() for axis in "xy")
    table = tracks[["frame", "t_s", "arena", "animal"]].copy()
    for channel in info["channels"]:
        w_m2 = np.zeros(len(tracks))
        for arena in (arena["name"] for arena in info["arenas"] if channel in arena["channels"]):
            here, lit = (tracks["arena"] == arena).to_numpy(), light.query("arena == @arena and channel == @channel")
            w_m2[here] = held(np.r_[-np.inf, lit["t_s"]], np.r_[0.0, lit["w_m2"]], tracks["t_s"].to_numpy()[here])
            if profile := rig.profile_of(arena, channel, inputs):
                known = here & np.isfinite(x_mm)
                w_m2[known] *= np.vectorize(profile, otypes=[float])(x_mm[known], y_mm[known])
                w_m2[here & ~known] = np.nan
        table[f"{channel}_w_m2"] = w_m2
    if info["plate_c"]:
        table["temperature_c"] = agar_c(info["plate_c"], x_mm)
    return table
