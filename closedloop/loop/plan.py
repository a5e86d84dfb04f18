"""Everything that the loop needs to know, settled before it starts."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from closedloop.protocol import Protocol
from closedloop.rig import Rig, SimulatedCamera
from closedloop.stimulus import Context, Cue, seeds
from closedloop.stimulus.cue import SeededCue
from closedloop.stimulus.mixer import Part, gated_by


@dataclass(frozen=True)
class ArenaPlan:
    name: str
    condition: str


@dataclass(frozen=True)
class Plan:
    protocol: Protocol
    rig: Rig
    arenas: tuple[ArenaPlan, ...]
    seed: int
    fast: bool = False
    """On a virtual clock, with no real light."""
    watch_only: bool = False
    """Track a recording to its end, whether or not the animal is in view."""

    @property
    def simulated(self) -> bool:
        no_real_light = any(self.fast or light.link is None for light in self.rig.light.values())
        return no_real_light or isinstance(self.rig.camera, SimulatedCamera)

    @property
    def channels(self) -> list[str]:
        return list(dict.fromkeys(channel for arena in self.arenas for channel in self.rig.lights_in(arena.name)))

    def channel_of(self, cue: Cue, arena: ArenaPlan) -> str | None:
        """None if the cue does not say, and the arena has more lights than one, or none."""
        if target := gated_by(cue):
            return self.channel_of(self.protocol.cue[target], arena)
        lights = self.rig.lights_in(arena.name)
        return cue.channel or (next(iter(lights)) if len(lights) == 1 else None)

    def seeds(self, arena: ArenaPlan) -> dict[str, int]:
        """A cue's seed depends on its own name alone, so adding a cue changes no other."""
        cues = self.protocol.cues_in(arena.condition)
        frozen = {name: cue.seed for name, cue in cues.items() if isinstance(cue, SeededCue)}
        return {
            name: seeds.derive(self.seed, "cue", arena.name, name) if own is None else own
            for name, own in frozen.items()
        }

    def parts(self, arena: ArenaPlan, channel: str) -> dict[str, Part]:
        drawn = self.seeds(arena)
        return {
            name: Part(cue, Context(self.protocol.duration_s, drawn.get(name, 0)))
            for name, cue in self.protocol.cues_in(arena.condition).items()
            if self.channel_of(cue, arena) == channel
        }

    def describe(self) -> dict[str, Any]:
        """What `session.json` holds from the start."""
        packages = ("closedloop", "numpy", "numba", "opencv-python-headless", "pyserial")
        return {
            "simulated": self.simulated,
            "clock": "virtual" if self.fast else "real",
            "seed": self.seed,
            "channels": self.channels,
            "arenas": [self._describe_arena(arena) for arena in self.arenas],
            "protocol": self.protocol.model_dump(mode="json"),
            "rig": self.rig.model_dump(mode="json"),
            "versions": {"python": platform.python_version(), "system": platform.platform()}
            | {package: version(package) for package in packages},
        }

    def _describe_arena(self, arena: ArenaPlan) -> dict[str, Any]:
        channels = {}
        for channel in self.rig.lights_in(arena.name):
            parts = self.parts(arena, channel)
            signals = {part.cue.averaged_as for part in parts.values()}
            channels[channel] = {
                "cues": list(parts),
                "averaged_as": "derivative" if signals == {"derivative"} else "level",
            }
        return {
            "name": arena.name,
            "condition": arena.condition,
            "status": "running",
            "seeds": self.seeds(arena),
            "start_s": None,
            "animal": {},
            "channels": channels,
        }
