"""`closedloop simulate`."""

import secrets
from pathlib import Path
from typing import Annotated, Literal

import typer

from closedloop_app.cli.options import Again, Out, ProtocolName, Scheduler, Seed
from closedloop_app.cli.terminal import counter, say


def simulate(
    protocol: ProtocolName,
    repeats: Annotated[int | None, typer.Option(help="Runs of each condition. By default, as scheduled.")] = None,
    seed: Seed = None,
    out: Out = Path("data"),
    animals: Annotated[int | None, typer.Option(help="In each run. By default the protocol's, or ten.")] = None,
    fps: float = 7.0,
    weighs_by: Annotated[Literal["reliability", "fixed"], typer.Option(help="How cues combine.")] = "reliability",
    neuron: Annotated[bool, typer.Option("--neuron", help="Turn by the sensory neuron of Schulze et al.")] = False,
    neuron_scale: Annotated[float, typer.Option(min=1e-9, help="Its W/m² for each of ours: 1 for ChR2.")] = 100.0,
    learning_rate: Annotated[float, typer.Option(min=0, help="The logit that each reward adds.")] = 0.0,
    model: Annotated[Path | None, typer.Option(help="Turn by a model that `analyze ln` wrote.")] = None,
    scheduler: Scheduler = None,
    again: Again = False,
) -> None:
    """Run a protocol's whole series on virtual larvae, without drawing frames."""
    import closedloop
    from closedloop.files import toml
    from closedloop.rig.simulated import FittedModel

    larva = closedloop.Larva(
        weighs_by=weighs_by,
        neuron=neuron,
        learning_rate=learning_rate,
        neuron_scale=neuron_scale,
        fitted=toml.load(FittedModel, model) if model else None,
    )
    if seed is None:
        seed = secrets.randbits(32)
        say(f"The seed is {seed}. Give it as --seed to carry on after an interruption.")
    with closedloop.cluster(scheduler), counter("sessions") as watch:
        sessions = closedloop.simulate(
            protocol, repeats, seed, out, animals=animals, fps=fps, larva=larva, again=again, watch=watch
        )
    turns = sum(session.info["turns"] for session in sessions)
    say(f"{len(sessions)} SIMULATED sessions, with {turns:,} turns, are in {sessions[0].path.parent}")
