"""The simulated larvae of a rig, and the light that falls on them."""

import itertools
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from closedloop.errors import InputError
from closedloop.records import NODES, Floats, Rows
from closedloop.rig import Larva, Levels, Rig, SimulatedCamera
from closedloop.simulation.life import CHANGE, advance
from closedloop.simulation.state import LARVA, MOST_CHANNELS, MOST_ODORS
from closedloop.stimulus import Manual, seeds
from closedloop.stimulus.context import Geometry, Surface
from closedloop.stimulus.surroundings import PLATE_MM
from closedloop_devices.cameras.playback import play
from closedloop_devices.clock import Clock
from closedloop_devices.lights import Light
from closedloop_devices.lights.light import Report

WALL_MM = 1.0
GRID = 121
GOLDEN_TURN = 0.381966


class Surroundings(NamedTuple):
    """What the larvae of one dish can sense."""

    profiles: Mapping[str, Surface | None] = {"red": None}
    """By channel."""
    odors: Sequence[Manual] = ()
    plate_c: tuple[float, float] | None = None
    has_retinal: bool = True


class World:
    def __init__(self, rig: Rig, seed: int, dishes: Sequence[Surroundings] = ()) -> None:
        assert isinstance(rig.camera, SimulatedCamera)
        self.rig, self.camera, animals = rig, rig.camera, rig.tracking.animals
        widest_mm = min(rig.camera.width_px, rig.camera.height_px) * rig.mm_per_px - 2 * WALL_MM
        self.diameters_mm = [min(rig.geometry(name).size_mm) for name in rig.arena] or [widest_mm]
        self.larvae = np.zeros(len(self.diameters_mm) * animals, LARVA)
        for index, larva in enumerate(self.larvae):
            self._hatch(larva, *divmod(index, animals), seeds.derive(seed, "larva", index))
        self._dishes = dishes or [Surroundings()] * len(self.diameters_mm)
        grids: list[Floats] = []
        for arena, dish in enumerate(self._dishes):
            self._surround(self.larvae[arena * animals :][:animals], dish, self.diameters_mm[arena], grids)
        self._profiles = np.reshape(grids, (-1, GRID, GRID))
        self.changes: deque[tuple[float, int, int, float]] = deque()  # both of the loop's threads append to it
        self.advance(0.0)

    def _hatch(self, larva: np.void, arena: int, place: int, seed: int) -> None:
        nature = self.camera.larva
        for name in (set(Larva.model_fields) & set(LARVA.names or ())) - {"sensitivity"}:
            larva[name] = getattr(nature, name)
        if model := nature.fitted:
            larva["is_fitted"] = True
            larva["weights"][: len(model.weights)] = model.weights
            larva["offset"], larva["floor_hz"], larva["top_hz"] = model.offset, model.floor_hz, model.top_hz
        larva["reward_channel"] = -1
        larva["by_reliability"] = nature.weighs_by == "reliability"
        larva["length_mm"] = length_mm = self.rig.tracking.body_length_mm
        larva["arena"], larva["random"], larva["lasts_s"] = arena, seed, 2.0
        larva["dish_radius_mm"] = radius_mm = self.diameters_mm[arena] / 2 - 0.2 * length_mm
        distance, bearing, heading = seeds.uniform(seed, 3)
        middle = 0.1 * radius_mm * distance**0.5 * np.exp(2j * np.pi * bearing)
        if self.rig.tracking.animals > 1:  # as seeds lie in a sunflower, just clear of each other
            middle = 0.75 * length_mm * (place + 0.5) ** 0.5 * np.exp(2j * np.pi * GOLDEN_TURN * place)
        if nature.start_mm is not None:
            middle = complex(*nature.start_mm) + middle * (self.rig.tracking.animals > 1)
        if nature.start_heading_deg is not None:
            heading = nature.start_heading_deg / 360
        larva["heading"] = np.exp(2j * np.pi * heading)
        larva["spine"] = middle + larva["heading"] * length_mm * np.linspace(0.5, -0.5, NODES)

    def _surround(self, larvae: Rows, dish: Surroundings, diameter_mm: float, grids: list[Floats]) -> None:
        odors = [odor for odor in dish.odors if odor.source_mm]
        if len(dish.profiles) > MOST_CHANNELS or len(odors) > MOST_ODORS:
            raise InputError(f"A simulated larva senses up to {MOST_CHANNELS} lights and {MOST_ODORS} odors.")
        larvae["channels"], larvae["odors"], larvae["profile_mm"] = len(dish.profiles), len(odors), diameter_mm
        for index, (channel, profile) in enumerate(dish.profiles.items()):
            sensitivity = self.camera.larva.sensitivity.get(channel, 1.0)
            if channel == self.camera.larva.reward and self.camera.larva.learning_rate:
                larvae["reward_channel"], sensitivity = index if dish.has_retinal else -1, 0.0
            larvae["sensitivity"][:, index] = sensitivity if dish.has_retinal else min(sensitivity, 0.0)
            larvae["profile"][:, index] = len(grids) if profile else -1
            if profile:
                grids.append(Geometry(size_mm=(diameter_mm, diameter_mm), round=False).sample(profile, GRID))
        for index, odor in enumerate(odors):
            larvae["odor_at"][:, index] = complex(*odor.source_mm or ())
            larvae["odor_sigma_mm"][:, index] = odor.sigma_mm
        if dish.plate_c:
            left_c, right_c = dish.plate_c
            larvae["middle_c"], larvae["slope_c_mm"] = (left_c + right_c) / 2, (right_c - left_c) / PLATE_MM

    def lit_by(self, light: Light, levels: Levels, arena: int, channel: str, clock: Clock) -> Light:
        return ShiningLight(light, levels, self, arena, list(self._dishes[arena].profiles).index(channel), clock)

    def advance(self, now_s: float, start_s: float = 0.0) -> None:
        """Bring the larvae up to `now_s`, on a clock that read `start_s` when their lives began."""
        changes = [self.changes.popleft() for _ in range(len(self.changes))]
        advance(self.larvae, np.array(changes, CHANGE), self._profiles, now_s, start_s)

    def moments(self, clock: Clock, start_s: float) -> Iterator[tuple[int, float]]:
        """The number and time of each frame, with the larvae brought up to it."""
        fps = self.camera.fps
        for number, due_s in play((number / fps for number in itertools.count()), 1 / fps, clock, start_s):
            self.advance(due_s, start_s)
            yield number, due_s


class ShiningLight(Light):
    """A light whose every level also falls on the simulated larvae of one arena."""

    def __init__(self, light: Light, levels: Levels, world: World, arena: int, channel: int, clock: Clock) -> None:
        self.steps, self.gives_receipts = light.steps, light.gives_receipts
        self._light, self._w_m2, self._changes, self._clock = light, levels.w_m2, world.changes, clock
        self._arena, self._channel = arena, channel

    def write(self, code: int) -> None:
        self._light.write(code)
        self._changes.append((self._clock.now(), self._arena, self._channel, self._w_m2[code]))

    def is_busy(self) -> bool:
        return self._light.is_busy()

    def tend(self) -> Report:
        return self._light.tend()

    def ping(self) -> None:
        self._light.ping()
