"""The sensory neuron of Schulze et al. (2015), without its slow correction, which the paper prints in two forms."""

import math

import numba

from closedloop.compiled import Array, Record, entry, kernel

ALPHA_1, ALPHA_2 = 0.1, 0.88
BETA_1, BETA_2, BETA_3, BETA_4, BETA_5 = 1731.41, 1.27, 2.48, 1214.08, 13.03
THETA = 0.3
TURN_OFFSET, TURN_SLOPE = -0.3534, -0.1523
SUBSTEPS = 4


@kernel
def _step(adaptation: float, firing_hz: float, w_m2: float, step_s: float) -> tuple[float, float]:
    """It is stiff, so each step is implicit."""
    step_s /= SUBSTEPS
    for _ in range(SUBSTEPS):
        adaptation = (adaptation + step_s * ALPHA_1 * w_m2) / (1 + step_s * ALPHA_2)
        pushed = firing_hz + step_s * BETA_1 * w_m2 / (BETA_2 + w_m2 + BETA_3 * adaptation)
        low, high = 0.0, pushed
        for _ in range(24):
            rate = (low + high) / 2
            if rate + step_s * (BETA_4 * rate**2 / (rate**2 + THETA**2) + BETA_5 * rate) < pushed:
                low = rate
            else:
                high = rate
        firing_hz = (low + high) / 2
    return adaptation, firing_hz


@kernel
def fire(larva: Record, w_m2: float, step_s: float) -> None:
    larva.adaptation, larva.firing_hz = _step(larva.adaptation, larva.firing_hz, w_m2, step_s)


@entry(numba.float64[::1], numba.float64, numba.float64[::1])
def firing_rates(w_m2: Array, step_s: float, firing_hz: Array) -> None:
    adaptation = rate = 0.0
    for index in range(len(w_m2)):
        adaptation, rate = _step(adaptation, rate, w_m2[index], step_s)
        firing_hz[index] = rate


@kernel
def turn_rate_hz(larva: Record) -> float:
    """The rate that gives the paper's logistic chance of a turn within one second."""
    return math.log1p(math.exp(TURN_OFFSET + TURN_SLOPE * larva.firing_hz))
