"""The order of a series, and how far the sessions in a folder have got through it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from closedloop.loop.plan import Plan
from closedloop.protocol import Animal, Protocol
from closedloop.session.info import Info
from closedloop.session.session import Session, counted_in
from closedloop.stimulus import seeds

COUNTED = ("complete", "left")


class Turn(NamedTuple):
    """One dish's place in a series."""

    condition: str
    group: str | None


def repeats_by_turn(protocol: Protocol) -> dict[Turn, int | None]:
    schedule, groups = protocol.schedule, list[str | None](protocol.groups) or [None]
    return {
        Turn(condition, group): schedule.repeats_of.get(condition, schedule.repeats)
        for condition in protocol.condition_names
        for group in groups
    }


def order(protocol: Protocol) -> Iterator[Turn]:
    """The whole series. A condition with fewer repeats than the rest sits out blocks at even intervals."""
    repeats, seed = repeats_by_turn(protocol), protocol.schedule.seed
    if protocol.schedule.order == "sequential":
        for turn, count in repeats.items():
            yield from itertools.repeat(turn, count or 0)
        return
    blocks = max(count or 0 for count in repeats.values())
    for block in range(blocks) if blocks else itertools.count():
        playing = [turn for turn, count in repeats.items() if not count or block * count % blocks < count]
        yield from sorted(playing, key=lambda turn: seeds.draw(seed, "block", block, *turn))


@dataclass(frozen=True)
class Series:
    protocol: Protocol
    done: Counter[Turn]
    changed: int
    """Dishes that were run under this protocol's name before it was edited, and so do not count."""

    @property
    def total(self) -> int:
        """Its dishes, or 0 if it has no end."""
        return sum(count or 0 for count in repeats_by_turn(self.protocol).values())

    def due(self) -> Iterator[Turn]:
        """What is left, in order. A turn that was missed or aborted comes first."""
        unspent = self.done.copy()
        for turn in order(self.protocol):
            unspent[turn] -= 1
            if unspent[turn] < 0:
                yield turn


def dishes_done(plan: Plan, sessions: Iterable[Session], animal: Animal) -> Iterator[tuple[Session, Info, bool]]:
    """Those of this series: finished, as real as this run, and of no other `animal`. With whether it is unchanged."""
    protocol, given = plan.protocol, animal.model_dump(exclude_none=True)
    designs = {condition: plan.design(condition) for condition in protocol.condition_names}
    for session in sessions:
        is_alike = (session.info["protocol"]["name"], session.simulated) == (protocol.name, plan.simulated)
        for arena in session.info["arenas"] if is_alike else ():
            is_other = any(arena["animal"].get(key) not in (None, value) for key, value in given.items())
            if arena["status"] in COUNTED and not (is_other and not protocol.groups):
                yield session, arena, arena["design"] == designs.get(arena["condition"])


def read_series(plan: Plan, out: Path, animal: Animal) -> Series:
    dishes = list(dishes_done(plan, counted_in(out), animal))
    done = Counter(Turn(arena["condition"], arena["group"]) for _, arena, is_current in dishes if is_current)
    return Series(plan.protocol, done, len(dishes) - done.total())
