"""Our compiled firmware, running under simavr."""

import shutil
import subprocess
import threading
from importlib import resources
from pathlib import Path
from typing import NamedTuple

SKETCH = Path(str(resources.files("closedloop_devices"))) / "firmware" / "closedloop" / "closedloop.ino"


def can_build():
    return bool(shutil.which("arduino-builder")) and Path("/usr/include/simavr").is_dir()


def build(folder):
    """Compile the sketch for an Uno, and the harness. Debian's Arduino core needs DECIMAL_DIG defined."""
    places = [
        "-hardware",
        "/usr/share/arduino/hardware",
        "-hardware",
        "/usr/share/arduino-builder",
        "-tools",
        "/usr/bin",
    ]
    flags = ["-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__", "-fqbn", "arduino:avr:uno"]
    subprocess.run(["arduino-builder", "-compile", *places, *flags, "-build-path", folder, SKETCH], check=True)
    source = Path(__file__).with_name("harness.c")
    subprocess.run(["gcc", "-O2", source, "-o", folder / "harness", "-lsimavr", "-lelf", "-lutil"], check=True)
    return [folder / "harness", folder / "closedloop.ino.elf"]


class Registers(NamedTuple):
    t_s: float
    tccr1a: int
    tccr1b: int
    icr1: int
    ocr1a: int
    ocr1b: int
    ddrb: int
    portb: int
    ddrd: int
    portd: int
    dac: int

    def high_share(self, pin):
        """For how many 4095ths of the time a pin is high, by the ATmega328P's data sheet. None while it floats."""
        if pin == "dac":
            return self.dac
        driven, port = ((self.ddrd | self.ddrb << 8) >> pin & 1), ((self.portd | self.portb << 8) >> pin & 1)
        mode, compare = {9: (self.tccr1a >> 6, self.ocr1a), 10: (self.tccr1a >> 4 & 3, self.ocr1b)}.get(pin, (0, 0))
        return {2: compare, 3: 4095 - compare}.get(mode, 4095 * port) if driven else None


class EmulatedBoard:
    def __init__(self, command):
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.port, self.history = self._process.stdout.readline().strip(), []
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def _listen(self):
        for line in self._process.stdout:
            t_s, *registers = line.split()
            self.history.append(Registers(float(t_s), *map(int, registers)))

    def tell(self, order):
        print(order, file=self._process.stdin, flush=True)

    def level(self, pin=9):
        return (self.history[-1].high_share(pin) or 0) if self.history else 0

    def changes(self, pin=9):
        """Times and values, from dark, without the repeats."""
        changes, last = [], 0
        for registers in list(self.history):
            if (value := registers.high_share(pin) or 0) != last:
                changes.append((registers.t_s, last := value))
        return changes

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()

    def unplug(self):
        self._process.kill()
        self._thread.join()
        self._process.__exit__(None, None, None)
