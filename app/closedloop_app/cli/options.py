"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

ProtocolName = Annotated[str, typer.Argument(help="A TOML file, or the name of a library protocol.")]
RigFile = Annotated[Path | None, typer.Option(help="The rig's TOML file. Without it, the simulated rig.")]
Out = Annotated[Path, typer.Option(help="The folder to write in.")]
Seed = Annotated[int | None, typer.Option(min=0, max=2**53, help="Repeats everything that is random.")]
Sessions = Annotated[list[Path], typer.Argument(help="Sessions, or folders of them.")]
Turns = Annotated[Literal["closedloop", "magat", "schulze", "braun"], typer.Option(help="Whose definition of a turn.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Again = Annotated[bool, typer.Option("--again", help="Repeat work that is already done.")]
