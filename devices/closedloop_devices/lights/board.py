"""Outputs of an Uno or Nano that runs our own firmware."""

import time
from abc import abstractmethod
from typing import Literal, Self

from pydantic import Field, model_validator

from closedloop_devices.lights.board_link import BAUD, COMMAND_S, DARK, OPEN, POLL, SET, BoardLink, command
from closedloop_devices.lights.light import Light, LightSettings, Receipt, Report, SerialOutput, irradiances
from closedloop_devices.lights.photodiode import Photodiode, Witness
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceError

FIRST_DAC, FIRST_TTL = 2, 6
EEPROM_S = 0.06
"""An MCP4725 ignores commands for up to 50 ms while it stores its power-up level."""


class BoardOutput(SerialOutput):
    driver: Literal["board"] = "board"
    active_low: bool = False
    """For a driver that is on when its input is low. Fit a pull-up resistor in place of the pull-down."""

    @property
    def socket(self) -> str:
        return f"output {self._output} on {self.port}"

    @property
    def write_s(self) -> float:
        return COMMAND_S * 11 / 9  # its answer is longer, and polls share the wire

    @property
    @abstractmethod
    def _output(self) -> int: ...

    def open(self, ports: Ports) -> "BoardChannel":
        link = ports.device(self.port, BAUD, BoardLink)
        if not link.ask(OPEN | self._output, self.active_low, "O"):
            raise DeviceError(f"No DAC answers at that address on the board on {self.port}. Check its wires.")
        if FIRST_DAC <= self._output < FIRST_TTL:
            time.sleep(EEPROM_S)
        return BoardChannel(link, self._output, self)

    def force_dark(self, ports: Ports) -> None:
        ports.open(self.port, BAUD).send(command(DARK))


class BoardLine(BoardOutput):
    """A TTL output of our firmware."""

    pin: int = Field(ge=3, le=8)

    @property
    def _output(self) -> int:
        return FIRST_TTL + self.pin - 3

    @property
    def usual_steps(self) -> int:
        return 1


class Board(BoardOutput, LightSettings):
    """A 12-bit light of our firmware, which is the one to choose: it goes dark by itself without the host."""

    pin: Literal[9, 10] | None = None
    """For PWM at 3.9 kHz."""
    dac: int | None = Field(None, ge=0x60, le=0x63)
    """In place of a pin: the address of an MCP4725, such as 0x60, for a driver with a 0 to 5 V input."""
    photodiode: Photodiode | None = None

    @model_validator(mode="after")
    def _has_one_output(self) -> Self:
        if (self.pin is None) == (self.dac is None):
            raise ValueError("give either pin or dac")
        if self.dac and self.active_low:
            raise ValueError("a DAC cannot be active_low, since the board sets it to 0 V when it starts")
        return self

    @property
    def _output(self) -> int:
        return self.pin - 9 if self.pin else FIRST_DAC + (self.dac or 0) - 0x60

    @property
    def usual_steps(self) -> int:
        return 4095


class BoardChannel(Light):
    gives_receipts = True

    def __init__(self, link: BoardLink, output: int, settings: BoardOutput) -> None:
        self.steps, self.link, self._set = settings.usual_steps, link, SET | output
        self.counts: float | None = None
        """The photodiode's last reading."""
        self._receipts: list[Receipt] = []
        self._unjudged: list[float | None] = []
        self._readings: list[tuple[float, float, float]] = []
        self._input, self._witness, self._w_m2 = 0, None, [0.0]
        if isinstance(settings, Board) and (diode := settings.photodiode):
            self._input = int(diode.input[1])
            if diode.counts_per_w_m2 and settings.calibration:
                self._witness = Witness(diode)
                self._w_m2 = irradiances(settings.calibration, self.steps)
        link.listeners.append(self)

    def write(self, code: int) -> None:
        self.link.send(self._set, code, self)

    def is_busy(self) -> bool:
        return self.link.is_busy()

    def on_receipt(self, took_effect_s: float | None, code: int) -> None:
        if not self._witness:
            return self._receipts.append(Receipt(took_effect_s))
        if took_effect_s is not None:
            self._witness.note_level(took_effect_s, self._w_m2[code])
        return self._unjudged.append(took_effect_s)

    def on_light(self, at_s: float, counts: tuple[float | None, ...]) -> None:
        self.counts = counts[self._input]
        verdict = self._witness.judge(at_s, self.counts) if self._witness and self.counts is not None else None
        self._readings += [(at_s, *verdict[:2])] if verdict else []
        self._receipts += [Receipt(took_effect_s, bool(verdict and verdict[2])) for took_effect_s in self._unjudged]
        self._unjudged.clear()

    def tend(self) -> Report:
        self.link.tend()
        fault = self.link.fault or (self._witness.fault if self._witness else "")
        report = Report(self._receipts, self._readings, self.link.went_dark_s, fault)
        self._receipts, self._readings = [], []
        return report

    def ping(self) -> None:
        self.link.ask(POLL, 0, "S")
