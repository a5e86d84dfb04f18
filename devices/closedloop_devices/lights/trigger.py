"""The input of our firmware that starts a run."""

from collections.abc import Callable

from closedloop_devices.lights.board_link import BAUD, BoardLink
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceSettings


class StartTrigger(DeviceSettings):
    """The run waits for a rising edge on D2 of a board with our firmware."""

    port: str

    def open(self, ports: Ports) -> Callable[[], float | None]:
        """Gives a function to call again and again. It answers with the time of the first edge since its first call."""
        link, before = ports.device(self.port, BAUD, BoardLink), list[int]()

        def edge_s() -> float | None:
            link.tend(every_s=0.002)
            if link.triggers is not None and not before:
                before.append(link.triggers)
            return link.trigger_s if before and link.triggers != before[0] else None

        return edge_s
