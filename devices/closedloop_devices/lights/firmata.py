"""Pins of an Arduino that runs StandardFirmata."""

import re
import time
from typing import ClassVar, Literal

from pydantic import Field

from closedloop_devices.lights.light import Light, LightSettings, Report, SerialOutput
from closedloop_devices.lights.silence import Silence
from closedloop_devices.ports import Port, Ports
from closedloop_devices.settings import DeviceError

ANALOG, PIN_MODE, DIGITAL, VERSION, SYSEX, END = 0xE0, 0xF4, 0xF5, 0xF9, 0xF0, 0xF7
EXTENDED_ANALOG, CAPABILITY_QUERY = 0x6F, 0x6B
OUTPUT, PWM = 1, 3
VERSION_REPLY, CAPABILITY_REPLY = rb"\xf9[\x00-\x7f]{2}", rb"\xf0\x6c([\x00-\x7f]*)\xf7"

BOOT_S = 6.0
"""Opening the port resets an Uno: 1 s in the boot loader, then about 2 s of blinking its version."""
POLL_S = 0.25


class FirmataLine(SerialOutput):
    """A digital pin of an Arduino that runs StandardFirmata."""

    mode: ClassVar[int] = OUTPUT

    driver: Literal["firmata"] = "firmata"
    pin: int = Field(ge=0, le=127)
    baud: int = Field(57_600, ge=300)

    @property
    def socket(self) -> str:
        return f"pin {self.pin} on {self.port}"

    @property
    def write_s(self) -> float:
        return len(self._message(0)) * 10 / self.baud  # a byte has a start bit and a stop bit

    @property
    def usual_steps(self) -> int:
        return 1

    def open(self, ports: Ports) -> "FirmataPin":
        board = ports.device(self.port, self.baud, FirmataBoard)
        bits = _resolutions(board.capabilities, self.mode)
        if self.pin not in bits:
            lacking, usable = "PWM" if self.mode == PWM else "output", ", ".join(map(str, bits)) or "none"
            raise DeviceError(f"Pin {self.pin} of the board on {self.port} has no {lacking}. Pins that have: {usable}.")
        self.force_dark(ports)
        return FirmataPin(board, [self._message(code) for code in range(2 ** min(bits[self.pin], 14))])

    def force_dark(self, ports: Ports) -> None:
        # A command byte ends any message that was cut short. Levels are ignored until the pin is in its mode.
        ports.open(self.port, self.baud).send(bytes([PIN_MODE, self.pin, self.mode]) + self._message(0))

    def _message(self, code: int) -> bytes:
        return bytes([DIGITAL, self.pin, code])


class Firmata(FirmataLine, LightSettings):
    """A PWM pin of an Arduino that runs StandardFirmata."""

    mode: ClassVar[int] = PWM

    @property
    def usual_steps(self) -> int:
        return 255

    def _message(self, code: int) -> bytes:
        pin, low, high = self.pin, code & 0x7F, code >> 7  # 14 bits at most
        return bytes([ANALOG | pin, low, high] if pin < 16 else [SYSEX, EXTENDED_ANALOG, pin, low, high, END])


class FirmataBoard:
    def __init__(self, port: Port) -> None:
        self.port, self._silence, self._asked_s = port, Silence(port), 0.0
        self.ask(bytes([VERSION]), VERSION_REPLY)
        self.capabilities = self.ask(bytes([SYSEX, CAPABILITY_QUERY, END]), CAPABILITY_REPLY)[1]

    def ask(self, question: bytes, reply: bytes) -> re.Match[bytes]:
        if found := self.port.ask(question, reply, BOOT_S):
            return found
        raise DeviceError(
            f"Nothing on {self.port.name} answered as Firmata does, at {self.port.baud} baud. "
            "Check the port, and upload StandardFirmata from the Arduino IDE's examples."
        )

    def tend(self) -> None:
        """Firmata acknowledges no level, so ask its version now and then. A restart shows as 2 s of silence."""
        self._silence.check(is_broken=bool(self.port.receive()))
        if time.perf_counter() - self._asked_s > POLL_S:
            self._asked_s = time.perf_counter()
            self._silence.expect()
            self.port.send(bytes([VERSION]))


class FirmataPin(Light):
    def __init__(self, board: FirmataBoard, messages: list[bytes]) -> None:
        self.steps = len(messages) - 1
        self._board, self._send, self._messages = board, board.port.send, messages

    def write(self, code: int) -> None:
        self._send(self._messages[code])

    def tend(self) -> Report:
        self._board.tend()
        return Report()

    def ping(self) -> None:
        self._board.ask(bytes([VERSION]), VERSION_REPLY)


def _resolutions(capabilities: bytes, mode: int) -> dict[int, int]:
    """The bits of each pin that has `mode`. Each pin lists pairs of mode and resolution, then 0x7F."""
    modes = [dict(zip(pairs[::2], pairs[1::2], strict=False)) for pairs in capabilities.split(b"\x7f")]
    return {pin: resolutions[mode] for pin, resolutions in enumerate(modes) if mode in resolutions}
