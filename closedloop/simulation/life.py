"""What the simulated larva decides: when to stop or turn, and which cast to take."""

import math

import numba
import numpy as np

from closedloop.compiled import Array, Record, entry, kernel, rows_of
from closedloop.simulation.body import crawl, shape, take_cast
from closedloop.simulation.learning import logistic, notice_onset
from closedloop.simulation.senses import saturated, sense
from closedloop.simulation.state import CASTING, HEAT, LARVA, ODOR, RUNNING, STOPPED, chance, rotation, size

LONGEST_STEP_S = 0.025
SHORTEST_RUN_S = 2.5
"""As in MAGAT's definition of a run."""
SWING_S, CAST_S = 0.6, 0.9
SMALLEST_CAST, LARGEST_CAST = math.radians(55), math.radians(110)

CHANGE = np.dtype([("t_s", float), ("arena", int), ("channel", int), ("w_m2", float)], align=True)


@kernel
def _enter(larva: Record, mode: int, lasts_s: float) -> None:
    larva.mode, larva.mode_s, larva.lasts_s = mode, 0.0, lasts_s


@kernel
def _begin_cast(larva: Record, side: float) -> None:
    larva.cast_from = larva.cast
    larva.cast_to = math.copysign(SMALLEST_CAST + (LARGEST_CAST - SMALLEST_CAST) * chance(larva), side)
    _enter(larva, CASTING, CAST_S)


@kernel
def _run(larva: Record, step_s: float) -> None:
    crawl(larva, step_s)
    if larva.mode_s < larva.lasts_s:
        return
    if larva.own_rate_hz:
        apart_from_light = saturated(larva, larva.rises[ODOR] + larva.rises[HEAT])
        turning = larva.own_rate_hz * math.exp(-larva.gain * apart_from_light) * step_s
    else:
        turning = larva.turn_rate_hz * math.exp(-larva.gain * larva.liking) * step_s
    draw = chance(larva)
    if draw < turning or larva.prompted:
        larva.turns += 1
        larva.turn_s, larva.prompted = larva.t_s, False
        larva.first_side = chance(larva) - logistic(-larva.leftward)
        _begin_cast(larva, larva.first_side)
    elif draw < turning + larva.stop_rate_hz * step_s:
        _enter(larva, STOPPED, 1 + chance(larva))


@kernel
def _cast(larva: Record) -> None:
    swung = math.sin(math.pi / 2 * min(larva.mode_s / SWING_S, 1.0))
    larva.cast = larva.cast_from + (larva.cast_to - larva.cast_from) * swung
    shape(larva)
    if larva.mode_s < larva.lasts_s:
        return
    ahead = larva.spine[0] + larva.heading * rotation(larva.cast) * larva.length_mm
    into_wall = size(ahead) > larva.dish_radius_mm and size(ahead) > size(larva.spine[0])
    odds = math.exp((-2.0 if into_wall else 0.8) + 2 * larva.gain * larva.liking)
    if chance(larva) < odds / (1 + odds):
        take_cast(larva)
        _enter(larva, RUNNING, SHORTEST_RUN_S)
    else:
        _begin_cast(larva, -larva.cast_to)


@kernel
def _live(larva: Record, profiles: Array, until_s: float) -> None:
    steps = math.ceil((until_s - larva.t_s) / LONGEST_STEP_S)
    step_s = (until_s - larva.t_s) / max(steps, 1)
    for _ in range(steps):
        larva.t_s += step_s
        larva.mode_s += step_s
        sense(larva, profiles, step_s)
        if larva.mode == RUNNING:
            _run(larva, step_s)
        elif larva.mode == CASTING:
            _cast(larva)
        elif larva.mode_s >= larva.lasts_s:
            _enter(larva, RUNNING, 0.5)


@entry(rows_of(LARVA), rows_of(CHANGE), numba.float64[:, :, ::1], numba.float64, numba.float64)
def advance(larvae: Array, changes: Array, profiles: Array, now_s: float, start_s: float) -> None:
    """Let each larva live until `now_s`, through the changes of light in its arena."""
    for larva in larvae:
        for change in changes:
            if change.arena == larva.arena:
                _live(larva, profiles, min(change.t_s, now_s) - start_s)
                if larva.learning_rate and change.w_m2 > 0 and larva.light_w_m2[change.channel] == 0:
                    notice_onset(larva, change.channel)
                larva.light_w_m2[change.channel] = change.w_m2
        _live(larva, profiles, now_s - start_s)
        shape(larva)
