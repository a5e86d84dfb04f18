"""What the simulated larva makes of the light: a linear filter, then a saturating nonlinearity.

The filter is the rate of change of the light after four equal low-pass stages. It peaks 0.7 s after a change and is
over by 2.5 s, like the one that Gepner et al. (2015) measured for Or42a larvae.
"""

import numpy as np

from closedloop.compiled import Record, kernel
from closedloop.records import Floats
from closedloop.simulation.state import STAGES

STAGE_S = 0.7 / (STAGES - 1)


def true_filter(lags_s: Floats, signal: str = "level") -> Floats:
    """How the light's level, or its derivative, at each lag raises the drive to turn. Its largest value is ±1."""
    age = np.maximum(-lags_s, 0) / STAGE_S
    weights = -(age**2) * np.exp(-age) * (3 - age if signal == "level" else age)
    scaled: Floats = weights / np.abs(weights).max()
    return scaled


@kernel
def sense(larva: Record, step_s: float) -> None:
    stages = larva.stages
    share = step_s / (STAGE_S + step_s / 2)
    inflow = larva.light_w_m2
    for stage in range(STAGES):  # the trapezoidal rule, which adds no delay of its own
        before = stages[stage]
        stages[stage] += share * (inflow - before)
        inflow = (before + stages[stage]) / 2
    rise = (stages[STAGES - 2] - stages[STAGES - 1]) / STAGE_S
    larva.liking = rise / (abs(rise) + larva.half_response_w_m2_s)
