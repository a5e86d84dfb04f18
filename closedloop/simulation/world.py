"""The simulated larvae of a rig, and the light that falls on them."""

from collections import deque

import numpy as np

from closedloop.records import NODES
from closedloop.rig import Larva, Levels, Rig, SimulatedCamera
from closedloop.simulation.life import CHANGE, advance
from closedloop.simulation.state import LARVA
from closedloop.stimulus import seeds
from closedloop_devices.clock import Clock
from closedloop_devices.lights import Light

WALL_MM = 1.0


class World:
    def __init__(self, rig: Rig, seed: int) -> None:
        assert isinstance(rig.camera, SimulatedCamera)
        self.rig, self.camera = rig, rig.camera
        widest_mm = min(rig.camera.width_px, rig.camera.height_px) * rig.mm_per_px - 2 * WALL_MM
        self.diameters_mm = [arena.diameter_mm for arena in rig.arena.values()] or [widest_mm]
        self.larvae = np.zeros(len(self.diameters_mm) * rig.tracking.animals, LARVA)
        for index, larva in enumerate(self.larvae):
            self._hatch(larva, index // rig.tracking.animals, seeds.derive(seed, "larva", index))
        self._shining: list[dict[str, float]] = [{} for _ in self.diameters_mm]
        self._changes: deque[tuple[float, int, float]] = deque()  # both of the loop's threads append to it
        self.advance(0.0)

    def _hatch(self, larva: np.void, arena: int, seed: int) -> None:
        nature = self.camera.larva
        for name in set(Larva.model_fields) & set(LARVA.names or ()):
            larva[name] = getattr(nature, name)
        larva["length_mm"] = length_mm = self.rig.tracking.body_length_mm
        larva["arena"], larva["random"], larva["lasts_s"] = arena, seed, 2.0
        larva["dish_radius_mm"] = radius_mm = self.diameters_mm[arena] / 2 - 0.2 * length_mm
        distance, bearing, heading = seeds.uniform(seed, 3)
        middle = 0.1 * radius_mm * distance**0.5 * np.exp(2j * np.pi * bearing)
        if nature.start_mm is not None:
            middle = complex(*nature.start_mm)
        if nature.start_heading_deg is not None:
            heading = nature.start_heading_deg / 360
        larva["heading"] = np.exp(2j * np.pi * heading)
        larva["spine"] = middle + larva["heading"] * length_mm * np.linspace(0.5, -0.5, NODES)

    def lit_by(self, light: Light, levels: Levels, arena: int, channel: str, clock: Clock) -> Light:
        return ShiningLight(light, levels, self, arena, channel, clock)

    def shine(self, arena: int, channel: str, w_m2: float, at_s: float) -> None:
        self._shining[arena][channel] = w_m2
        self._changes.append((at_s, arena, sum(self._shining[arena].values())))

    def advance(self, now_s: float, start_s: float = 0.0) -> None:
        """Bring the larvae up to `now_s`, on a clock that read `start_s` when their lives began."""
        changes = [self._changes.popleft() for _ in range(len(self._changes))]
        advance(self.larvae, np.array(changes, CHANGE), now_s, start_s)


class ShiningLight:
    """A light whose every level also falls on the simulated larvae of one arena."""

    def __init__(self, light: Light, levels: Levels, world: World, arena: int, channel: str, clock: Clock) -> None:
        self.steps = light.steps
        self._light, self._w_m2, self._world, self._clock = light, levels.w_m2, world, clock
        self._arena, self._channel = arena, channel

    def write(self, code: int) -> None:
        self._light.write(code)
        self._world.shine(self._arena, self._channel, self._w_m2[code], self._clock.now())
