"""`closedloop run`."""

from pathlib import Path
from typing import Annotated

import typer

from closedloop_app.cli.options import Out, ProtocolName, RigFile, Seed
from closedloop_app.cli.terminal import progress_bars, say, summarize


def run(
    protocol: ProtocolName,
    condition: Annotated[str | None, typer.Option(help="Which of its conditions.")] = None,
    rig: RigFile = None,
    out: Out = Path("data"),
    seed: Seed = None,
    fast: Annotated[bool, typer.Option("--fast", help="On a virtual clock, with no real light.")] = False,
) -> None:
    """Run one session of a protocol."""
    from closedloop.experiment.planning import make_plan
    from closedloop.experiment.running import run_plan

    plan = make_plan(protocol, condition, rig, seed, fast)
    say(f"Running {plan.protocol.name} on the rig {plan.rig.name}." + " This run is SIMULATED." * plan.simulated)
    with progress_bars() as watcher_for:
        session = run_plan(plan, out, watcher_for(plan.protocol.name))
    summarize(session)
    if session.status == "aborted":
        raise typer.Exit(130)
