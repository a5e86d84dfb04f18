"""Speed, heading and bend, measured over times and not frames, so that they mean the same at every frame rate."""

import math

from closedloop.behavior.state import HISTORY, HISTORY_STEP_S, angle_deg
from closedloop.compiled import Record, kernel

STRIDE_S = 0.7
"""Speed is taken over one stride (1.4 Hz), within which it swings from nothing to twice its mean."""
BEND_SMOOTHING_S = 0.02
LENGTH_MEMORY_S = 5.0
SLACK_S = 1e-4
"""So that times compare alike before and after they are rounded for the log."""


@kernel
def measure_posture(memory: Record, track: Record) -> None:
    head, mid = complex(track.head_x_mm, track.head_y_mm), complex(track.mid_x_mm, track.mid_y_mm)
    tail = complex(track.tail_x_mm, track.tail_y_mm)
    back, front = mid - tail, head - mid
    track.heading_deg, track.bend_deg = angle_deg(1 + 0j, back), angle_deg(back, front)
    if math.isnan(track.bend_deg):
        return
    back_mm = math.sqrt(back.real**2 + back.imag**2 + 1e-12)
    axis, length_mm = back * (1 / back_mm), back_mm + math.sqrt(front.real**2 + front.imag**2)
    if math.isnan(memory.length_mm):  # from the stored points alone, so that tracks can be scored again
        memory.length_mm = length_mm
    memory.length_mm += (length_mm - memory.length_mm) * min(memory.step_s / LENGTH_MEMORY_S, 1.0)
    if math.isnan(memory.bend_deg):
        memory.bend_deg, memory.tail = track.bend_deg, tail
    memory.advance_mm += ((tail - memory.tail) * axis.conjugate()).real
    memory.tail, memory.axis, memory.gaze, memory.last_bend_deg = tail, axis, front, memory.bend_deg
    memory.bend_deg += (track.bend_deg - memory.bend_deg) * min(memory.step_s / BEND_SMOOTHING_S, 1.0)


@kernel
def measure_speed(memory: Record, track: Record) -> None:
    centroid = complex(track.centroid_x_mm, track.centroid_y_mm)
    newest = memory.samples - 1
    oldest = max(memory.samples - HISTORY, 0)
    while oldest < newest and memory.times_s[(oldest + 1) % HISTORY] <= track.t_s - STRIDE_S + SLACK_S:
        oldest += 1
    span_s = track.t_s - memory.times_s[oldest % HISTORY]
    if newest >= 0 and span_s > STRIDE_S / 4:
        moved = centroid - memory.centroids[oldest % HISTORY]
        track.speed_mm_s = math.sqrt(moved.real**2 + moved.imag**2) / span_s
        memory.pace = (memory.advance_mm - memory.advances_mm[oldest % HISTORY]) / (span_s * memory.length_mm)
    if newest < 0 or track.t_s - memory.times_s[newest % HISTORY] >= HISTORY_STEP_S - SLACK_S:
        slot = memory.samples % HISTORY
        memory.times_s[slot], memory.centroids[slot], memory.advances_mm[slot] = (
            track.t_s,
            centroid,
            memory.advance_mm,
        )
        memory.samples += 1
