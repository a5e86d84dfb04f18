"""A simulated larva that learns from rewards, to give the analyses of learning a known truth."""

import math

from closedloop.compiled import Record, kernel
from closedloop.simulation.state import chance

NAIVE = -1.4
"""The log odds that it turns when a light comes on, before any reward."""
CREDIT_S = 1.5
"""A turn that began within this long gets the credit for a reward."""
MOST = 3.0


@kernel
def logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@kernel
def notice_onset(larva: Record, channel: int) -> None:
    if channel != larva.reward_channel:
        larva.prompted = larva.sensitivity[channel] != 0 and chance(larva) < logistic(NAIVE + larva.expects)
        return
    if larva.turns and larva.t_s - larva.turn_s < CREDIT_S:
        larva.leftward = min(max(larva.leftward + math.copysign(larva.learning_rate, larva.first_side), -MOST), MOST)
    for other in range(larva.channels):
        if other != channel and larva.light_w_m2[other] > 0:
            larva.expects += larva.learning_rate
