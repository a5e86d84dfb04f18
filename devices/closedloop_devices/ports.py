"""Serial ports, opened once however many devices share them."""

import contextlib
from types import TracebackType
from typing import Self

import serial
from serial.tools import list_ports

from closedloop_devices.settings import DeviceError

WRITE_TIMEOUT_S = 0.2


class Ports:
    def __init__(self) -> None:
        self._open: dict[str, serial.Serial] = {}

    def open(self, name: str, baud: int) -> serial.Serial:
        if name not in self._open:
            try:
                self._open[name] = serial.Serial(name, baud, timeout=0.1, write_timeout=WRITE_TIMEOUT_S, exclusive=True)
            except (OSError, ValueError) as error:
                present = ", ".join(port.device for port in list_ports.comports()) or "none"
                raise DeviceError(
                    f"The port {name} cannot be opened ({error}). Check the cable, and that no other program or run "
                    f"is using it. Ports on this computer: {present}."
                ) from error
        return self._open[name]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for port in self._open.values():
            with contextlib.suppress(OSError):  # it was unplugged
                port.close()
