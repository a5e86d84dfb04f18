"""Run a protocol."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from closedloop.errors import RunFailed
from closedloop.experiment.planning import make_plan
from closedloop.loop.caller import Progress, Run
from closedloop.loop.plan import Plan
from closedloop.protocol import Protocol
from closedloop.rig import Rig
from closedloop.session.session import Session

Watcher: TypeAlias = Callable[[Progress], None]
WATCH_S = 0.1


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. Its lights are off and its session is closed."""

    def __init__(self, session: Session | None) -> None:
        self.session = session


def run(
    protocol: Protocol | str | Path,
    condition: str | None = None,
    rig: Rig | str | Path | None = None,
    out: str | Path = "data",
    *,
    seed: int | None = None,
    fast: bool = False,
    watch: Watcher | None = None,
) -> Session:
    """Run one session into a new folder inside `out`. Without a `rig`, it runs on the simulated one.

    `fast` runs a simulated or recorded rig on a virtual clock. `watch` is told the progress ten times a second.
    Raises InputError before any light comes on, or RunFailed after. Either way the lights are off.
    """
    return run_plan(make_plan(protocol, condition, rig, seed, fast), Path(out), watch)


def run_plan(plan: Plan, out: Path, watch: Watcher | None = None) -> Session:
    running = Run(plan, out)
    try:
        while not running.has_ended(WATCH_S):
            if watch:
                watch(running.progress())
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
