"""A plate with a TE Technology TC-48-20 at each end."""

import contextlib
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from closedloop_devices.plates.plate import PlateSettings
from closedloop_devices.ports import Port, Ports
from closedloop_devices.settings import DANGER, DeviceError

BAUD, MODEL = 115_200, 9613
READ_MODEL, READ_TEMPERATURE, READ_ALARMS, READ_SET_POINT, READ_ENABLE = 0x00, 0x01, 0x03, 0x50, 0x64
WRITE_SET_POINT, WRITE_ENABLE = 0x1C, 0x30
ALARMS = ("too hot", "too cold", "too hot (alarm 2)", "too cold (alarm 2)", "its sensor is unplugged")
"""By bit. The next two are an unused second sensor and a touch of the keypad, which are no danger."""
TRIES, PATIENCE_S = 3, 0.3


class Tc4820(PlateSettings):
    """A TC-48-20 at each end. Choose heating or cooling on each one's keypad: it is not changed from here."""

    driver: Literal["tc-48-20"] = "tc-48-20"
    left_port: str
    """Of the controller at the arena's −x end."""
    right_port: str
    agar: tuple[tuple[float, float, float], ...] = ()
    """Rows of a set point, and the agar's temperature at it on the left and on the right. With these, every
    temperature is the agar's."""

    @model_validator(mode="after")
    def _agar_follows_the_set_point(self) -> Self:
        if len(self.agar) == 1 or any(min(np.subtract(high, low)) <= 0 for low, high in pairwise(self.agar)):
            raise ValueError("agar needs two rows or more, each warmer than the last in all three numbers")
        return self

    def open(self) -> "TwoControllers":
        return TwoControllers(self)

    def convert(self, degrees_c: float, source: int, target: int) -> float:
        """Between columns of `agar`. Beyond its ends, the nearest two rows go on in a straight line."""
        if not self.agar:
            return degrees_c
        table = np.array(self.agar)
        row = min(max(int(np.searchsorted(table[:, source], degrees_c)), 1), len(table) - 1)
        low, high = table[row - 1], table[row]
        return float(
            low[target] + (degrees_c - low[source]) * (high[target] - low[target]) / (high[source] - low[source])
        )


class TwoControllers:
    def __init__(self, settings: Tc4820) -> None:
        self._settings, self._has_alarmed = settings, False
        with contextlib.ExitStack() as stack:
            ports = stack.enter_context(Ports())
            self._ends = {
                end: ports.open(name, BAUD) for end, name in enumerate((settings.left_port, settings.right_port), 1)
            }
            for port in self._ends.values():
                if (model := _exchange(port, READ_MODEL)) != MODEL:
                    raise DeviceError(
                        f"The controller on {port.name} gives the model {model}, and a TC-48-20 is {MODEL}."
                    )
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def hold(self, left_c: float, right_c: float) -> None:
        settings = self._settings
        set_points_c = [settings.convert(wanted_c, end, 0) for end, wanted_c in enumerate((left_c, right_c), 1)]
        if not all(settings.min_c <= set_c <= settings.max_c for set_c in set_points_c):
            raise DeviceError(
                f"The plate would need {set_points_c[0]:.1f} and {set_points_c[1]:.1f} °C, beyond its limits."
            )
        failures = []
        for port, set_c in zip(self._ends.values(), set_points_c, strict=True):
            try:
                _set(port, READ_SET_POINT, WRITE_SET_POINT, round(10 * set_c))
                _set(port, READ_ENABLE, WRITE_ENABLE, not self._has_alarmed)
            except DeviceError as error:  # the other end must still be set
                failures.append(error)
        if failures:
            raise failures[0]

    def read_c(self) -> tuple[float, float]:
        settings, readings_c = self._settings, []
        for end, port in self._ends.items():
            alarms, sensor_c = _exchange(port, READ_ALARMS), _exchange(port, READ_TEMPERATURE) / 10
            causes = [cause for bit, cause in enumerate(ALARMS) if alarms >> bit & 1]
            if causes or not settings.min_c - 2 <= sensor_c <= settings.max_c + 2:
                cause = ", ".join(causes) or "beyond the rig's limits"
                raise DeviceError(f"The controller on {port.name} is at {sensor_c:g} °C: {cause}. {self._switch_off()}")
            readings_c.append(settings.convert(sensor_c, 0, end))
        return readings_c[0], readings_c[1]

    def _switch_off(self) -> str:
        self._has_alarmed, outcome = True, "Both are now off."
        for port in self._ends.values():
            try:
                _set(port, READ_ENABLE, WRITE_ENABLE, 0)
            except DeviceError:
                outcome = f"The one on {port.name} {DANGER}: switch off its power."
        return outcome


def _set(port: Port, read: int, write: int, value: int) -> None:
    """Only where it differs, since each write may wear its EEPROM."""
    if _exchange(port, read) != value and _exchange(port, write, value) != value:
        raise DeviceError(f"The controller on {port.name} did not take its setting.")


def _exchange(port: Port, code: int, value: int = 0) -> int:
    body = b"%02x%04x" % (code, value & 0xFFFF)
    for _ in range(TRIES):
        found = port.ask(b"*%s%02x\r" % (body, sum(body) % 256), rb"\*([0-9a-fX]{4})([0-9a-f]{2})\^", PATIENCE_S)
        if found and b"X" not in found[1] and sum(found[1]) % 256 == int(found[2], 16):
            return int.from_bytes(bytes.fromhex(found[1].decode()), "big", signed=True)
    raise DeviceError(f"Nothing on {port.name} answers as a TC-48-20 does. Check its cable and its power.")
