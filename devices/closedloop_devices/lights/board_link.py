"""The messages between the host and our firmware."""

import struct
import time
import zlib
from binascii import crc_hqx
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from closedloop_devices.clock_map import ClockMap
from closedloop_devices.lights.silence import Silence
from closedloop_devices.ports import Port
from closedloop_devices.settings import DANGER, DeviceError

VERSION, BAUD, SYNC = 1, 115_200, 0xA5
SET, OPEN, HELLO, POLL, DARK = 0x10, 0x20, 0x30, 0x40, 0x50
COMMAND_S = 9 * 10 / BAUD
REPLY_BYTES = {ord("A"): 10, ord("O"): 10, ord("H"): 10, ord("S"): 20}
TRIPPED, DAC_FAILED = 1, 2
NO_READING = 0xFFFF
BOOT_S = 4.0
"""Opening the port resets the board, whose boot loader then waits for up to 2 s."""
POLL_S = 0.04
MOST_LOST = 10
"""In a row. A board that has restarted answers polls, but has forgotten its outputs."""
MOST_UNANSWERED = 128
"""Half the sequence numbers."""


def command(what: int, sequence: int = 0, value: int = 0) -> bytes:
    body = struct.pack("<BBBH", SYNC, what, sequence, value)
    return body + zlib.crc32(body).to_bytes(4, "little")


class Listener(Protocol):
    def on_receipt(self, took_effect_s: float | None, code: int) -> None: ...

    def on_light(self, at_s: float, counts: tuple[float | None, ...]) -> None: ...


class Sent(NamedTuple):
    sequence: int
    arrives_s: float
    """At the earliest."""
    listener: Listener | None
    code: int


class BoardLink:
    def __init__(self, port: Port) -> None:
        self.port, self.listeners = port, list[Listener]()
        self.fault = ""
        self.went_dark_s: float | None = None
        self.triggers: int | None = None
        self.trigger_s = 0.0
        self._sent: deque[Sent] = deque()
        self._clock, self._silence, self._heard = ClockMap("earlier"), Silence(port), b""
        self._sequence = self._applied = self._lost = self._last_us = self._laps = 0
        self._polled_s, self._clock_is_set = 0.0, False
        if (found := self.ask(HELLO, 0, "H", BOOT_S)) != VERSION:
            raise DeviceError(
                f"The board on {port.name} has firmware {found}, and this needs {VERSION}. Upload it again."
            )

    def ask(self, what: int, value: int, kind: str, patience_s: float = 1.0) -> int:
        """Only while nothing else is under way."""
        found = self.port.ask(command(what, 0, value), bytes([SYNC, ord(kind), 0]) + b".{7}", patience_s)
        if not found or (kind != "S" and not _is_whole(found[0])):
            raise DeviceError(
                f"Nothing on {self.port.name} answered as the closedloop firmware does. Check the port, and upload "
                "the sketch that `closedloop doctor` names."
            )
        return found[0][3]

    def send(self, what: int, code: int = 0, listener: Listener | None = None) -> None:
        self._sequence = sequence = (self._sequence + 1) & 0xFF
        arrives_s = time.perf_counter() + COMMAND_S
        self.port.send(command(what, sequence, code))
        self._sent.append(Sent(sequence, arrives_s, listener, code))

    def is_busy(self) -> bool:
        if len(self._sent) >= MOST_UNANSWERED:
            self._listen()
        return len(self._sent) >= MOST_UNANSWERED

    def tend(self, every_s: float = POLL_S) -> None:
        self._listen()
        if time.perf_counter() - self._polled_s >= every_s:
            self._polled_s = time.perf_counter()
            self._silence.expect()
            self.send(POLL)

    def _listen(self) -> None:
        self._heard += self.port.receive()
        replies = list(self._replies())
        self._silence.check(is_broken=bool(replies))
        for reply in replies:
            if reply[1] in b"AS" and any(sent.sequence == reply[2] for sent in self._sent):
                self._take(reply)

    def _replies(self) -> Iterator[bytes]:
        heard, start = self._heard, 0
        while (start := heard.find(SYNC, start)) >= 0 and len(heard) - start >= 2:
            length = REPLY_BYTES.get(heard[start + 1], 0)
            if len(heard) - start < length:
                break
            is_reply = length and _is_whole(heard[start : start + length])
            if is_reply:
                yield heard[start : start + length]
            start += length if is_reply else 1
        self._heard = heard[start:] if start >= 0 else b""

    def _take(self, reply: bytes) -> None:
        kind, sequence, applied, board_us = struct.unpack_from("<xcBBI", reply)
        skipped = []
        while (sent := self._sent.popleft()).sequence != sequence:
            skipped += [sent] if sent.listener else []
        if (board_us - self._last_us) % 2**32 > 2**31 and self._clock_is_set:
            raise DeviceError(f"The board on {self.port.name} restarted, and lost its levels. Check its power.")
        self._laps, self._last_us, self._clock_is_set = self._laps + (board_us < self._last_us), board_us, True
        board_s = (self._laps * 2**32 + board_us) / 1e6
        self._clock.add(board_s, sent.arrives_s)
        only_replies_were_lost = (applied - self._applied - (kind == b"A")) & 0xFF == len(skipped)
        self._lost = 0 if kind == b"A" else self._lost + len(skipped) * (not only_replies_were_lost)
        if self._lost >= MOST_LOST:
            self.fault = f"The board on {self.port.name} answers but takes no levels. Check its power and its cable."
        for earlier in skipped:
            assert earlier.listener
            earlier.listener.on_receipt(earlier.arrives_s if only_replies_were_lost else None, earlier.code)
        self._applied, at_s = applied, max(self._clock.ours(board_s), sent.arrives_s)
        if sent.listener:
            sent.listener.on_receipt(at_s, sent.code)
        else:
            self._take_status(reply, at_s)

    def _take_status(self, reply: bytes, at_s: float) -> None:
        faults, self.triggers, event_us, *light = struct.unpack_from("<BBIHH", reply, 8)
        self.trigger_s = event_s = at_s - (self._last_us - event_us) % 2**32 / 1e6
        if faults & TRIPPED:
            self.went_dark_s = event_s
            self.fault = f"The board on {self.port.name} heard nothing for 250 ms and went dark: the computer stalled."
        elif faults & DAC_FAILED:
            self.fault = f"A DAC of the board on {self.port.name} stopped answering, and {DANGER}. Check its wires."
        for listener in self.listeners:
            listener.on_light(at_s, tuple(None if mean == NO_READING else mean / 16 for mean in light))


def _is_whole(reply: bytes) -> bool:
    return crc_hqx(reply[:-2], 0xFFFF) == int.from_bytes(reply[-2:], "little")
