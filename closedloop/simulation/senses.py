"""What the simulated larva makes of light, odor and heat: a linear filter for each, a weighted sum, then saturation.

The filter is the rate of change of the input after four equal low-pass stages. It peaks 0.7 s after a change and is
over by 2.5 s, like the one that Gepner et al. (2015) measured for Or42a larvae.
"""

import math

import numpy as np

from closedloop.compiled import Array, Record, kernel
from closedloop.records import Floats
from closedloop.simulation.neuron import fire, turn_rate_hz
from closedloop.simulation.state import HEAT, LIGHT, ODOR, SENSES, STAGES, size

STAGE_S = 0.7 / (STAGES - 1)
ODOR_W_M2, HEAT_W_M2_C = 0.3, 0.014
"""The light that an odor's peak, and one degree, are worth. They are chosen to give preference indices near 0.8."""
COMFORT_C = 22.0
QUIET_W_M2, JITTER_S = 0.05, 5.0
"""A sense's own noise, and the time over which it judges that of its input."""


def true_filter(lags_s: Floats, signal: str = "level") -> Floats:
    """How the light's level, or its derivative, at each lag raises the drive to turn. Its largest value is ±1."""
    age = np.maximum(-lags_s, 0) / STAGE_S
    weights = -(age**2) * np.exp(-age) * (3 - age if signal == "level" else age)
    scaled: Floats = weights / np.abs(weights).max()
    return scaled


@kernel
def sense(larva: Record, profiles: Array, step_s: float) -> None:
    head = larva.spine[0] if larva.cast == 0 else larva.midline[0]
    light = _light(larva, profiles, head)
    _filter(larva, LIGHT, light, step_s)
    if larva.odors:
        _filter(larva, ODOR, _odor(larva, head), step_s)
    if larva.slope_c_mm:
        _filter(larva, HEAT, -HEAT_W_M2_C * abs(larva.middle_c + larva.slope_c_mm * head.real - COMFORT_C), step_s)
    if larva.neuron:
        fire(larva, max(light, 0.0) * larva.neuron_scale, step_s)
        larva.own_rate_hz = turn_rate_hz(larva)
    elif larva.is_fitted:
        _follow_fitted_model(larva, light)
    _weigh(larva)


@kernel
def _follow_fitted_model(larva: Record, light: float) -> None:
    history, drive = larva.history, larva.offset
    if larva.t_s >= larva.ticks / 10:
        for lag in range(len(history) - 1, 0, -1):
            history[lag] = history[lag - 1] if larva.ticks > 1 else light
        history[0], larva.ticks = light, larva.ticks + 1
    for lag in range(len(history)):
        drive += larva.weights[lag] * history[lag]
    larva.own_rate_hz = larva.floor_hz + larva.top_hz / (1 + math.exp(-drive)) + 1e-12


@kernel
def _light(larva: Record, profiles: Array, head: complex) -> float:
    total = 0.0
    for channel in range(larva.channels):
        index = larva.profile[channel]
        share = 1.0 if index < 0 else _interpolate(profiles[index], head * (1 / larva.profile_mm) + 0.5 + 0.5j)
        total += larva.sensitivity[channel] * larva.light_w_m2[channel] * share
    return total


@kernel
def _interpolate(grid: Array, place: complex) -> float:
    """`place` runs from 0 to 1 across the grid."""
    last = len(grid) - 1
    x, y = min(max(place.real, 0.0), 0.999999) * last, min(max(place.imag, 0.0), 0.999999) * last
    column, row = int(x), int(y)
    below = grid[row, column] + (grid[row, column + 1] - grid[row, column]) * (x - column)
    above = grid[row + 1, column] + (grid[row + 1, column + 1] - grid[row + 1, column]) * (x - column)
    return float(below + (above - below) * (y - row))


@kernel
def _odor(larva: Record, head: complex) -> float:
    total = 0.0
    for odor in range(larva.odors):
        total += math.exp(-0.5 * (size(head - larva.odor_at[odor]) / larva.odor_sigma_mm[odor]) ** 2)
    return ODOR_W_M2 * total


@kernel
def _filter(larva: Record, which: int, inflow: float, step_s: float) -> None:
    stages = larva.stages[which]
    if which != LIGHT and larva.t_s <= step_s:  # these were there before the larva was
        stages[:] = inflow
    larva.jitter[which] += ((inflow - stages[0]) ** 2 - larva.jitter[which]) * step_s / JITTER_S
    share = step_s / (STAGE_S + step_s / 2)
    for stage in range(STAGES):  # the trapezoidal rule, which adds no delay of its own
        before = stages[stage]
        stages[stage] += share * (inflow - before)
        inflow = (before + stages[stage]) / 2
    larva.rises[which] = (stages[STAGES - 2] - stages[STAGES - 1]) / STAGE_S


@kernel
def _weigh(larva: Record) -> None:
    """By reliability, the quietest sense that has a cue counts in full, and the others by the inverse of variance."""
    least = larva.jitter[LIGHT]
    if larva.odors:
        least = min(least, larva.jitter[ODOR])
    if larva.slope_c_mm:
        least = min(least, larva.jitter[HEAT])
    for which in range(SENSES if larva.by_reliability else 0):
        larva.rises[which] *= (QUIET_W_M2**2 + least) / (QUIET_W_M2**2 + larva.jitter[which])
    larva.liking = saturated(larva, larva.rises[LIGHT] + larva.rises[ODOR] + larva.rises[HEAT])


@kernel
def saturated(larva: Record, rise: float) -> float:
    return float(rise / (abs(rise) + larva.half_response_w_m2_s))
