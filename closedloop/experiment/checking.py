"""See a protocol before it runs: whether the rig can play it, what it costs, and how far it has got."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from closedloop.experiment.planning import ProtocolSource, RigSource, checked_plan
from closedloop.experiment.schedule import Series, Turn, read_series, repeats_by_turn
from closedloop.loop.plan import Plan
from closedloop.protocol import Animal

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHANGEOVER_S = 120.0
"""Allowed between runs, to change the dish."""


class Need(NamedTuple):
    """What one condition takes, for one group. Without repeats in the schedule, it is for one dish."""

    turn: Turn
    cues: list[str]
    dishes: int
    animals: int
    bench_hours: float


@dataclass(frozen=True)
class Check:
    plan: Plan
    needs: list[Need]
    series: Series

    def figure(self) -> "Figure":
        """Each condition's fields, masks, heat and odors over the arena, beside its time courses."""
        from closedloop.experiment.preview import preview  # slow to import

        return preview(self.plan)


def check(protocol: ProtocolSource, rig: RigSource = None, out: str | Path = "data") -> Check:
    """Raises InputError with every problem that it finds. The series so far is read from `out`."""
    plan = checked_plan(protocol, rig, seed=0, fast=False)
    hours = (plan.protocol.duration_s + CHANGEOVER_S) / 3600 / len(plan.rig.arena_names)
    needs = []
    for turn, repeats in repeats_by_turn(plan.protocol).items():
        dishes, cues = repeats or 1, list(plan.protocol.cues_in(turn.condition))
        needs.append(Need(turn, cues, dishes, dishes * plan.rig.tracking.animals, dishes * hours))
    return Check(plan, needs, read_series(plan, Path(out), Animal()))
