"""Give each yoked dish the earlier one whose light it replays."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from closedloop.errors import InputError
from closedloop.experiment.checks import problems_in
from closedloop.experiment.schedule import Turn, dishes_done
from closedloop.files.inputs import Inputs
from closedloop.loop.plan import Partner, Plan
from closedloop.protocol import Animal
from closedloop.session.session import Session


class Partners:
    """For each yoked condition and group, the dishes that are still free, oldest first."""

    def __init__(self, plan: Plan, sessions: Iterable[Session], animal: Animal) -> None:
        protocol, self._free = plan.protocol, defaultdict[Turn, list[Partner]](list)
        self._sources = {name: source for name in protocol.condition_names if (source := protocol.yoked_to(name))}
        done = list(dishes_done(plan, sessions, animal)) if self._sources else []
        taken = {
            (arena["condition"], partner["started"], partner["arena"])
            for _, arena, is_current in done
            if is_current and (partner := arena.get("partner"))
        }
        for session, arena, is_current in done:
            for yoked, source in self._sources.items():
                partner = Partner(session.path, arena["name"], session.info["started"])
                if is_current and arena["condition"] == source and (yoked, partner.started, partner.arena) not in taken:
                    self._free[Turn(yoked, arena["group"])].append(partner)

    def possible(self, turns: Iterable[Turn]) -> list[Turn]:
        """Without those that have to wait for a partner."""
        left, kept = {turn: len(free) for turn, free in self._free.items()}, []
        for turn in turns:
            left[turn] = left.get(turn, 0) - 1
            kept += [turn] * (turn.condition not in self._sources or left[turn] >= 0)
        return kept

    def yoke(self, plan: Plan) -> Plan:
        arenas = list(plan.arenas)
        for index, arena in enumerate(arenas):
            if source := self._sources.get(arena.condition):
                if not (free := self._free[Turn(arena.condition, arena.group)]):
                    raise InputError(
                        f"{arena.condition} replays a dish of {source}, and none is free. Run {source} first."
                    )
                arenas[index] = replace(arena, partner=free.pop(0))
        if arenas == list(plan.arenas):
            return plan
        plan = replace(plan, arenas=tuple(arenas), inputs=Inputs(dict(plan.inputs.contents)))
        if found := problems_in(plan, arenas):  # which also reads the partners' light
            raise InputError("\n".join(dict.fromkeys(found)))
        return plan
