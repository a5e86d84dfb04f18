"""A light with no hardware."""

from typing import Literal

from pydantic import Field

from closedloop_devices.lights.light import Light, LightSettings, OutputSettings
from closedloop_devices.ports import Ports


class SimulatedLine(OutputSettings):
    """A TTL line with no hardware."""

    driver: Literal["simulated"] = "simulated"

    @property
    def link(self) -> None:
        return None

    @property
    def write_s(self) -> float:
        return 0.0

    @property
    def usual_steps(self) -> int:
        return 1

    def open(self, ports: Ports) -> "Nowhere":
        return Nowhere(self.usual_steps)

    def force_dark(self, ports: Ports) -> None:
        """It went out with the process that held it."""


class SimulatedLight(SimulatedLine, LightSettings):
    """A light with no hardware. It shines on the simulated larva, if there is one."""

    steps: int = Field(50_000, ge=1, le=65_535)
    """Output levels above dark."""
    connected: bool = True
    """False is an unplugged LED: levels are sent and logged, and the larva senses none."""

    @property
    def usual_steps(self) -> int:
        return self.steps


class Nowhere(Light):
    """Takes levels as a light would, and sends them nowhere."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def write(self, code: int) -> None:
        pass
