"""A stand-in for an Uno with StandardFirmata on a pty, written from the protocol's documents, not from the driver."""

import os
import select
import threading
import time

PWM_PINS = (3, 5, 6, 9, 10, 11)
BYTE_S = 10 / 57_600


class FirmataBoard:
    def __init__(self, boot_s=0.0, pwm_bits=8):
        import tty

        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        self.writes = []
        """Each level that took effect: when its last byte came off the wire, the pin and the value."""
        self._modes, self._pwm_bits, self._message = {}, pwm_bits, []
        self._awake_s = time.perf_counter() + boot_s
        self._wire_s, self._is_open = 0.0, True
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()

    def unplug(self):
        if self._is_open:
            self._is_open = False
            self._thread.join()
            os.close(self._master)
            os.close(self._slave)

    def level(self, pin=9):
        return next((value for _, written, value in reversed(self.writes) if written == pin), 0)

    def changes(self, pin=9):
        """Times and values, from dark, without the repeats."""
        changes, last = [], 0
        for t_s, written, value in self.writes:
            if written == pin and value != last:
                changes.append((t_s, last := value))
        return changes

    def _serve(self):
        while (waiting := select.select([self._master], [], [], 0.05)[0]) or self._is_open:
            if not waiting:
                continue
            data, now_s = os.read(self._master, 4096), time.perf_counter()
            for byte in data if now_s >= self._awake_s else b"":
                self._wire_s = max(self._wire_s, now_s) + BYTE_S
                self._take(byte)
            if not self._is_open:
                return

    def _take(self, byte):
        in_sysex = self._message[:1] == [0xF0]
        self._message = [byte] if byte & 0x80 and not in_sysex else [*self._message, byte]
        match self._message:
            case [0xF9]:
                os.write(self._master, bytes([0xF9, 2, 5]))
            case [0xF0, 0x6B, 0xF7]:
                pins = [[0, 1, 1, 1] + [3, self._pwm_bits] * (pin in PWM_PINS) + [0x7F] for pin in range(20)]
                os.write(self._master, bytes([0xF0, 0x6C, *(byte for pin in pins for byte in pin), 0xF7]))
            case [0xF4, pin, mode]:
                self._modes[pin] = mode
            case [0xF5, pin, value]:
                if self._modes.get(pin, 1) == 1:
                    self.writes.append((self._wire_s, pin, value))
            case [command, low, high] if command & 0xF0 == 0xE0:
                if self._modes.get(command & 0x0F) == 3:
                    self.writes.append((self._wire_s, command & 0x0F, low | high << 7))
            case [0xF0, *_, 0xF7]:
                pass
            case _:
                return
        self._message = []
