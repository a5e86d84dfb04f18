"""Serial ports, opened once however many devices share them."""

import contextlib
import re
import time
from collections.abc import Callable
from types import TracebackType
from typing import Any, Self, TypeVar

import serial
from serial.tools import list_ports

from closedloop_devices.settings import DeviceError

WRITE_TIMEOUT_S = 0.2
BY_SERIAL_NUMBER = "usb:"
ASK_AGAIN_S = 0.5
T = TypeVar("T")


class Port:
    """Every failure is a DeviceError. After an unplug pyserial stays `is_open`, and raises only when it is used."""

    def __init__(self, name: str, baud: int) -> None:
        self.name, self.baud = name, baud
        try:
            device = resolve(name)
            self._serial = serial.Serial(device, baud, timeout=0.02, write_timeout=WRITE_TIMEOUT_S, exclusive=True)
        except (OSError, ValueError) as error:
            raise DeviceError(
                f"The port {name} cannot be opened ({error}). Check the cable, and that no other program or run is "
                f"using it. Ports on this computer: {', '.join(find_ports().values()) or 'none'}."
            ) from error

    def send(self, message: bytes) -> None:
        try:
            self._serial.write(message)
        except OSError as error:
            raise self._lost(error) from error

    def receive(self, wait: bool = False) -> bytes:
        """What has arrived. With `wait`, it allows 20 ms for a first byte."""
        try:
            waiting = self._serial.in_waiting or wait
            return self._serial.read(waiting) if waiting else b""
        except OSError as error:
            raise self._lost(error) from error

    def ask(
        self, question: bytes, reply: bytes, patience_s: float, again_s: float = ASK_AGAIN_S
    ) -> re.Match[bytes] | None:
        """Repeat the question until something that matches `reply` arrives, or patience runs out."""
        self.receive()
        heard, start_s, asked = b"", time.perf_counter(), 0
        while (waited_s := time.perf_counter() - start_s) < patience_s:
            if waited_s >= asked * again_s:
                self.send(question)
                asked += 1
            heard = heard[-4096:] + self.receive(wait=True)
            if found := re.search(reply, heard, re.DOTALL):
                return found
        return None

    def _lost(self, error: OSError) -> DeviceError:
        return DeviceError(f"The device on {self.name} stopped taking commands ({error}). Check its cable.")

    def close(self) -> None:
        with contextlib.suppress(OSError):  # it was unplugged
            self._serial.close()


class Ports:
    def __init__(self) -> None:
        self._open: dict[str, Port] = {}
        self._devices: dict[str, Any] = {}

    def open(self, name: str, baud: int) -> Port:
        if name not in self._open:
            self._open[name] = Port(name, baud)
        return self._open[name]

    def device(self, name: str, baud: int, connect: Callable[[Port], T]) -> T:
        """The one device on a port, which its channels share."""
        if name not in self._devices:
            self._devices[name] = connect(self.open(name, baud))
        device: T = self._devices[name]
        return device

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for port in self._open.values():
            port.close()


def resolve(name: str) -> str:
    """The system's name for a port, which may be given as "usb:" and its serial number."""
    if not name.startswith(BY_SERIAL_NUMBER):
        return name
    number = name.removeprefix(BY_SERIAL_NUMBER).strip().casefold()
    found = [port.device for port in list_ports.comports() if (port.serial_number or "").casefold() == number]
    if len(found) != 1:
        raise ValueError(f"{len(found)} devices have that serial number")
    return found[0]


def find_ports() -> dict[str, str]:
    """A description of each, by the best name to give it. This opens none, since opening resets an Arduino."""
    found = {}
    for port in list_ports.comports():
        lasting = f"{BY_SERIAL_NUMBER}{port.serial_number}" if port.serial_number else ""
        name = lasting if lasting and lasting not in found else port.device
        found[name] = f"{port.device} ({', '.join(filter(None, [port.description, lasting]))})"
    return found
