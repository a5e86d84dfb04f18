"""Open a plan's devices and put its step together."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING

from closedloop.behavior import Classifier
from closedloop.loop.arena import Arena
from closedloop.loop.lighting import Lighting, Link, Output
from closedloop.loop.plan import Plan
from closedloop.loop.step import Log, Step
from closedloop.records import Rows
from closedloop.rig import Levels, Rig, SimulatedCamera
from closedloop.stimulus.mixer import Mixer
from closedloop.tracking import Region, Tracker
from closedloop_devices.cameras import Camera, Image
from closedloop_devices.clock import Clock
from closedloop_devices.lights import Light, SimulatedLight
from closedloop_devices.lights.simulated import Nowhere
from closedloop_devices.ports import Ports

if TYPE_CHECKING:
    from closedloop.simulation.world import World


def open_camera(plan: Plan, stack: ExitStack) -> tuple[Camera, "World | None"]:
    settings = plan.rig.camera
    if isinstance(settings, SimulatedCamera):
        from closedloop.simulation.camera import WorldCamera  # compiled code that a real rig need not load
        from closedloop.simulation.world import World

        world = World(plan.rig, plan.seed)
        return WorldCamera(world, plan.seed), world
    camera = settings.open()
    stack.callback(camera.close)
    return camera, None


def make_tracker(rig: Rig) -> Tracker:
    tracking, sides_px = rig.tracking, [arena.diameter_mm / rig.mm_per_px for arena in rig.arena.values()]
    regions = [
        Region(*arena.center_px, side, side, True) for arena, side in zip(rig.arena.values(), sides_px, strict=True)
    ]
    return Tracker(
        rig.mm_per_px,
        tracking.animals,
        tracking.polarity,
        tracking.body_length_mm,
        arenas=regions,
        mirrored=rig.camera.mirrored,
    )


def make_step(
    plan: Plan,
    look: Callable[[Image, float], Rows],
    world: "World | None",
    ports: Ports,
    logs: Mapping[str, Log],
    clock: Clock,
) -> Step:
    tracking = plan.rig.tracking
    left_after_s = math.inf if plan.watch_only else tracking.left_after_s
    arenas, outputs = [], []
    links: dict[str, Link] = defaultdict(Link)
    for index, planned in enumerate(plan.arenas):
        arena = Arena(index, plan.protocol.duration_s, tracking.animals == 1, left_after_s)
        arenas.append(arena)
        for channel, settings in plan.rig.lights_in(planned.name).items():
            mixer = Mixer(plan.parts(planned, channel))
            light: Light = Nowhere(settings.usual_steps) if plan.fast else settings.open(ports)
            levels = Levels(settings, light.steps)
            if world and (not isinstance(settings, SimulatedLight) or settings.connected):
                light = world.lit_by(light, levels, index, channel, clock)
            link = links[settings.link] if settings.link else Link()
            outputs.append(Output(arena, plan.channels.index(channel), mixer, levels, light, link, settings.write_s))
    classifier = Classifier(tracking.animals * len(arenas))
    return Step(look, classifier, arenas, Lighting(outputs, clock.now), logs, clock)
