"""Run a whole series on virtual larvae, without drawing frames."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import joblib

from closedloop.errors import InputError
from closedloop.experiment.planning import ProtocolSource, as_protocol, checked_plan, fill
from closedloop.experiment.schedule import order
from closedloop.experiment.stand_in import simulated_rig
from closedloop.experiment.yoking import Partners
from closedloop.files.mistakes import checked
from closedloop.loop.plan import Plan
from closedloop.protocol import Animal
from closedloop.protocol.protocol import MOST_ANIMALS
from closedloop.rig import Larva, SimulatedCamera
from closedloop.session.session import Session
from closedloop.session.writer import dated_name
from closedloop.stimulus import PlayedCue, seeds

ANIMALS, FPS = 10, 7.0
"""Those of Braun (2015)."""


def simulate(
    protocol: ProtocolSource,
    repeats: int | None = None,
    seed: int | None = None,
    out: str | Path = "data",
    *,
    animals: int | None = None,
    fps: float = FPS,
    larva: Larva | None = None,
    watch: Callable[[int, int], None] | None = None,
) -> list[Session]:
    """Write a session for each run of the protocol's schedule, or `repeats` of each condition and group.

    Each holds `animals` larvae: as the protocol says, or ten. They share a dish, unless a cue follows the animal.
    `watch` is told how many sessions are done, and of how many.
    """
    protocol = as_protocol(protocol)
    if repeats is not None or protocol.schedule.repeats is None:
        protocol = protocol.vary({"schedule.repeats": 1 if repeats is None else repeats, "schedule.repeats_of": {}})
    animals = (protocol.animals or ANIMALS) if animals is None else animals
    if not 1 <= animals <= MOST_ANIMALS:
        raise InputError(f"animals is {animals}, and can be from 1 to {MOST_ANIMALS}.")
    follows = any(isinstance(cue, PlayedCue) and cue.needs_animal() for cue in protocol.cue.values())
    apart = protocol.animals == 1 or (follows and protocol.animals is None)
    protocol = protocol.vary({"animals": 1 if apart else animals})
    camera = checked(SimulatedCamera, {"fps": fps, "larva": larva or Larva()})
    series = checked_plan(protocol, simulated_rig(protocol, camera, animals if apart else 1), seed, True, drawn=False)
    plans = [
        fill(replace(series, seed=seeds.derive(series.seed, "run", number)), itertools.repeat(turn), Animal())
        for number, turn in enumerate(order(protocol))
    ]
    name, digits, sessions = dated_name(protocol.name), len(str(len(plans))), dict[int, Session]()
    workers = joblib.Parallel(max(min(joblib.cpu_count(), len(plans)), 2), return_as="generator")  # never in here
    out = Path(out).expanduser().resolve()
    for is_yoked in (False, True):
        partners = Partners(series, sessions.values(), Animal())
        wave = {
            number: partners.yoke(plan)
            for number, plan in enumerate(plans, 1)
            if bool(protocol.yoked_to(plan.arenas[0].condition)) == is_yoked
        }
        jobs = (joblib.delayed(_one)(plan, out, f"{name}_{number:0{digits}}") for number, plan in wave.items())
        for number, folder in zip(wave, workers(jobs), strict=True):
            sessions[number] = Session(folder)
            if watch:
                watch(len(sessions), len(plans))
    return [sessions[number] for number in sorted(sessions)]


def _one(plan: Plan, out: Path, folder_name: str) -> Path:
    from closedloop.loop.solo import run_solo  # only the workers need it

    return run_solo(plan, out, folder_name)
