"""Add up the cues that play on one light."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from closedloop.records import Event, Pose
from closedloop.stimulus.cue import Context, Cue, Runner, TimedCue
from closedloop.stimulus.flashes import Flashes
from closedloop.stimulus.timeline import Timeline


@dataclass(frozen=True)
class Part:
    """A cue as one arena plays it."""

    cue: Cue
    context: Context


def gated_by(cue: Cue) -> str | None:
    """The name of the cue that this one gates."""
    return cue.gates if isinstance(cue, Flashes) else None


@dataclass(slots=True)
class _Voice:
    """A cue that follows the animal."""

    runner: Runner
    gate: Timeline
    gain: float = 0.0
    level: float = 0.0
    next_s: float = 0.0


class Mixer:
    """The timed cues are summed before the start, so a frame costs only as much as the cues that follow the animal."""

    def __init__(self, parts: Mapping[str, Part]) -> None:
        self.timed = Timeline.steady(0.0)
        self._voices: list[_Voice] = []
        for name, part in parts.items():
            if gated_by(part.cue):
                continue
            gate = _gate(name, parts)
            if isinstance(part.cue, TimedCue):
                self.timed += part.cue.timeline(part.context) * gate
            else:
                self._voices.append(_Voice(part.cue.runner(part.context), gate))
        self._timed_level = self._timed_next_s = 0.0

    def mix(self, t_s: float, pose: Pose | None, events: Sequence[Event] | None) -> tuple[float, float]:
        """The level now, and when it next changes by itself. `events` is None between frames."""
        if t_s >= self._timed_next_s:
            self._timed_level, self._timed_next_s = self.timed(t_s)
            for voice in self._voices:
                voice.gain, gate_next_s = voice.gate(t_s)
                self._timed_next_s = min(self._timed_next_s, gate_next_s)
        level, next_s = self._timed_level, self._timed_next_s
        for voice in self._voices:
            if events is not None or t_s >= voice.next_s:
                voice.level, voice.next_s = voice.runner(t_s, pose, events or ())
            level += voice.gain * voice.level
            if voice.next_s < next_s:
                next_s = voice.next_s
        return level, next_s


def _gate(name: str, parts: Mapping[str, Part]) -> Timeline:
    gate = Timeline.steady(1.0)
    for part in parts.values():
        if gated_by(part.cue) == name and isinstance(part.cue, TimedCue):
            gate *= part.cue.timeline(part.context)
    return gate


def peak(parts: Mapping[str, Part], duration_s: float = math.inf) -> float:
    """The most that the cues can add up to."""
    total = Timeline.steady(0.0)
    for part in parts.values():
        if not gated_by(part.cue):
            total += part.cue.ceiling(part.context)
    return float(total.until(duration_s).levels.max())
