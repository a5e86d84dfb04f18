"""Runs, stops, casts and turns.

A cast begins when the head swings 20° to one side, and a turn with its first cast. A cast is accepted when the tail
follows it, and rejected when the head swings back first. The turn ends when the larva crawls on.
"""

from closedloop.behavior.motion import STRIDE_S
from closedloop.behavior.state import Happening, angle_deg, notice
from closedloop.compiled import Record, kernel
from closedloop.records import State

CAST_DEG = 20.0
STRAIGHT_DEG = 10.0
"""These two are MAGAT's thresholds."""
FOLLOWED_LENGTHS = 0.3
"""The advance of the tail that accepts a cast: a little over one stride."""
RESTING_LENGTHS = 0.06
CRAWLING_LENGTHS_S, HALTED_LENGTHS_S = 0.08, 0.05
"""A third instar crawls at 0.3 body lengths a second, and a first instar at 0.13."""
LONGEST_WIND_UP_S = 0.25


@kernel
def classify(memory: Record) -> None:
    if memory.state == State.UNKNOWN.value:
        memory.leftover_deg = memory.bend_deg if abs(memory.bend_deg) > CAST_DEG else 0.0  # its onset was not seen
    if memory.turning:
        _continue_turn(memory)
    if memory.side == 0:
        _watch_for_cast(memory)
    if memory.turning:
        casting = State.CAST_LEFT if memory.side > 0 else State.CAST_RIGHT
        memory.state = casting.value if memory.side else State.STOP.value
    else:
        judge_pace(memory)


@kernel
def _watch_for_cast(memory: Record) -> None:
    """The swing is counted from straight, or from the bend that is left of an accepted cast."""
    bend_deg = memory.bend_deg
    if bend_deg * memory.leftover_deg <= 0 or abs(bend_deg) < STRAIGHT_DEG:
        memory.leftover_deg = 0.0
    elif abs(bend_deg) < abs(memory.leftover_deg):
        memory.leftover_deg = bend_deg
    side = 1 if bend_deg > 0 else -1
    swing_deg = side * (bend_deg - memory.leftover_deg)
    last_swing_deg = side * (memory.last_bend_deg - memory.leftover_deg)
    if last_swing_deg < CAST_DEG / 2 <= swing_deg:
        memory.half_way_s = _crossing_s(memory, last_swing_deg, swing_deg, CAST_DEG / 2)
    if swing_deg < CAST_DEG:
        return
    # The onset is where the line through the two crossings meets no swing.
    full_way_s = _crossing_s(memory, last_swing_deg, swing_deg, CAST_DEG)
    onset_s = full_way_s - 2 * min(max(full_way_s - memory.half_way_s, 0.0), LONGEST_WIND_UP_S)
    if last_swing_deg < CAST_DEG / 4:  # the head was still in the last frame, and set off some time after it
        onset_s = max(onset_s, memory.t_s - 0.7 * memory.step_s)
    if not memory.turning:
        memory.turning, memory.turn_axis = True, memory.axis
        notice(memory, Happening.TURN, onset_s)
    notice(memory, Happening.CAST_LEFT if side > 0 else Happening.CAST_RIGHT, onset_s)
    memory.side, memory.peak_deg = side, bend_deg
    memory.anchor_mm, memory.resting_s = memory.advance_mm, memory.t_s


@kernel
def _crossing_s(memory: Record, before: float, now: float, threshold: float) -> float:
    return float(memory.t_s - memory.step_s * min((now - threshold) / max(now - before, 1e-9), 1.0))


@kernel
def note_peak(memory: Record) -> None:
    if memory.side * memory.bend_deg > memory.side * memory.peak_deg:
        memory.peak_deg = memory.bend_deg


@kernel
def lag_s(sets_off: bool) -> float:
    """How late the pace, which is a mean over a stride, shows a start or a halt."""
    return (0.3 if sets_off else 0.8) * STRIDE_S


@kernel
def _continue_turn(memory: Record) -> None:
    memory.anchor_mm = min(memory.anchor_mm, memory.advance_mm)  # it may back up first
    advance = (memory.advance_mm - memory.anchor_mm) / memory.length_mm
    if advance < RESTING_LENGTHS:
        memory.resting_s = memory.t_s
    note_peak(memory)
    if advance > FOLLOWED_LENGTHS:
        if memory.side:
            notice(memory, Happening.CAST_ACCEPTED, memory.resting_s, memory.peak_deg)
        notice(memory, Happening.TURN_END, memory.resting_s, angle_deg(memory.turn_axis, memory.gaze))
        notice(memory, Happening.RUN, memory.resting_s)
        memory.turning, memory.side, memory.state = False, 0, State.RUN.value
        memory.leftover_deg = memory.bend_deg
    elif memory.side and memory.side * memory.bend_deg < STRAIGHT_DEG:
        notice(memory, Happening.CAST_REJECTED, memory.t_s, memory.peak_deg)
        memory.side, memory.leftover_deg = 0, 0.0


@kernel
def judge_pace(memory: Record) -> None:
    if memory.pace > CRAWLING_LENGTHS_S:
        state, happening = State.RUN, Happening.RUN
    elif memory.pace < -CRAWLING_LENGTHS_S:
        state, happening = State.BACK_UP, Happening.BACK_UP
    elif abs(memory.pace) < HALTED_LENGTHS_S:
        state, happening = State.STOP, Happening.STOP
    else:
        return
    if state.value != memory.state:
        memory.state = state.value
        notice(memory, happening, memory.t_s - lag_s(state != State.STOP))
