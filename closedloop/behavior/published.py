"""Three published definitions of a turn, each made causal. Their rates differ up to tenfold."""

import math

from closedloop.behavior.state import Happening, angle_deg, notice
from closedloop.behavior.turns import (
    CAST_DEG,
    CRAWLING_LENGTHS_S,
    HALTED_LENGTHS_S,
    STRAIGHT_DEG,
    judge_pace,
    lag_s,
    note_peak,
)
from closedloop.compiled import Record, kernel
from closedloop.records import State

SHORTEST_RUN_S = 2.5
SCHULZE_ENDS_DEG, SCHULZE_RESUMES_DEG = 18.0, 13.0
BRAUN_TURN_DEG = 20.0


@kernel
def magat(memory: Record) -> None:
    """A turn is a stop with a sweep. A run under 2.5 s is dropped, so a run is reported only once it has lasted."""
    _note_crawling(memory, True)
    if memory.crawling and not memory.in_run and memory.t_s - memory.changed_s >= SHORTEST_RUN_S:
        _begin_run(memory)
    elif memory.in_run and not memory.crawling:
        memory.in_run, memory.after_run, memory.turn_axis = False, True, memory.axis
        notice(memory, Happening.STOP, memory.changed_s)
    if _sweep(memory, CAST_DEG, STRAIGHT_DEG) and memory.after_run:
        memory.turning, memory.after_run = True, False
        notice(memory, Happening.TURN, memory.changed_s)


@kernel
def schulze(memory: Record) -> None:
    """A run ends, and a turn begins, when the head angle passes 18° or the tail stops advancing."""
    _note_crawling(memory, abs(memory.bend_deg) < (SCHULZE_ENDS_DEG if memory.crawling else SCHULZE_RESUMES_DEG))
    if memory.crawling and not memory.in_run:
        _begin_run(memory)
    elif memory.in_run and not memory.crawling:
        memory.in_run, memory.turning, memory.turn_axis = False, True, memory.axis
        notice(memory, Happening.TURN, memory.changed_s)
    _sweep(memory, SCHULZE_ENDS_DEG, SCHULZE_RESUMES_DEG)


@kernel
def braun(memory: Record, centroid: complex) -> None:
    """A turn is an angle over 20° between path segments: of 0.5 mm for a third instar, and 0.2 mm for a first."""
    judge_pace(memory)
    step, segment_mm = centroid - memory.vertex, min(max(0.1 + 0.1 * memory.length_mm, 0.2), 0.5)
    if math.isnan(memory.vertex_s):
        memory.vertex, memory.vertex_s, memory.segment = centroid, memory.t_s, 0j
    elif step.real**2 + step.imag**2 >= segment_mm**2:
        angle = angle_deg(memory.segment, step) if memory.segment != 0 else 0.0
        if abs(angle) > BRAUN_TURN_DEG:
            notice(memory, Happening.TURN, memory.vertex_s)
            notice(memory, Happening.TURN_END, memory.vertex_s, angle)
        memory.vertex, memory.vertex_s, memory.segment = centroid, memory.t_s, step


@kernel
def _note_crawling(memory: Record, is_straight: bool) -> None:
    advances = memory.pace > (HALTED_LENGTHS_S if memory.crawling else CRAWLING_LENGTHS_S)
    if (advances and is_straight) != memory.crawling:
        late_s = 0.0 if advances == memory.advances else lag_s(advances)
        memory.crawling, memory.changed_s = not memory.crawling, memory.t_s - late_s
    memory.advances = advances


@kernel
def _begin_run(memory: Record) -> None:
    if memory.turning:
        notice(memory, Happening.TURN_END, memory.changed_s, angle_deg(memory.turn_axis, memory.axis))
    notice(memory, Happening.RUN, memory.changed_s)
    memory.in_run, memory.turning = True, False


@kernel
def _sweep(memory: Record, starts_deg: float, ends_deg: float) -> bool:
    """Follow the head's sweeps outside runs, and set the state. True if one has just begun."""
    bend_deg, has_begun = memory.bend_deg, False
    note_peak(memory)
    if memory.side and (memory.crawling or memory.side * bend_deg < ends_deg):
        ending = Happening.CAST_ACCEPTED if memory.advances else Happening.CAST_REJECTED
        notice(memory, ending, memory.t_s, memory.peak_deg)
        memory.side = 0
    if not memory.side and not memory.crawling and abs(bend_deg) > starts_deg and not math.isnan(memory.pace):
        memory.side, memory.peak_deg, has_begun = 1 if bend_deg > 0 else -1, bend_deg, True
        notice(memory, Happening.CAST_LEFT if bend_deg > 0 else Happening.CAST_RIGHT, memory.t_s)
    if memory.side:
        memory.state = State.CAST_LEFT.value if memory.side > 0 else State.CAST_RIGHT.value
    elif not math.isnan(memory.pace):
        resting = State.BACK_UP if memory.pace < -CRAWLING_LENGTHS_S else State.STOP
        memory.state = State.RUN.value if memory.crawling else resting.value
    return has_begun
