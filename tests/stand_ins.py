"""Instruments on ptys, each written from its maker's documents and not from our driver, and paced at its baud rate."""

import os
import re
import select
import struct
import threading
import time


class StandIn:
    byte_s = 10 / 115_200

    def __init__(self, boot_s=0.0):
        import tty

        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        self.writes = []
        """Each level that took effect: when its last byte came off the wire, the channel and the value."""
        self.is_stalled = False
        self._heard, self._awake_s = b"", time.perf_counter() + boot_s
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

    def level(self, channel=9):
        return next((value for _, written, value in reversed(self.writes) if written == channel), 0)

    def changes(self, channel=9):
        """Times and values, from dark, without the repeats."""
        changes, last = [], 0
        for t_s, written, value in self.writes:
            if written == channel and value != last:
                changes.append((t_s, last := value))
        return changes

    def _serve(self):
        while (waiting := select.select([self._master], [], [], 0.05)[0]) or self._is_open:
            if self.is_stalled and self._is_open:
                time.sleep(0.01)
                continue
            if not waiting:
                continue
            data, now_s = os.read(self._master, 4096), time.perf_counter()
            for byte in data if now_s >= self._awake_s else b"":
                self._wire_s = max(self._wire_s, now_s) + self.byte_s
                self._heard += bytes([byte])
                if self._take(self._heard):
                    self._heard = b""
            if not self._is_open:
                return

    def _set(self, channel, value):
        self.writes.append((self._wire_s, channel, value))

    def _answer(self, reply):
        time.sleep(max(self._wire_s + len(reply) * self.byte_s - time.perf_counter(), 0))
        os.write(self._master, reply)


PWM_PINS = (3, 5, 6, 9, 10, 11)


class FirmataBoard(StandIn):
    byte_s = 10 / 57_600

    def __init__(self, boot_s=0.0, pwm_bits=8):
        self._modes, self._pwm_bits = {}, pwm_bits
        super().__init__(boot_s)

    def _take(self, heard):
        if heard[-1] & 0x80 and heard[0] != 0xF0:
            heard = self._heard = heard[-1:]
        match list(heard):
            case [0xF9]:
                self._answer(bytes([0xF9, 2, 5]))
            case [0xF0, 0x6B, 0xF7]:
                pins = [[0, 1, 1, 1] + [3, self._pwm_bits] * (pin in PWM_PINS) + [0x7F] for pin in range(20)]
                self._answer(bytes([0xF0, 0x6C, *(byte for pin in pins for byte in pin), 0xF7]))
            case [0xF4, pin, mode]:
                self._modes[pin] = mode
            case [0xF5, pin, value]:
                if self._modes.get(pin, 1) == 1:
                    self._set(pin, value)
            case [command, low, high] if command & 0xF0 == 0xE0:
                if self._modes.get(command & 0x0F) == 3:
                    self._set(command & 0x0F, low | high << 7)
            case [0xF0, *_, 0xF7]:
                pass
            case _:
                return False
        return True


class PulsePal(StandIn):
    """Its levels are in volts."""

    byte_s = 1e-4
    version = 21

    def _take(self, heard):
        match list(heard):
            case [213, 72]:
                self._answer(b"K" + struct.pack("<I", self.version))
            case [213, 79, channel, low, high] | [213, 74, 17, channel, low, high]:
                self._set(channel, round((low + 256 * high - 32768) / 3276.7, 4))
                self._answer(b"\x01")
            case [213, 74, 12 | 13, _, _]:
                self._answer(b"\x01")
            case [213, 80 | 81]:
                pass
            case [213, *_]:
                return False
        return True


class Mightex(StandIn):
    """Its levels are in its own unit of current."""

    byte_s = 10 / 9600
    most = 1000

    def __init__(self):
        self._channels = {str(channel): {"mode": 0, "most": 20, "set": 10} for channel in range(1, 5)}
        super().__init__()

    def _take(self, heard):
        if not heard.endswith(b"\n\r"):
            return False
        word, channel, *numbers = [*heard.decode("latin-1").upper().split(), "", ""]
        state, numbers, reply = self._channels.get(channel), [int(n) for n in numbers if n.isdigit()], "##"
        if word in ("", "ECHOOFF"):
            return True
        if word not in ("MODE", "?MODE", "NORMAL", "CURRENT", "?CURRENT"):
            reply = f"{word} is not defined"
        elif state is None or (word == "CURRENT" and numbers[0] > state["most"]):
            reply = "#?"
        elif word[0] == "?":
            reply = f"#{state['mode']}" if word == "?MODE" else f"#0 0 7 {state['most']} {state['set']}"
        elif word == "CURRENT" and state["mode"] != 1:
            reply = "#!"
        else:
            keys = {"MODE": ["mode"], "NORMAL": ["most", "set"], "CURRENT": ["set"]}[word]
            state.update(zip(keys, (min(number, self.most) for number in numbers), strict=True))
            self._set(int(channel), state["set"] * (state["mode"] == 1))
        self._answer(f"{reply} \r\n".encode("latin-1"))
        return True


class Tc4820(StandIn):
    """Its temperature goes most of the way to the set point at each reading, while its output is on."""

    def __init__(self):
        self.values = {0x00: 9613, 0x01: 250, 0x03: 0, 0x50: 250, 0x64: 0}
        self.requests, self.garbles = [], 0
        super().__init__()

    def _take(self, heard):
        if not heard.endswith(b"\r"):
            return False
        self.requests.append(heard)
        found = re.fullmatch(rb"\*(([0-9a-f]{2})([0-9a-f]{4}))([0-9a-f]{2})\r", heard)
        if self.garbles or not found or sum(found[1]) % 256 != int(found[4], 16):
            self.garbles = max(self.garbles - 1, 0)
            self._answer(b"*XXXX60^")
            return True
        code, value = int(found[2], 16), struct.unpack(">h", bytes.fromhex(found[3].decode()))[0]
        if code in (0x1C, 0x30):
            code = {0x1C: 0x50, 0x30: 0x64}[code]
            self.values[code] = value
        if code == 0x01 and self.values[0x64]:
            self.values[0x01] = (self.values[0x01] + 3 * self.values[0x50] + 2) // 4
        digits = struct.pack(">h", self.values[code]).hex().encode()
        self._answer(b"*%s%02x^" % (digits, sum(digits) % 256))
        return True
