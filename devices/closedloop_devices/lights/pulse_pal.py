"""A Sanworks Pulse Pal 2, as a source of voltage for an LED driver."""

import struct
from typing import Literal

from pydantic import Field

from closedloop_devices.lights.acknowledged import Channel, Instrument
from closedloop_devices.lights.light import LightSettings, SerialOutput
from closedloop_devices.ports import Port, Ports
from closedloop_devices.settings import DeviceError

BAUD = 115_200
"""Its USB port ignores this."""
COMMAND, HANDSHAKE, PARAMETER, VOLTAGE, STOP_ALL = 213, 72, 74, 79, 80
FIRST_TRIGGER, SECOND_TRIGGER, RESTING_VOLTAGE = 12, 13, 17
ZERO_V, CODES_A_VOLT = 32_768, 3276.7
OLDEST_FIRMWARE = 20
"""Below this it is a Pulse Pal 1, whose voltages are on another scale."""
PATIENCE_S = 1.0


class PulsePal(SerialOutput, LightSettings):
    """An output of a Pulse Pal 2. It never goes below 0 V."""

    driver: Literal["pulse-pal"] = "pulse-pal"
    channel: int = Field(ge=1, le=4)
    full_v: float = Field(5.0, gt=0, le=10)
    """The voltage at a drive of 1: the most that the LED driver's input takes."""

    @property
    def socket(self) -> str:
        return f"channel {self.channel} on {self.port}"

    @property
    def write_s(self) -> float:
        return 0.001  # a USB frame

    @property
    def usual_steps(self) -> int:
        return max(int(self.full_v * CODES_A_VOLT), 1)

    def open(self, ports: Ports) -> Channel:
        instrument = ports.device(self.port, BAUD, _connect)
        unlinked = [
            bytes([COMMAND, PARAMETER, trigger, self.channel, 0]) for trigger in (FIRST_TRIGGER, SECOND_TRIGGER)
        ]
        resting = struct.pack("<4BH", COMMAND, PARAMETER, RESTING_VOLTAGE, self.channel, ZERO_V)
        for command in (*unlinked, resting, self._command(0)):
            if not instrument.port.ask(command, rb"\x01", PATIENCE_S, PATIENCE_S):
                raise DeviceError(f"The Pulse Pal on {self.port} did not take its settings. Unplug it and try again.")
        return Channel(instrument, self.usual_steps, self._command)

    def force_dark(self, ports: Ports) -> None:
        ports.open(self.port, BAUD).send(self._command(0))

    def _command(self, code: int) -> bytes:
        return struct.pack("<3BH", COMMAND, VOLTAGE, self.channel, ZERO_V + code)


def _connect(port: Port) -> Instrument:
    def version() -> int:
        found = port.ask(bytes([COMMAND, HANDSHAKE]), rb"K(.{4})", PATIENCE_S, PATIENCE_S)
        if not found:
            raise DeviceError(f"Nothing on {port.name} answered as a Pulse Pal does. Check the port.")
        return int.from_bytes(found[1], "little")

    if (found := version()) < OLDEST_FIRMWARE:
        raise DeviceError(f"The Pulse Pal on {port.name} has firmware {found}. This needs a Pulse Pal 2.")
    port.send(bytes([COMMAND, STOP_ALL]))
    return Instrument(port, lambda heard: ([byte == 1 for byte in heard], b""), version)
