"""Notice a device that has stopped answering. A port takes some 19 kB without complaint, so writing alone cannot."""

import math
import time

from closedloop_devices.ports import Port
from closedloop_devices.settings import DANGER, DeviceError

PATIENCE_S = 1.0


class Silence:
    def __init__(self, port: Port) -> None:
        self._name, self._since_s = port.name, math.inf

    def expect(self) -> None:
        if self._since_s == math.inf:
            self._since_s = time.perf_counter()

    def check(self, is_broken: bool) -> None:
        """Call it just after reading."""
        if is_broken:
            self._since_s = math.inf
        elif time.perf_counter() - self._since_s > PATIENCE_S:
            raise DeviceError(
                f"The device on {self._name} has not answered for {PATIENCE_S:g} s, so its light {DANGER}. "
                "Check its cable and power."
            )
