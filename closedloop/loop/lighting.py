"""Set every light to what its cues ask for now. Frames and edges both come here."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from closedloop.loop.arena import Arena
from closedloop.records import INSTANT_S, NOBODY, Event
from closedloop.rig import Levels
from closedloop.stimulus.mixer import Mixer
from closedloop_devices.lights import Light
from closedloop_devices.settings import DeviceError

BAUD_MARGIN = 1.03
"""A real UART may be 2% slower than its nominal rate, and a busy link must not creep into a backlog."""

LightRow = tuple[float, int, int, float, float, float, bool]


@dataclass(slots=True)
class Link:
    """A wire, which several lights may share."""

    free_s: float = -math.inf
    """When all that was sent will have arrived."""
    batch_s: float = -math.inf
    """The update that last wrote to it."""


@dataclass(slots=True)
class Output:
    """One light or TTL line of one arena."""

    arena: Arena
    channel: int | str
    """A light's number among the session's channels, or a line's name."""
    mixer: Mixer
    levels: Levels
    light: Light
    link: Link
    write_s: float
    code: int = -1


class Lighting:
    def __init__(self, outputs: Sequence[Output], now: Callable[[], float]) -> None:
        self.origin_s = 0.0
        """The clock's reading at the start of the stimulus. All other times here are from it."""
        self.next_s = math.inf
        """When a light must next change, frame or no frame."""
        self.sent: list[LightRow] = []
        """Rows not yet logged."""
        self._outputs, self._now = outputs, now
        self._is_closed = False

    def update(self, new_frame: bool) -> None:
        t_s, next_s = self._now() - self.origin_s + INSTANT_S, math.inf
        for output in self._outputs:
            arena, link, code = output.arena, output.link, 0
            if arena.start_s <= t_s < arena.end_s:
                level, until_s = output.mixer.mix(t_s - arena.start_s, arena.pose, arena.events if new_frame else None)
                code = output.levels.code_for(level)
                next_s = min(next_s, arena.start_s + until_s, arena.end_s)
                if arena.stage.said:
                    arena.date_cue_events(t_s)
            if code == output.code or self._is_closed:
                continue
            if link.free_s - t_s > output.write_s and link.batch_s != t_s:
                next_s = min(next_s, link.free_s)  # send the newest level then, and not this one behind a queue
            else:
                link.batch_s = t_s
                self._send(output, code)
        self.next_s = math.inf if self._is_closed else next_s

    def _send(self, output: Output, code: int) -> None:
        output.light.write(code)
        sent_s, link, levels = self._now() - self.origin_s, output.link, output.levels
        output.code = code
        arrives_s = link.free_s = max(sent_s, link.free_s) + output.write_s * BAUD_MARGIN
        arena, channel = output.arena, output.channel
        if isinstance(channel, str):
            arena.news.append(Event(arrives_s, sent_s, arena.index, NOBODY, "ttl", code, channel))
        else:
            self.sent.append((arrives_s, arena.index, channel, levels.w_m2[code], code / levels.steps, sent_s, False))

    def close(self) -> None:
        """Turn every light off for good. One that fails does not stop the rest."""
        self._is_closed, self.next_s = True, math.inf
        failure = None
        for output in self._outputs:
            try:
                if output.code > 0:
                    self._send(output, 0)
                else:
                    output.light.write(0)
            except DeviceError as error:
                failure = error
        if failure:
            raise failure
