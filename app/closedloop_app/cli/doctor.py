"""`closedloop doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from closedloop_app.cli.terminal import say


def doctor(
    rig: Annotated[Path | None, typer.Option(help="Also measure this rig. Its lights will flash.")] = None,
) -> None:
    """List cameras and ports, measure a rig, and say what to mend. It exits 1 if there is anything."""
    from closedloop.experiment.doctor import examine

    is_well = True
    for subject, result, mend in examine(rig):
        say(f"{subject:<12} {result}" + f"\n{'':<12} MEND: {mend}" * bool(mend))
        is_well &= not mend
    raise typer.Exit(0 if is_well else 1)
