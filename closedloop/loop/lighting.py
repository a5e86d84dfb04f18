"""Set every light to what its cues ask for now. Frames and edges both come here."""

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from closedloop.loop.arena import Arena
from closedloop.records import INSTANT_S, NOBODY, Event
from closedloop.rig import Levels
from closedloop.stimulus.mixer import Mixer
from closedloop_devices.lights import Light
from closedloop_devices.settings import DeviceError

BAUD_MARGIN = 1.03
"""A real UART may be 2% slower than its nominal rate, and a busy link must not creep into a backlog."""
RETRY_S = 0.001
LAST_RECEIPTS_S = 0.15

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
    awaited: deque[tuple[float, int, float]] = field(default_factory=deque)
    """Writes that have no receipt yet: when each should arrive, its code, and when it was sent."""


class Lighting:
    def __init__(self, outputs: Sequence[Output], now: Callable[[], float]) -> None:
        self.origin_s = 0.0
        """The clock's reading at the start of the stimulus. All other times here are from it."""
        self.next_s = math.inf
        """When a light must next change, frame or no frame."""
        self.sent: list[LightRow] = []
        self.readings: list[tuple[float, int, int | str, float, float]] = []
        """These two hold rows not yet logged."""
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
            elif output.light.is_busy():
                next_s = min(next_s, t_s + RETRY_S)
            else:
                link.batch_s = t_s
                self._send(output, code)
        self.next_s = math.inf if self._is_closed else next_s

    def _send(self, output: Output, code: int) -> None:
        output.light.write(code)
        sent_s, link = self._now() - self.origin_s, output.link
        output.code = code
        arrives_s = link.free_s = max(sent_s, link.free_s) + output.write_s * BAUD_MARGIN
        if output.light.gives_receipts:
            output.awaited.append((arrives_s, code, sent_s))
        else:
            self._note(output, arrives_s, code, sent_s)

    def _note(self, output: Output, t_s: float, code: int, sent_s: float, confirmed: bool = False) -> None:
        arena, channel, levels = output.arena, output.channel, output.levels
        if isinstance(channel, str):
            arena.news.append(Event(t_s, sent_s, arena.index, NOBODY, "ttl", code, channel))
        else:
            self.sent.append((t_s, arena.index, channel, levels.w_m2[code], code / levels.steps, sent_s, confirmed))

    def tend(self) -> None:
        """Keep each device awake, and take what it has to say. A level that never arrived is sent again."""
        faults = [self._hear(output) for output in self._outputs]
        if any(faults):
            raise DeviceError(next(filter(None, faults)))

    def _hear(self, output: Output) -> str:
        report, origin_s = output.light.tend(), self.origin_s
        for took_effect_s, confirmed in report.receipts:
            if not output.awaited:  # it is for the write that made sure of the dark
                break
            _, code, sent_s = output.awaited.popleft()
            if took_effect_s is not None:
                self._note(output, took_effect_s - origin_s, code, sent_s, confirmed)
            elif not output.awaited and not self._is_closed:
                output.code, self.next_s = -1, -math.inf
        if output.arena.start_s < math.inf:
            self.readings += [
                (at_s - origin_s, output.arena.index, output.channel, seen, sent)
                for at_s, seen, sent in report.readings
            ]
        if report.went_dark_s is not None and output.code != 0:
            self._note(output, report.went_dark_s - origin_s, 0, math.nan)
            output.code, self._is_closed = 0, True
            output.awaited.clear()
        return report.fault

    def close(self) -> None:
        """Turn every light off for good. One that fails does not stop the rest."""
        self._is_closed, self.next_s = True, math.inf
        failure = None
        for output in self._outputs:
            try:
                if output.code != 0 and output.arena.start_s < math.inf:
                    self._send(output, 0)
                else:
                    output.light.write(0)
            except DeviceError as error:
                failure = error
        self._await_receipts()
        if failure:
            raise failure

    def _await_receipts(self) -> None:
        deadline_s = time.perf_counter() + LAST_RECEIPTS_S
        for output in self._outputs:
            with contextlib.suppress(DeviceError):
                while output.awaited and time.perf_counter() < deadline_s:
                    time.sleep(0.005)
                    self._hear(output)
            while output.awaited:
                self._note(output, *output.awaited.popleft())
