"""A Mightex Sirius SLC LED controller with an RS-232 port."""

import re
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from closedloop_devices.lights.acknowledged import Channel, Instrument
from closedloop_devices.lights.light import LightSettings, SerialOutput
from closedloop_devices.ports import Port, Ports
from closedloop_devices.settings import DeviceError

BAUD, END = 9600, "\n\r"
OFF, NORMAL = 0, 1
MOST_MA = {"A": 1000, "S": 1000, "H": 2000, "M": 1000, "C": 1000, "F": 100, "X": 100}
"""By the first letter of the model. The last two count in tenths of a milliampere."""
ANSWER = rb"(#[^\r\n]*|is not defined)\s*[\r\n]"
ANSWER_S, PATIENCE_S = 5 * 10 / BAUD, 1.0


class Mightex(SerialOutput, LightSettings):
    """A channel of a Mightex Sirius SLC. It takes under 48 levels a second, for all its channels together."""

    driver: Literal["mightex"] = "mightex"
    channel: int = Field(ge=1, le=16)
    model: Literal["AA", "AV", "SA", "SV", "HA", "HV", "MA", "CA", "FA", "FV", "XA", "XV"]
    """The two letters after SLC- on its label, which set its unit of current."""
    full_ma: PositiveFloat
    """The current at a drive of 1: at most the LED's rating."""

    @model_validator(mode="after")
    def _is_within_its_range(self) -> Self:
        if not self._step_ma <= self.full_ma <= MOST_MA[self.model[0]]:
            raise ValueError(f"full_ma can be {self._step_ma:g} to {MOST_MA[self.model[0]]} on an SLC-{self.model}")
        return self

    @property
    def _step_ma(self) -> float:
        return 0.1 if self.model[0] in "FX" else 5.0 if self.model == "CA" else 1.0

    @property
    def socket(self) -> str:
        return f"channel {self.channel} on {self.port}"

    @property
    def write_s(self) -> float:
        return len(self._command(self.usual_steps)) * 10 / BAUD

    @property
    def cycle_s(self) -> float:
        return self.write_s + ANSWER_S

    @property
    def usual_steps(self) -> int:
        return int(self.full_ma / self._step_ma + 1e-9)

    def open(self, ports: Ports) -> Channel:
        instrument, most = ports.device(self.port, BAUD, _connect), self._units(self.usual_steps)
        _order(instrument.port, f"MODE {self.channel} {OFF}")
        _order(instrument.port, f"NORMAL {self.channel} {most} 0")
        held = re.findall(rb"\d+", _order(instrument.port, f"?CURRENT {self.channel}"))[-2:]
        if [int(number) for number in held] != [most, 0]:  # it can clamp a current and still say yes
            raise DeviceError(
                f"The Mightex on {self.port} did not keep a limit of {self.full_ma:g} mA. Check its model."
            )
        _order(instrument.port, f"MODE {self.channel} {NORMAL}")
        return Channel(instrument, self.usual_steps, self._command)

    def force_dark(self, ports: Ports) -> None:
        ports.open(self.port, BAUD).send(f"{END}MODE {self.channel} {OFF}{END}".encode())

    def _units(self, code: int) -> int:
        return code * (5 if self.model == "CA" else 1)

    def _command(self, code: int) -> bytes:
        return f"CURRENT {self.channel} {self._units(code)}{END}".encode()


def _order(port: Port, command: str) -> bytes:
    found = port.ask((command + END).encode(), ANSWER, PATIENCE_S, PATIENCE_S)
    if not found:
        raise DeviceError(f"Nothing on {port.name} answered as a Mightex SLC does. It needs a straight RS-232 cable.")
    if not _is_yes(found[1]):
        raise DeviceError(f'The Mightex on {port.name} refused "{command}". Check the channel, model and current.')
    return found[1]


def _is_yes(answer: bytes) -> bool:
    return answer.startswith(b"#") and answer[1:2] not in (b"!", b"?")


def _answers(heard: bytes) -> tuple[list[bool], bytes]:
    found = list(re.finditer(ANSWER, heard))
    return [_is_yes(answer[1]) for answer in found], heard[found[-1].end() :] if found else heard


def _connect(port: Port) -> Instrument:
    port.ask(f"ECHOOFF{END}".encode(), ANSWER, 0.2)  # not every unit answers this
    return Instrument(port, _answers, lambda: _order(port, "?MODE 1"))
