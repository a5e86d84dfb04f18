"""From sightings to the rows of `tracks.csv`, and to events."""

import math
from typing import get_args

import numba
import numpy as np

from closedloop.behavior.motion import measure_posture, measure_speed
from closedloop.behavior.published import braun, magat, schulze
from closedloop.behavior.state import BRAUN, MAGAT, MEMORY, MOST_EVENTS, NOTICE, SCHULZE, Happening, notice
from closedloop.behavior.turns import classify
from closedloop.compiled import Array, Record, entry, kernel, rows_of
from closedloop.records import SIGHTING, TRACK, Event, Quality, Rows, State, TurnDefinition

EVENT_NAMES = [happening.name.lower() for happening in Happening]


class Classifier:
    def __init__(self, animals: int, definition: TurnDefinition = "closedloop") -> None:
        self._memories = np.zeros(2 * animals, MEMORY)  # those that leave in a frame, and those that come
        self._memories["definition"] = get_args(TurnDefinition).index(definition)
        self._tracks, self._news = np.zeros(animals, TRACK), np.zeros(2 * animals * MOST_EVENTS, NOTICE)

    def update(self, sightings: Rows, frame: int, t_s: float) -> tuple[Rows, list[Event]]:
        """This frame's tracks, which the next overwrites, and the events first seen in it."""
        count = _update(sightings, frame, t_s, self._memories, self._tracks, self._news)
        return self._tracks[: len(sightings)], self._events(count, t_s) if count else []

    def _events(self, count: int, detected_s: float) -> list[Event]:
        return [
            Event(max(t_s, 0.0), detected_s, arena, animal, EVENT_NAMES[happening], value)
            for t_s, arena, animal, happening, value in self._news[:count].tolist()
        ]


@kernel
def _memory_of(memories: Array, sighting: Record, t_s: float) -> Record:
    free = 0
    for index in range(len(memories)):
        if not memories[index].in_use:
            free = index
        elif memories[index].animal == sighting.animal:
            return memories[index]
    memory = memories[free]
    memory.in_use, memory.animal, memory.arena = True, sighting.animal, sighting.arena
    memory.quality, memory.t_s, memory.length_mm = Quality.LOST.value, t_s, math.nan
    _forget_motion(memory)
    return memory


@kernel
def _forget_motion(memory: Record) -> None:
    memory.samples, memory.bend_deg, memory.pace = 0, math.nan, math.nan
    memory.state, memory.turning, memory.side = State.UNKNOWN.value, False, 0
    memory.advances = memory.crawling = memory.in_run = memory.after_run = False
    memory.vertex_s = math.nan


@kernel
def _note_quality(memory: Record, quality: int, t_s: float) -> None:
    hidden = quality == Quality.LOST.value or quality == Quality.CONTACT.value
    was_hidden = memory.quality == Quality.LOST.value or memory.quality == Quality.CONTACT.value
    if hidden and quality != memory.quality:
        notice(memory, Happening.LOST if quality == Quality.LOST.value else Happening.CONTACT, t_s)
        _forget_motion(memory)
    elif was_hidden and not hidden:
        notice(memory, Happening.FOUND, t_s)
    memory.quality = quality


@kernel
def _copy_position(sighting: Record, track: Record) -> None:
    track.arena, track.animal, track.quality = sighting.arena, sighting.animal, sighting.quality
    track.centroid_x_mm, track.centroid_y_mm = sighting.centroid_x_mm, sighting.centroid_y_mm
    track.head_x_mm, track.head_y_mm = sighting.head_x_mm, sighting.head_y_mm
    track.mid_x_mm, track.mid_y_mm = sighting.mid_x_mm, sighting.mid_y_mm
    track.tail_x_mm, track.tail_y_mm = sighting.tail_x_mm, sighting.tail_y_mm
    track.heading_deg = track.bend_deg = track.speed_mm_s = math.nan


@kernel
def _classify(memory: Record, track: Record) -> None:
    if memory.definition == MAGAT:
        magat(memory)
    elif memory.definition == SCHULZE:
        schulze(memory)
    elif memory.definition == BRAUN:
        braun(memory, complex(track.centroid_x_mm, track.centroid_y_mm))
    else:
        classify(memory)


@kernel
def _observe(memory: Record, sighting: Record, track: Record) -> None:
    memory.present, memory.step_s, memory.t_s = True, track.t_s - memory.t_s, track.t_s
    _note_quality(memory, sighting.quality, track.t_s)
    if sighting.swapped:
        notice(memory, Happening.HEAD_SWAP, track.t_s)
        _forget_motion(memory)
    if sighting.quality != Quality.LOST.value:
        measure_posture(memory, track)
        measure_speed(memory, track)
    if sighting.quality == Quality.OK.value:
        _classify(memory, track)
    track.state = memory.state


@entry(rows_of(SIGHTING), numba.int64, numba.float64, rows_of(MEMORY), rows_of(TRACK), rows_of(NOTICE))
def _update(sightings: Array, frame: int, t_s: float, memories: Array, tracks: Array, news: Array) -> int:
    """Gives how many rows of `news` it has filled."""
    for memory in memories:
        memory.present, memory.notices = False, 0
    for index in range(len(sightings)):
        track = tracks[index]
        track.frame, track.t_s = frame, t_s
        _copy_position(sightings[index], track)
        _observe(_memory_of(memories, sightings[index], t_s), sightings[index], track)
    noticed = 0
    for memory in memories:
        if memory.in_use and not memory.present:
            _note_quality(memory, Quality.LOST.value, t_s)
            memory.in_use = False
        for index in range(memory.notices):
            news[noticed] = memory.notice[index]
            noticed += 1
    return noticed
