"""Run a protocol."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

from closedloop.errors import InputError, RunFailed
from closedloop.experiment.planning import Choice, ProtocolSource, RigSource, assign, checked_plan, filmed
from closedloop.files.mistakes import checked
from closedloop.loop.caller import Progress, Run
from closedloop.loop.plan import Plan
from closedloop.protocol import Animal
from closedloop.session.session import Session

Watcher: TypeAlias = Callable[[Progress], None]
Confirmer: TypeAlias = bool | Callable[[Sequence[str]], bool]
"""True if all is already in place, or a function that asks the operator once the rig is ready."""
WATCH_S = 0.1


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. Its lights are off and its session is closed."""

    def __init__(self, session: Session | None) -> None:
        self.session = session


def run(
    protocol: ProtocolSource,
    condition: Choice = None,
    rig: RigSource = None,
    out: str | Path = "data",
    *,
    group: Choice = None,
    genotype: str | None = None,
    stage: str | None = None,
    retinal: bool | None = None,
    operator: str = "",
    notes: str = "",
    confirm: Confirmer = False,
    video: Literal["none", "frames", "crops"] | None = None,
    seed: int | None = None,
    fast: bool = False,
    on_plan: Callable[[Plan], None] | None = None,
    watch: Watcher | None = None,
) -> Session:
    """Run one session into a new folder inside `out`. Without a `rig`, it runs on the simulated one.

    Without a `condition` or a `group`, it takes the next one due, from the sessions already in `out`. `fast` runs a
    simulated or recorded rig on a virtual clock. `on_plan` is told what is about to run, and `watch` the progress ten
    times a second. Raises InputError before any light comes on, or RunFailed after. Either way the lights are off.
    """
    animal = checked(Animal, {"genotype": genotype, "stage": stage, "retinal": retinal})
    plan = assign(checked_plan(protocol, rig, seed, fast), Path(out), condition, group, animal)
    plan = replace(filmed(plan, video), operator=operator, notes=notes)
    if on_plan:
        on_plan(plan)
    return run_plan(plan, Path(out), watch, confirm)


def run_plan(plan: Plan, out: Path, watch: Watcher | None = None, confirm: Confirmer = False) -> Session:
    if plan.to_confirm and not confirm:
        raise InputError(f"This must be confirmed first, with --confirm or confirm=True: {' '.join(plan.to_confirm)}")
    ask = confirm if plan.to_confirm and callable(confirm) else None
    running = Run(plan, out)
    try:
        if not ask:
            running.begin()
        while not running.has_ended(WATCH_S):
            progress = running.progress()
            if watch:
                watch(progress)
            if ask and progress.armed:
                if not ask(plan.to_confirm):
                    raise InputError("The set-up was not confirmed, so nothing was run.")
                ask = None
                running.begin()
    except BaseException as error:
        interrupted = isinstance(error, KeyboardInterrupt)
        running.stop((str(error) or "Stopped by Ctrl-C.") if interrupted else f"The caller raised {error!r}.")
        session = None
        try:
            session = running.finish()
        except RunFailed as failure:
            if failure.path:  # otherwise it was only stopped before its start
                raise
        if interrupted:
            raise Interrupted(session) from None
        raise
    return running.finish()
