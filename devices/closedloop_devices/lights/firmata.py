"""Pins of an Arduino that runs StandardFirmata."""

import re
import time
from typing import ClassVar, Literal

import serial
from pydantic import Field

from closedloop_devices.lights.light import LightSettings, OutputSettings
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceError

ANALOG, PIN_MODE, DIGITAL, VERSION, SYSEX, END = 0xE0, 0xF4, 0xF5, 0xF9, 0xF0, 0xF7
EXTENDED_ANALOG, CAPABILITY_QUERY = 0x6F, 0x6B
OUTPUT, PWM = 1, 3
VERSION_REPLY = re.compile(rb"\xf9[\x00-\x7f]{2}")
CAPABILITY_REPLY = re.compile(rb"\xf0\x6c([\x00-\x7f]*)\xf7")

BOOT_S = 6.0
"""Opening the port resets an Uno: 1 s in the boot loader, then about 2 s of blinking its version."""
ASK_AGAIN_S = 0.5


class FirmataLine(OutputSettings):
    """A digital pin of an Arduino that runs StandardFirmata."""

    mode: ClassVar[int] = OUTPUT

    driver: Literal["firmata"] = "firmata"
    port: str
    """Such as "/dev/ttyACM0" or "COM3"."""
    pin: int = Field(ge=0, le=127)
    baud: int = Field(57_600, ge=300)

    @property
    def link(self) -> str:
        return self.port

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
        port = ports.open(self.port, self.baud)
        try:
            _ask(port, bytes([VERSION]), VERSION_REPLY)
            bits = _resolutions(_ask(port, bytes([SYSEX, CAPABILITY_QUERY, END]), CAPABILITY_REPLY)[1], self.mode)
        except OSError as error:
            raise _unplugged(port, error) from error
        if self.pin not in bits:
            lacking, usable = "PWM" if self.mode == PWM else "output", ", ".join(map(str, bits)) or "none"
            raise DeviceError(f"Pin {self.pin} of the board on {self.port} has no {lacking}. Pins that have: {usable}.")
        self.force_dark(ports)
        return FirmataPin(port, [self._message(code) for code in range(2 ** min(bits[self.pin], 14))])

    def force_dark(self, ports: Ports) -> None:
        # A command byte ends any message that was cut short. Levels are ignored until the pin is in its mode.
        _send(ports.open(self.port, self.baud), bytes([PIN_MODE, self.pin, self.mode]) + self._message(0))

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


class FirmataPin:
    def __init__(self, port: serial.Serial, messages: list[bytes]) -> None:
        self.steps = len(messages) - 1
        self._port, self._messages = port, messages

    def write(self, code: int) -> None:
        _send(self._port, self._messages[code])


def _send(port: serial.Serial, message: bytes) -> None:
    try:
        port.write(message)
    except OSError as error:
        raise _unplugged(port, error) from error


def _unplugged(port: serial.Serial, error: OSError) -> DeviceError:
    return DeviceError(f"The light on {port.port} stopped taking levels ({error}). Check its cable.")


def _ask(port: serial.Serial, question: bytes, reply: re.Pattern[bytes]) -> re.Match[bytes]:
    heard, start_s, asked = b"", time.perf_counter(), 0
    while (waited_s := time.perf_counter() - start_s) < BOOT_S:
        if waited_s >= asked * ASK_AGAIN_S:
            port.write(question)
            asked += 1
        heard = heard[-4096:] + port.read(port.in_waiting or 1)
        if found := reply.search(heard):
            return found
    raise DeviceError(
        f"Nothing on {port.port} answered as Firmata does, at {port.baudrate} baud. "
        "Check the port, and upload StandardFirmata from the Arduino IDE's examples."
    )


def _resolutions(capabilities: bytes, mode: int) -> dict[int, int]:
    """The bits of each pin that has `mode`. Each pin lists pairs of mode and resolution, then 0x7F."""
    modes = [dict(zip(pairs[::2], pairs[1::2], strict=False)) for pairs in capabilities.split(b"\x7f")]
    return {pin: resolutions[mode] for pin, resolutions in enumerate(modes) if mode in resolutions}
