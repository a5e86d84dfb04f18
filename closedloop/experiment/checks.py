"""Hold a protocol against a rig. Each check yields a sentence for each thing that would make the stimulus wrong."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.records import Floats
from closedloop.rig.calibration import ROUNDING, levels_of, limit_w_m2
from closedloop.stimulus import Context, Cue, Manual, Steady, Temperature
from closedloop.stimulus.fields import Field
from closedloop.stimulus.mixer import ceiling
from closedloop.stimulus.surroundings import agar_c

FEWEST_LEVELS = 16
"""Across a gradient. With fewer, each step is a flash in itself."""


def refuse_problems(plan: Plan) -> None:
    if found := problems(plan):
        raise InputError("\n".join(found))


def problems(plan: Plan) -> list[str]:
    """Check every condition in every arena, so that no series fails half way through."""
    found = [*_plate(plan), *_profiles(plan)]
    for condition in plan.protocol.condition_names:
        found += problems_in(plan, [ArenaPlan(name, condition) for name in plan.rig.arena_names])
    return list(dict.fromkeys(found))


def problems_in(plan: Plan, arenas: list[ArenaPlan]) -> list[str]:
    if missing := [problem for arena in arenas for problem in _channels(plan, arena)]:
        return missing
    checks = (_groups, _brightness, _resolution, _pull)
    return [*_link(plan, arenas), *(problem for arena in arenas for check in checks for problem in check(plan, arena))]


def _plate(plan: Plan) -> Iterator[str]:
    plate = plan.rig.temperature
    for name, cue in plan.protocol.cue.items():
        if not isinstance(cue, Temperature):
            continue
        if plate is None:
            yield f"cue.{name} needs a temperature plate, and the rig {plan.rig.name} has no [temperature]."
        elif not all(plate.min_c <= end_c <= plate.max_c for end_c in (cue.left_c, cue.right_c, cue.neutral_c)):
            yield f"cue.{name} goes beyond the plate's limits of {plate.min_c:g} to {plate.max_c:g} °C."
        elif len(plan.rig.arena) > 1 and plan.drawn:
            yield f"cue.{name} needs a rig with one arena: each of several would lie on another part of the gradient."


def _profiles(plan: Plan) -> Iterator[str]:
    rig = plan.rig
    for arena in rig.arena_names:
        for channel in plan.protocol.profile:
            if rig.wiring(arena).get(channel) not in rig.profile:
                yield f'The protocol needs a mask on "{channel}", and the rig {rig.name} gives that light no [profile].'
    for name, shape in rig.profile.items():
        if shape.shape == "map" and (shape.pivr_start() or len(plan.inputs.grid(shape.file)) > 1):
            yield f"profile.{name} must be a still map that is fixed in the arena."


def _channels(plan: Plan, arena: ArenaPlan) -> Iterator[str]:
    for name, cue in plan.protocol.played_in(arena.condition).items():
        channel, choices = plan.channel_of(cue, arena), plan.channel_choices(cue, arena)
        if channel not in choices and not cue.gated():
            device = "TTL line" if cue.is_ttl() else "light"
            yield f"cue.{name}.channel must name a {device} of the rig {plan.rig.name}. {suggestion(channel, choices)}"


def _groups(plan: Plan, arena: ArenaPlan) -> Iterator[str]:
    animals = plan.rig.tracking.animals
    for name, cue in plan.protocol.played_in(arena.condition).items():
        if animals > 1 and cue.needs_animal():
            yield (
                f"cue.{name} follows one larva, and a group of {animals} shares one light. Run one larva in each "
                "arena, or make a real gradient: a steady cue on a light with a [profile]."
            )


def _brightness(plan: Plan, arena: ArenaPlan) -> Iterator[str]:
    for channel, light in plan.rig.lights_in(arena.name).items():
        parts = plan.parts(arena, channel)
        brightest, limit = float(ceiling(parts).levels.max()), limit_w_m2(light)
        if brightest > limit + ROUNDING:
            names = " + ".join(name for name, part in parts.items() if not part.cue.gated())
            corrected = any(isinstance(part.cue, Field) and part.context.profile for part in parts.values())
            yield (
                f"{names} can reach {brightest:g} W/m²{', once corrected for the profile' * corrected}, above the "
                f"limit of {limit:g} W/m² for light.{plan.rig.wiring(arena.name)[channel]}, which is its max_w_m2 or "
                "the top of its calibration. Lower the level."
            )


def _resolution(plan: Plan, arena: ArenaPlan) -> Iterator[str]:
    for channel, light in plan.rig.lights_in(arena.name).items():
        levels = levels_of(light, light.usual_steps)
        for name, part in plan.parts(arena, channel).items():
            wanted = part.cue.levels(part.context)
            if part.cue.gated() or wanted.max() > limit_w_m2(light):
                continue
            given = levels.nearest(wanted)
            count, errors = len(np.unique(given)), np.abs(given - wanted)
            mend = "Turn the driver's dial down and calibrate again, or use a light with more steps."
            if count < FEWEST_LEVELS < len(np.unique(wanted)):
                yield f"cue.{name} would get only {count} output levels, and needs at least {FEWEST_LEVELS}. {mend}"
            elif error := errors[errors > part.cue.allowed_error_w_m2(wanted)].max(initial=0):
                yield f"cue.{name} would be off by {error:.2g} W/m²: the light has too few output levels. {mend}"


def _link(plan: Plan, arenas: list[ArenaPlan]) -> Iterator[str]:
    """Lights that share a wire must fit on it even when all change at their fastest."""
    loads: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
    for arena in arenas:
        for channel, output in plan.rig.outputs_in(arena.name).items():
            parts = plan.parts(arena, channel)
            if output.link and parts:
                step_s, name = min((part.cue.shortest_step_s(part.context), name) for name, part in parts.items())
                loads[output.link].append((output.cycle_s / step_s, step_s, name))
    for link, outputs in loads.items():
        load, (_, step_s, name) = sum(share for share, _, _ in outputs), max(outputs)
        if load > 1:
            yield (
                f"cue.{name} changes within {step_s * 1000:.3g} ms, which is faster than the link {link} carries: it "
                f"needs {load * step_s * 1000:.3g} ms for each step. Slow the cue, or use a faster light."
            )


def _pull(plan: Plan, arena: ArenaPlan) -> Iterator[str]:
    integration, geometry = plan.protocol.integration, plan.rig.geometry(arena.name)
    if not integration or integration.conflict:
        return
    toward = np.exp(1j * np.radians(integration.preferred_deg))
    along_mm = geometry.sample(lambda x, y: x * toward.real + y * toward.imag, 40)
    for name, cue in plan.protocol.cues_in(arena.condition).items():
        appeal = _appeal(plan, arena, cue) if name in integration.cues else None
        if appeal is not None and np.nansum(appeal * np.sign(along_mm.round(6))) < -1e-6 * np.nansum(np.abs(appeal)):
            yield (
                f"cue.{name} pulls against preferred_deg = {integration.preferred_deg:g}, so the index would count the "
                "wrong half. Move the cue or turn preferred_deg, or set integration.conflict = true if it is meant."
            )


def _appeal(plan: Plan, arena: ArenaPlan, cue: Cue) -> Floats | None:
    """Over the arena: light and odor attract, and so does the neutral temperature."""
    geometry = plan.rig.geometry(arena.name)
    if isinstance(cue, Temperature):
        return -np.abs(agar_c((cue.left_c, cue.right_c), geometry.sample(lambda x, y: x, 40)) - cue.neutral_c)
    surface = None
    if isinstance(cue, Manual) and cue.source_mm:
        source = complex(*cue.source_mm)
        return geometry.sample(lambda x, y: -abs(complex(x, y) - source), 40)
    if isinstance(cue, Field) and not cue.needs_start_pose():
        surface = cue.w_m2(Context(0, geometry=geometry, given_files=plan.inputs))
    elif isinstance(cue, Steady):
        surface = plan.rig.profile_of(arena.name, plan.channel_of(cue, arena) or "", plan.inputs)
    return geometry.sample(surface, 40) if surface else None
