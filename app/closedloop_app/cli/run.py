"""`closedloop run`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from closedloop_app.cli.options import Out, ProtocolName, RigFile, Seed
from closedloop_app.cli.terminal import progress_bars, say, summarize

if TYPE_CHECKING:
    from closedloop.loop.plan import Plan

FOR_EACH = "Without it, the next one due. Give it once, or once for each arena."


def run(
    protocol: ProtocolName,
    condition: Annotated[list[str] | None, typer.Option(help=f"Which condition. {FOR_EACH}")] = None,
    rig: RigFile = None,
    out: Out = Path("data"),
    group: Annotated[list[str] | None, typer.Option(help=f"Which group of animals. {FOR_EACH}")] = None,
    genotype: str | None = None,
    stage: Annotated[str | None, typer.Option(help="Such as L3.")] = None,
    retinal: Annotated[bool | None, typer.Option(help="Whether the larvae were fed retinal.")] = None,
    operator: str = "",
    notes: str = "",
    confirm: Annotated[bool, typer.Option("--confirm", help="The manual cues and the group are in place.")] = False,
    video: Annotated[
        Literal["none", "frames", "crops"] | None, typer.Option(help="What to film, if not as the rig says.")
    ] = None,
    seed: Seed = None,
    fast: Annotated[bool, typer.Option("--fast", help="On a virtual clock, with no real light.")] = False,
) -> None:
    """Run one session of a protocol."""
    import closedloop

    with progress_bars() as watcher_for:
        session = closedloop.run(
            protocol,
            condition or None,
            rig,
            out,
            group=group or None,
            genotype=genotype,
            stage=stage,
            retinal=retinal,
            operator=operator,
            notes=notes,
            confirm=confirm or (_ask if sys.stdin and sys.stdin.isatty() else False),
            video=video,
            seed=seed,
            fast=fast,
            on_plan=_announce,
            watch=watcher_for(Path(protocol).stem),
        )
    summarize(session)
    if session.status == "aborted":
        raise typer.Exit(130)


def _announce(plan: "Plan") -> None:
    say(f"Running {plan.protocol.name} on the rig {plan.rig.name}." + " This run is SIMULATED." * plan.simulated)
    for arena in plan.arenas:
        say(f"  {arena.name}: condition {arena.condition}" + f", group {arena.group}" * bool(arena.group))


def _ask(items: Sequence[str]) -> bool:
    say("The rig is ready. Before the start:")
    for item in items:
        say(f"  - {item}")
    return typer.confirm("Is all of that so?")
