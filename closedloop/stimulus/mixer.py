"""Add up the cues that play on one light."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from closedloop.records import Event, Pose
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import PlayedCue, Runner, TimedCue
from closedloop.stimulus.timeline import Timeline


@dataclass(frozen=True)
class Part:
    """A cue as one arena plays it."""

    cue: PlayedCue
    context: Context


@dataclass(slots=True)
class _Voice:
    """A cue that is worked out as the run goes on."""

    runner: Runner
    window: Timeline
    gate: Timeline
    gain: float = 0.0
    level: float = 0.0
    next_s: float = 0.0


class Mixer:
    """The timed cues are summed before the start, so a frame costs only as much as the cues that follow the animal."""

    def __init__(self, parts: Mapping[str, Part]) -> None:
        self._timed = timed_sum(parts)
        self._voices = [
            _Voice(part.cue.runner(part.context), part.cue.while_on(1, part.context), gate(name, parts))
            for name, part in parts.items()
            if not isinstance(part.cue, TimedCue)
        ]
        self._playing: list[_Voice] = []
        self._timed_level = self._timed_next_s = 0.0

    def mix(self, t_s: float, pose: Pose | None, events: Sequence[Event] | None) -> tuple[float, float]:
        """The level now, and when it next changes by itself. `events` is None between frames."""
        if t_s >= self._timed_next_s:
            self._pass_edge(t_s)
        level, next_s = self._timed_level, self._timed_next_s
        for voice in self._playing:
            if events is not None or t_s >= voice.next_s:
                voice.level, voice.next_s = voice.runner(t_s, pose, events or ())
            level += voice.gain * voice.level
            if voice.next_s < next_s:
                next_s = voice.next_s
        return level, next_s

    def _pass_edge(self, t_s: float) -> None:
        self._timed_level, self._timed_next_s = self._timed(t_s)
        self._playing = []
        for voice in self._voices:
            (is_on, window_next_s), (voice.gain, gate_next_s) = voice.window(t_s), voice.gate(t_s)
            self._timed_next_s = min(self._timed_next_s, window_next_s, gate_next_s)
            if is_on:
                self._playing.append(voice)
            else:
                voice.next_s = -math.inf  # so that it is asked as soon as it is on again


def gate(name: str, parts: Mapping[str, Part]) -> Timeline:
    """1 while the cue is let through, which includes the times when its gates are not playing."""
    opening = Timeline.steady(1.0)
    for part in parts.values():
        if part.cue.gated() == name and isinstance(part.cue, TimedCue):
            idle = Timeline.steady(1.0) + part.cue.while_on(-1.0, part.context)
            opening *= part.cue.timeline(part.context) + idle
    return opening


def timed_sum(parts: Mapping[str, Part]) -> Timeline:
    total = Timeline.steady(0.0)
    for name, part in parts.items():
        if isinstance(part.cue, TimedCue) and not part.cue.gated():
            total += part.cue.timeline(part.context) * gate(name, parts)
    return total


def ceiling(parts: Mapping[str, Part]) -> Timeline:
    """The most that the cues can add up to."""
    total = Timeline.steady(0.0)
    for part in parts.values():
        if not part.cue.gated():
            total += part.cue.ceiling(part.context).until(part.context.duration_s)
    return total
