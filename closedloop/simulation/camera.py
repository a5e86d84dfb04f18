"""Film the simulated larvae."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from closedloop.simulation.drawing import draw
from closedloop.simulation.world import WALL_MM, World
from closedloop_devices.cameras import Frame, Image
from closedloop_devices.clock import Clock

AGAR, RIM, BODY = 25, 90, 150
"""Grey levels in dark field. A back-lit image is their negative."""
BANK = 7
"""Frames of sensor noise, used in turn. Fresh noise would cost 9 ms a frame."""


class WorldCamera:
    duration_s = math.inf

    def __init__(self, world: World, seed: int) -> None:
        self._world, self._settings = world, world.camera
        rig, settings = world.rig, world.camera
        self.period_s = 1 / settings.fps
        middle = complex(settings.width_px - 1, settings.height_px - 1) / 2
        centers = np.array([complex(*arena.center_px) for arena in rig.arena.values()] or [middle])
        self._centers = centers[world.larvae["arena"], None]
        self._length_px = rig.tracking.body_length_mm / rig.mm_per_px
        self._is_dark = rig.tracking.polarity == "dark"
        dish = np.full((settings.height_px, settings.width_px), AGAR, np.uint8)
        for center, diameter_mm in zip(centers, world.diameters_mm, strict=True):
            radius_px = round((diameter_mm + WALL_MM) / 2 / rig.mm_per_px)
            wall_px = max(round(WALL_MM / 2 / rig.mm_per_px), 1)
            cv2.circle(dish, (round(center.real), round(center.imag)), radius_px, RIM, wall_px, cv2.LINE_AA)
        scene = 255 - dish if self._is_dark else dish
        noise = np.random.default_rng(seed).standard_normal((len(dish) + 16 * BANK, dish.shape[1]), np.float32)
        self._bank = [
            (scene + settings.noise * noise[16 * index :][: len(dish)] + 0.5).clip(0, 255).astype(np.uint8)
            for index in range(BANK)
        ]
        self._frame = np.empty_like(dish)

    def snapshot(self) -> Image:
        return self.draw(0)

    def frames(self, clock: Clock, start_s: float) -> Iterator[Frame]:
        for number, due_s in self._world.moments(clock, start_s):
            yield Frame(number, self.draw(number), due_s, clock.now())

    def draw(self, number: int) -> Image:
        settings, larvae, empty = self._settings, self._world.larvae, self._bank[number % BANK]
        midlines_px = larvae["midline"].conj() / settings.mm_per_px
        if settings.mirrored:
            midlines_px = -midlines_px.conj()
        np.copyto(self._frame, empty)
        draw(
            self._frame,
            empty,
            midlines_px + self._centers,
            self._length_px,
            (BODY - AGAR) * (1 - 2 * self._is_dark),
        )
        if settings.leak:
            cv2.add(
                self._frame, np.array([settings.leak * larvae["light_w_m2"].sum(axis=1).mean()] * 4), dst=self._frame
            )
        return self._frame

    def close(self) -> None:
        pass
