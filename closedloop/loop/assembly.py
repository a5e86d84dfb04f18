"""Open a plan's devices and put its step together."""

import math
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING

from closedloop.behavior import Classifier
from closedloop.loop.arena import Arena
from closedloop.loop.lighting import Lighting, Link, Output
from closedloop.loop.plan import Plan
from closedloop.loop.step import Eyes, Log, Step
from closedloop.rig import Rig, SimulatedCamera
from closedloop.rig.calibration import levels_of
from closedloop.stimulus import Manual
from closedloop.stimulus.mixer import Mixer
from closedloop_devices.cameras import Camera
from closedloop_devices.clock import Clock
from closedloop_devices.lights import Light, SimulatedLight
from closedloop_devices.lights.simulated import Nowhere
from closedloop_devices.ports import Ports

if TYPE_CHECKING:
    from closedloop.simulation.world import World
    from closedloop.tracking import Tracker


def assemble(plan: Plan, stack: ExitStack, ports: Ports, logs: Mapping[str, Log], clock: Clock) -> tuple[Camera, Step]:
    """Compiled code is imported only where it is needed, since each package of it takes a while to load."""
    camera: Camera
    if isinstance(plan.rig.camera, SimulatedCamera):
        from closedloop.simulation.truth import TruthCamera

        world = make_world(plan)
        if not plan.drawn:
            truth = TruthCamera(world)
            return truth, _make_step(plan, truth, world, ports, logs, clock)
        from closedloop.simulation.camera import WorldCamera

        camera = WorldCamera(world, plan.seed)
    else:
        world, camera = None, plan.rig.camera.open()
        stack.callback(camera.close)
    return camera, _make_step(plan, make_tracker(plan.rig), world, ports, logs, clock)


def make_world(plan: Plan) -> "World":
    from closedloop.simulation.world import Surroundings, World

    dishes = [
        Surroundings(
            {name: plan.rig.profile_of(arena.name, name, plan.inputs) for name in plan.rig.lights_in(arena.name)},
            [cue for cue in plan.protocol.cues_in(arena.condition).values() if isinstance(cue, Manual)],
            plan.plate_c,
            arena.animal.retinal is not False,
        )
        for arena in plan.arenas
    ]
    return World(plan.rig, plan.seed, dishes)


def make_tracker(rig: Rig) -> "Tracker":
    from closedloop.tracking import Region, Tracker

    regions = []
    for name, arena in rig.arena.items():
        geometry = rig.geometry(name)
        width_px, height_px = (side_mm / rig.mm_per_px for side_mm in geometry.size_mm)
        regions.append(Region(*arena.center_px, width_px, height_px, geometry.round))
    tracking = rig.tracking
    return Tracker(
        rig.mm_per_px,
        tracking.animals,
        tracking.polarity,
        tracking.body_length_mm,
        arenas=regions,
        mirrored=rig.camera.mirrored,
        distortion=rig.camera.distortion,
    )


def _make_step(
    plan: Plan, eyes: Eyes, world: "World | None", ports: Ports, logs: Mapping[str, Log], clock: Clock
) -> Step:
    tracking, channels = plan.rig.tracking, plan.channels
    left_after_s = math.inf if plan.watch_only else tracking.left_after_s
    arenas, outputs = [], []
    links: dict[str, Link] = defaultdict(Link)
    for index, planned in enumerate(plan.arenas):
        arena = Arena(index, plan.protocol.duration_s, tracking.animals == 1, left_after_s)
        arenas.append(arena)
        lights = plan.rig.lights_in(planned.name)
        for name, settings in plan.rig.outputs_in(planned.name).items():
            mixer = Mixer(plan.parts(planned, name, arena.stage))
            light: Light = Nowhere(settings.usual_steps) if plan.fast else settings.open(ports)
            levels = levels_of(settings, light.steps)
            if world and name in lights and (not isinstance(settings, SimulatedLight) or settings.connected):
                light = world.lit_by(light, levels, index, name, clock)
            link = links[settings.link] if settings.link else Link()
            channel = channels.index(name) if name in lights else name
            outputs.append(Output(arena, channel, mixer, levels, light, link, settings.write_s))
    classifier = Classifier(tracking.animals * len(arenas), plan.protocol.turns)
    return Step(eyes, classifier, arenas, Lighting(outputs, clock.now), logs, clock)
