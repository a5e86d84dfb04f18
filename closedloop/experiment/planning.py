"""From what the user asked for to a plan that is known to be playable."""

import itertools
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.experiment.checks import refuse_problems
from closedloop.experiment.schedule import Turn, read_series, repeats_by_turn
from closedloop.experiment.stand_in import simulated_rig
from closedloop.experiment.yoking import Partners
from closedloop.files.mistakes import checked
from closedloop.files.toml import with_paths
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.protocol import Animal, Protocol, load_protocol
from closedloop.rig import Rig, load_rig
from closedloop.rig.rig import Film
from closedloop.session.session import counted_in
from closedloop.stimulus import Manual

ProtocolSource: TypeAlias = Protocol | str | Path
RigSource: TypeAlias = Rig | str | Path | None
Choice: TypeAlias = str | Sequence[str] | None
"""One name for all arenas, or one for each."""


def as_protocol(source: ProtocolSource) -> Protocol:
    return with_paths(source, _absolute) if isinstance(source, Protocol) else load_protocol(source)


def _absolute(path: Path) -> Path:
    return path.expanduser().resolve()


def checked_plan(protocol: ProtocolSource, rig: RigSource, seed: int | None, fast: bool, drawn: bool = True) -> Plan:
    """A plan with no arenas filled yet, whose every condition the rig can play."""
    plan = unchecked_plan(protocol, rig, seed, fast, drawn)
    if fast and not plan.rig.camera.can_wait:
        raise InputError(f"--fast is for simulated and recorded rigs, and {plan.rig.name} has a live camera.")
    refuse_problems(plan)
    return plan


def unchecked_plan(
    protocol: ProtocolSource, rig: RigSource, seed: int | None = 0, fast: bool = False, drawn: bool = True
) -> Plan:
    protocol = as_protocol(protocol)
    if rig is None:
        rig = simulated_rig(protocol)
    rig = with_paths(rig, _absolute) if isinstance(rig, Rig) else load_rig(rig)
    seed = secrets.randbits(48) if seed is None else seed
    return Plan(protocol, rig.holding(protocol.animals), (), seed, fast, drawn)


def filmed(plan: Plan, record: str | None) -> Plan:
    """With another kind of video than its rig's."""
    film = checked(Film, plan.rig.video.model_dump() | {"record": record or plan.rig.video.record})
    return replace(plan, rig=plan.rig.model_copy(update={"video": film}))


def assign(plan: Plan, out: Path, condition: Choice, group: Choice, animal: Animal) -> Plan:
    """Give each arena the condition and group that were asked for. What was not asked for is the next one due."""
    protocol, arenas = plan.protocol, plan.rig.arena_names
    conditions = _for_each_arena("condition", condition, protocol.condition_names, arenas)
    groups = _for_each_arena("group", group, list(protocol.groups), arenas)
    every = list(repeats_by_turn(protocol))
    is_free = (condition is None and (len(every) > 1 or protocol.schedule.repeats)) or (protocol.groups and not group)
    ahead = list(itertools.islice(read_series(plan, out, animal).due(), len(every) * 100)) if is_free else []
    if is_free and not ahead and condition is None:
        raise InputError(f"The series {protocol.name} in {out} is complete. For one more run, give --condition.")
    is_yoked = any(map(protocol.yoked_to, protocol.condition_names))
    partners, turns = Partners(plan, counted_in(out) if is_yoked else [], animal), []
    ahead = partners.possible(ahead)
    for wanted in zip(conditions, groups, strict=True):
        turns.append(turn := _first_match([*ahead, *every], *wanted, protocol, animal))
        if turn in ahead:
            ahead.remove(turn)
    plan = partners.yoke(fill(plan, turns, animal))
    to_confirm = [*(animal_details(plan) if protocol.groups and group is None else ()), *manual_cues(plan)]
    return replace(plan, to_confirm=() if plan.simulated else tuple(to_confirm))


def fill(plan: Plan, turns: Iterable[Turn], animal: Animal) -> Plan:
    arenas = []
    for name, turn in zip(plan.rig.arena_names, turns, strict=False):
        group = plan.protocol.groups.get(turn.group or "", Animal())
        details = group.model_dump(include=set(Animal.model_fields)) | animal.model_dump(exclude_none=True)
        arenas.append(ArenaPlan(name, *turn, Animal(**details)))
    return replace(plan, arenas=tuple(arenas))


def _for_each_arena(what: str, choice: Choice, known: list[str], arenas: list[str]) -> Sequence[str | None]:
    names = [choice] if choice is None or isinstance(choice, str) else list(choice)
    for name in names:
        if name is not None and name not in known:
            raise InputError(f'The protocol has no {what} "{name}". {suggestion(name, known)}')
    if len(names) not in (1, len(arenas)):
        raise InputError(f"Give one {what}, or one for each arena: {', '.join(arenas)}.")
    return names * (len(arenas) // len(names))


def _first_match(
    turns: list[Turn], condition: str | None, group: str | None, protocol: Protocol, animal: Animal
) -> Turn:
    given = animal.model_dump(exclude_none=True)
    for turn in turns:
        details = protocol.groups.get(turn.group or "", Animal()).model_dump(exclude_none=True)
        agrees = all(details.get(key, value) == value for key, value in given.items())
        if agrees and condition in (None, turn.condition) and group in (None, turn.group):
            return turn
    described = ", ".join(f"{key} {value}" for key, value in given.items())
    raise InputError(f"The animals ({described}) are not those of {f'the group {group}' if group else 'any group'}.")


def animal_details(plan: Plan) -> Iterable[str]:
    for arena in plan.arenas:
        fed = {True: "fed retinal", False: "not fed retinal", None: None}[arena.animal.retinal]
        details = [arena.group and f"of the group {arena.group}", arena.animal.genotype, arena.animal.stage, fed]
        yield f"{where(plan, arena)}The larvae are {', '.join(filter(None, details)) or 'not described'}."


def manual_cues(plan: Plan) -> Iterable[str]:
    """A manual cue that a condition lacks must be confirmed as absent, since the last dish may have had it."""
    manual = {name: cue for name, cue in plan.protocol.cue.items() if isinstance(cue, Manual)}
    for arena in plan.arenas:
        present = plan.protocol.cues_in(arena.condition)
        for name, cue in manual.items():
            yield where(plan, arena) + (
                (cue.instruction or f"{name} is in place.") if name in present else f"There is no {name}."
            )


def where(plan: Plan, arena: ArenaPlan) -> str:
    return f"{arena.name}: " * (len(plan.arenas) > 1)
