"""What instruments share that answer each command with a yes or a no."""

from collections.abc import Callable

from closedloop_devices.lights.light import Light, Report
from closedloop_devices.lights.silence import Silence
from closedloop_devices.ports import Port
from closedloop_devices.settings import DeviceError


class Instrument:
    """It takes one unanswered command for each channel, so that a slow link never holds a stale level."""

    def __init__(
        self, port: Port, answers: Callable[[bytes], tuple[list[bool], bytes]], ping: Callable[[], object]
    ) -> None:
        """`answers` splits what was heard into whole answers and the rest."""
        self.port, self.ping, self.channels = port, ping, 0
        self._answers, self._heard, self._unanswered, self._silence = answers, b"", 0, Silence(port)

    def send(self, command: bytes) -> None:
        self.port.send(command)
        self._unanswered += 1
        self._silence.expect()

    def listen(self) -> None:
        answers, self._heard = self._answers(self._heard + self.port.receive())
        self._unanswered = max(self._unanswered - len(answers), 0)
        if not all(answers):
            raise DeviceError(f"The device on {self.port.name} refused a level. Check its settings in the rig.")
        self._silence.check(is_broken=bool(answers))
        if self._unanswered:
            self._silence.expect()

    def is_busy(self) -> bool:
        if self._unanswered >= self.channels:
            self.listen()
        return self._unanswered >= self.channels


class Channel(Light):
    def __init__(self, instrument: Instrument, steps: int, command: Callable[[int], bytes]) -> None:
        self.steps, self._instrument, self._command = steps, instrument, command
        instrument.channels += 1

    def write(self, code: int) -> None:
        self._instrument.send(self._command(code))

    def is_busy(self) -> bool:
        return self._instrument.is_busy()

    def tend(self) -> Report:
        self._instrument.listen()
        return Report()

    def ping(self) -> None:
        self._instrument.ping()
