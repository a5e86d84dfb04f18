"""Run a whole series on virtual larvae, without drawing frames."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from closedloop.batch import attempt, each
from closedloop.errors import InputError, RunFailed
from closedloop.experiment.jobs import Job, do, done_in, keyed
from closedloop.experiment.planning import ProtocolSource, as_protocol, checked_plan, fill
from closedloop.experiment.schedule import order
from closedloop.experiment.stand_in import simulated_rig
from closedloop.experiment.yoking import Partners
from closedloop.files.mistakes import checked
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
    again: bool = False,
    watch: Callable[[int, int], None] | None = None,
) -> list[Session]:
    """Write a session for each run of the protocol's schedule, or `repeats` of each condition and group.

    Each holds `animals` larvae: as the protocol says, or ten. They share a dish, unless a cue follows the animal.
    Those that `out` already has from this seed are not repeated, unless `again`. One that fails raises only after the
    rest are done. `watch` is told how many are done, and of how many.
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
    out, name, digits = Path(out).expanduser().resolve(), dated_name(protocol.name), len(str(len(plans)))
    done, sessions, failures = {} if again else done_in(out), dict[int, Session](), list[InputError | RunFailed]()
    for is_yoked in (False, True):
        partners, jobs = Partners(series, [sessions[number] for number in sorted(sessions)], Animal()), {}
        for number, plan in enumerate(plans, 1):
            if bool(protocol.yoked_to(plan.arenas[0].condition)) == is_yoked and not (is_yoked and failures):
                if (plan := keyed(partners.yoke(plan))).job in done:
                    sessions[number] = Session(done[plan.job])
                else:
                    jobs[number] = Job(plan, out / f"{name}_{number:0{digits}}")
        for number, result in zip(jobs, each(partial(attempt, do), jobs.values(), apart=True), strict=True):
            if isinstance(result, Path):
                sessions[number] = Session(result)
            else:
                failures.append(result)
            if watch:
                watch(len(sessions) + len(failures), len(plans))
    if failures:
        raise failures[0]
    return [sessions[number] for number in sorted(sessions)]
