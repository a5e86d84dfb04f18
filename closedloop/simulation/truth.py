"""The simulated larvae's true poses, in place of frames and a tracker."""

import math
from collections.abc import Iterator

import numpy as np

from closedloop.compiled import Array, entry, rows_of
from closedloop.records import NODES, SIGHTING, Rows
from closedloop.simulation.state import LARVA
from closedloop.simulation.world import World
from closedloop_devices.cameras import Frame, Image
from closedloop_devices.clock import Clock


class TruthCamera:
    """Its image is the larvae themselves."""

    duration_s = math.inf

    def __init__(self, world: World) -> None:
        self._world, self._sightings = world, np.zeros(len(world.larvae), SIGHTING)
        self.period_s = 1 / world.camera.fps

    def snapshot(self) -> Image:
        return self._world.larvae

    def frames(self, clock: Clock, start_s: float) -> Iterator[Frame]:
        for number, due_s in self._world.moments(clock, start_s):
            yield Frame(number, self._world.larvae, due_s, due_s)

    def look(self, image: Image, t_s: float) -> Rows:
        _sight(image, self._sightings)
        return self._sightings

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass


@entry(rows_of(LARVA), rows_of(SIGHTING))
def _sight(larvae: Array, sightings: Array) -> None:
    for animal in range(len(larvae)):
        larva, row, centroid = larvae[animal], sightings[animal], 0j
        for node in range(NODES):
            row.midline_mm[node, 0], row.midline_mm[node, 1] = larva.midline[node].real, larva.midline[node].imag
            centroid += larva.midline[node] * (1 / NODES)
        head, mid, tail = larva.midline[0], larva.midline[NODES // 2], larva.midline[NODES - 1]
        row.arena, row.animal, row.length_mm = larva.arena, animal, larva.length_mm
        row.centroid_x_mm, row.centroid_y_mm, row.head_x_mm, row.head_y_mm = (
            centroid.real,
            centroid.imag,
            head.real,
            head.imag,
        )
        row.mid_x_mm, row.mid_y_mm, row.tail_x_mm, row.tail_y_mm = mid.real, mid.imag, tail.real, tail.imag
