"""How the simulated larva moves: the head leads, and the body follows in strides."""

import math

from closedloop.compiled import Record, kernel
from closedloop.records import NODES
from closedloop.simulation.state import chance, rotation, size

NECK = 5
"""The node about which it casts."""
STRETCH = 0.05
"""How much of its length it gains and loses in a stride."""
WANDER, WANDER_S = 0.12, 3.0


@kernel
def crawl(larva: Record, step_s: float) -> None:
    larva.phase += 2 * math.pi * larva.stride_hz * step_s
    stride = rotation(larva.phase)
    lengths = larva.speed_lengths_s * (1 + 0.6 * stride.real) * step_s
    kick = (chance(larva) - 0.5) * math.sqrt(24 * step_s / WANDER_S)
    larva.wander += WANDER * kick - larva.wander * step_s / WANDER_S
    heading = larva.heading * complex(1, (larva.wander + _wall_curvature(larva)) * lengths)
    larva.heading = heading * (1 / size(heading))
    spine = larva.spine
    spine[0] += larva.heading * (lengths * larva.length_mm)
    if size(spine[0]) > larva.dish_radius_mm:
        spine[0] *= larva.dish_radius_mm / size(spine[0])
    segment_mm = larva.length_mm * (1 + STRETCH * stride.imag) / (NODES - 1)
    for node in range(1, NODES):
        trailing = spine[node] - spine[node - 1]
        spine[node] = spine[node - 1] + trailing * (segment_mm / size(trailing))


@kernel
def _wall_curvature(larva: Record) -> float:
    """The gentlest curve that clears the wall, in radians a body length, once that is a noticeable one."""
    head = larva.spine[0]
    room_mm = larva.dish_radius_mm - 0.15 * larva.length_mm
    bearing = head * larva.heading.conjugate()  # the head's place, along and across the heading
    if bearing.real < 0 and size(head) < room_mm:
        return 0.0
    radius_mm = (room_mm**2 - size(head) ** 2) / (2 * (room_mm - abs(bearing.imag)) + 1e-9)
    curvature = larva.length_mm / radius_mm if size(head) < room_mm else (3.0 if bearing.real > 0 else 0.0)
    return 0.0 if curvature < 0.35 else -math.copysign(min(curvature, 3.0), bearing.imag)


@kernel
def shape(larva: Record) -> None:
    """The midline: the spine, with the cast shared among the joints around the neck."""
    spine, midline = larva.spine, larva.midline
    for node in range(NODES):
        midline[node] = spine[node]
    if larva.cast == 0:
        return
    joint, turned = rotation(larva.cast / 3), 1 + 0j
    for node in range(NECK, 0, -1):
        if node > NECK - 3:
            turned *= joint
        midline[node - 1] = midline[node] + (spine[node - 1] - spine[node]) * turned


@kernel
def take_cast(larva: Record) -> None:
    """Make the cast the new direction of travel."""
    shape(larva)
    for node in range(NODES):
        larva.spine[node] = larva.midline[node]
    larva.heading *= rotation(larva.cast)
    larva.cast = 0.0
