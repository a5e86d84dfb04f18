"""Everything that the loop needs to know, settled before it starts."""

import hashlib
import json
import platform
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from closedloop.files.inputs import Inputs
from closedloop.files.source import source_of
from closedloop.files.toml import with_paths
from closedloop.protocol import Animal, Protocol
from closedloop.rig import Rig
from closedloop.stimulus import Context, Manual, PlayedCue, Script, seeds
from closedloop.stimulus.context import Stage
from closedloop.stimulus.cue import SeededCue
from closedloop.stimulus.mixer import Part


class Partner(NamedTuple):
    """The dish whose light a yoked one replays."""

    session: Path
    arena: str
    started: str


@dataclass(frozen=True)
class ArenaPlan:
    name: str
    condition: str
    group: str | None = None
    animal: Animal = field(default_factory=Animal)
    partner: Partner | None = None


@dataclass(frozen=True)
class Plan:
    protocol: Protocol
    rig: Rig
    arenas: tuple[ArenaPlan, ...]
    seed: int
    fast: bool = False
    """On a virtual clock, with no real light."""
    drawn: bool = True
    """If not, the simulated larvae's true poses stand in for frames and the tracker."""
    watch_only: bool = False
    """Track a recording to its end, whether or not the animal is in view."""
    watched: bool = False
    """By a window, which takes pictures, notes and swaps, and whose averages take in earlier runs."""
    blind: bool = False
    """The operator was not shown the condition."""
    job: str | None = None
    """A fingerprint of work that comes out the same each time, by which it is known to be done."""
    inputs: Inputs = field(default_factory=Inputs)
    operator: str = ""
    notes: str = ""
    to_confirm: tuple[str, ...] = ()
    """What the operator must have confirmed before it starts."""

    @property
    def simulated(self) -> bool:
        return self.rig.has_stand_ins or (self.fast and bool(self.rig.outputs or self.rig.temperature))

    @property
    def channels(self) -> list[str]:
        """Of lights."""
        return list(dict.fromkeys(channel for arena in self.arenas for channel in self.rig.lights_in(arena.name)))

    @property
    def plate_c(self) -> tuple[float, float] | None:
        plate = self.rig.temperature
        return (self.protocol.plate_c(self.arenas[0].condition) or (plate.neutral_c,) * 2) if plate else None

    def channel_choices(self, cue: PlayedCue, arena: ArenaPlan) -> list[str]:
        lights = self.rig.lights_in(arena.name)
        return [channel for channel in self.rig.wiring(arena.name) if (channel in lights) != cue.is_ttl()]

    def channel_of(self, cue: PlayedCue, arena: ArenaPlan) -> str | None:
        """None if the cue does not say, and the arena has more choices than one, or none."""
        if isinstance(target := self.protocol.cue.get(cue.gated() or ""), PlayedCue):
            return self.channel_of(target, arena)
        choices = self.channel_choices(cue, arena)
        return cue.channel or (choices[0] if len(choices) == 1 else None)

    def seeds(self, arena: ArenaPlan) -> dict[str, int]:
        """A cue's seed depends on its own name alone, so adding a cue changes no other."""
        cues = self.protocol.cues_in(arena.condition)
        frozen = {name: cue.seed for name, cue in cues.items() if isinstance(cue, SeededCue)}
        return {
            name: seeds.derive(self.seed, "cue", arena.name, name) if own is None else own
            for name, own in frozen.items()
        }

    def parts(self, arena: ArenaPlan, channel: str, stage: Stage | None = None) -> dict[str, Part]:
        drawn, geometry = self.seeds(arena), self.rig.geometry(arena.name)
        shared = geometry, self.rig.profile_of(arena.name, channel, self.inputs), stage or Stage(), self.inputs
        partner = arena.partner and arena.partner[:2]
        return {
            name: Part(cue, Context(self.protocol.duration_s, drawn.get(name, 0), name, *shared, partner))
            for name, cue in self.protocol.played_in(arena.condition).items()
            if self.channel_of(cue, arena) == channel
        }

    @property
    def waits_for_pose(self) -> bool:
        """All conditions wait if one does, so that a control's animals begin as the others do."""
        return any(isinstance(cue, PlayedCue) and cue.needs_start_pose() for cue in self.protocol.cue.values())

    def design(self, condition: str) -> str:
        """A fingerprint of what a condition does. Runs that differ in it are never counted or pooled together."""
        cues = []
        for name, cue in sorted(self.protocol.cues_in(condition).items()):
            settings = with_paths(cue, self._by_content).model_dump(
                mode="json", exclude_defaults=True, exclude={"instruction"} if isinstance(cue, Manual) else None
            )
            cues.append([name, settings])
        protocol = self.protocol
        text = json.dumps([cues, protocol.duration_s, protocol.plate_c(condition), protocol.turns], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    def _by_content(self, path: Path) -> Path:
        """A file or a session is the same one wherever it is moved to."""
        contents = [content for read, content in sorted(self.inputs.contents.items()) if read.is_relative_to(path)]
        return Path(hashlib.sha256(b"".join(contents)).hexdigest())

    def files(self) -> dict[str, bytes]:
        """What is copied into the session, by its name there."""
        files = {name: self.inputs.content(path) for path, name in self.inputs.names().items()}
        for name, cue in self.protocol.cue.items():
            if isinstance(cue, Script) and cue.file is None:
                files[f"inputs/cue-{name}.py"] = source_of(cue.function).text.encode()
        return files

    def describe(self) -> dict[str, Any]:
        """What `session.json` holds from the start."""
        return {
            "simulated": self.simulated,
            "clock": "virtual" if self.fast else "real",
            "drawn": self.drawn,
            "seed": self.seed,
            "job": self.job,
            "operator": self.operator,
            "blind": self.blind,
            "notes": self.notes,
            "confirmed": list(self.to_confirm),
            "channels": self.channels,
            "plate_c": self.plate_c,
            "arenas": [self._describe_arena(arena) for arena in self.arenas],
            "inputs": {str(path): name for path, name in self.inputs.names().items()},
            "protocol": self.protocol.model_dump(mode="json"),
            "rig": self.rig.model_dump(mode="json"),
            "versions": _versions(),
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
            "group": arena.group,
            "partner": arena.partner and arena.partner._asdict() | {"session": arena.partner.session.name},
            "design": self.design(arena.condition),
            "status": "running",
            "seeds": self.seeds(arena),
            "start_s": None,
            "animal": arena.animal.model_dump(),
            "channels": channels,
        }


@cache
def _versions() -> dict[str, str]:
    packages = ("closedloop", "numpy", "numba", "opencv-python-headless", "pyserial")
    return {"python": platform.python_version(), "system": platform.platform()} | {
        package: version(package) for package in packages
    }
