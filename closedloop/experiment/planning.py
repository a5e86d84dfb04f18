"""From what the user asked for to a plan that is known to be playable."""

import secrets
from pathlib import Path

from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.protocol import Protocol, load_protocol
from closedloop.rig import Rig, SimulatedCamera, load_rig
from closedloop.rig.calibration import ROUNDING, limit_w_m2
from closedloop.stimulus.mixer import peak
from closedloop_devices.lights import SimulatedLight

SIMULATED_MAX_W_M2 = 250.0
"""Above the brightest published stimulus, 207 W/m² (Schulze et al. 2015)."""


def simulated_rig(protocol: Protocol, camera: SimulatedCamera | None = None) -> Rig:
    """A simulated rig with a light for each of the protocol's channels."""
    channels = [cue.channel for cue in protocol.cue.values() if cue.channel] or ["red"]
    light = SimulatedLight(calibration=((0, 0), (1, SIMULATED_MAX_W_M2)))
    return Rig(name="simulated", camera=camera or SimulatedCamera(), light=dict.fromkeys(channels, light))


def make_plan(
    protocol: Protocol | str | Path,
    condition: str | None,
    rig: Rig | str | Path | None,
    seed: int | None,
    fast: bool,
) -> Plan:
    protocol = protocol if isinstance(protocol, Protocol) else load_protocol(protocol)
    rig = rig if isinstance(rig, Rig) else simulated_rig(protocol) if rig is None else load_rig(rig)
    names = protocol.condition_names
    if condition is None and len(names) > 1:
        raise InputError(f"{protocol.name} has several conditions. Choose one with --condition: {', '.join(names)}.")
    if condition is not None and condition not in names:
        raise InputError(f'{protocol.name} has no condition "{condition}". {suggestion(condition, names)}')
    if fast and not rig.camera.can_wait:
        raise InputError(f"--fast is for simulated and recorded rigs, and {rig.name} has a live camera.")
    arenas = tuple(ArenaPlan(name, condition or names[0]) for name in rig.arena_names)
    plan = Plan(protocol, rig, arenas, secrets.randbits(48) if seed is None else seed, fast)
    for arena in arenas:
        _check_lights(plan, arena)
    return plan


def _check_lights(plan: Plan, arena: ArenaPlan) -> None:
    lights = plan.rig.lights_in(arena.name)
    for name, cue in plan.protocol.cues_in(arena.condition).items():
        channel = plan.channel_of(cue, arena)
        if channel not in lights:
            raise InputError(
                f"cue.{name}.channel must name a light of the rig {plan.rig.name}. {suggestion(channel, lights)}"
            )
    for channel, light in lights.items():
        parts = plan.parts(arena, channel)
        brightest = peak(parts, plan.protocol.duration_s)
        if brightest > limit_w_m2(light) + ROUNDING:
            raise InputError(
                f"{' + '.join(parts)} can reach {brightest:g} W/m², above the limit of {limit_w_m2(light):g} W/m² for "
                f"light.{channel}, which is its max_w_m2 or the top of its calibration. Lower the level."
            )
