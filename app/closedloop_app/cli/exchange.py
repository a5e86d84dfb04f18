"""`closedloop import` and `closedloop export`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from closedloop_app.cli.options import Out, Sessions, Turns
from closedloop_app.cli.terminal import say, tell_each


def import_tracks(
    files: Annotated[list[Path], typer.Argument(help="CSV files from PiVR, FIMTrack or DeepLabCut.")],
    out: Out = Path("data"),
    mm_per_px: Annotated[float | None, typer.Option(help="The scale, if the file has none.")] = None,
    fps: Annotated[float | None, typer.Option(help="The frame rate, if the file has no times.")] = None,
    center_px: Annotated[tuple[float, float] | None, typer.Option(help="The column and row of the origin.")] = None,
    full_scale_w_m2: Annotated[
        float | None, typer.Option(min=0, help="Takes in PiVR's stimulus: the level at 100%.")
    ] = None,
    parts: Annotated[tuple[str, str, str] | None, typer.Option(help="DeepLabCut's head, middle and tail.")] = None,
    name: Annotated[str, typer.Option(help="Files with one name and condition are pooled.")] = "imported",
    condition: str = "all",
    genotype: str | None = None,
    turns: Turns = "closedloop",
) -> None:
    """Make a session from each file of another program's tracks."""
    import closedloop
    from closedloop.batch import attempt

    scale = {"mm_per_px": mm_per_px, "fps": fps, "center_px": center_px, "full_scale_w_m2": full_scale_w_m2}
    labels = {"parts": parts, "name": name, "condition": condition, "genotype": genotype, "turns": turns}
    settings: dict[str, Any] = scale | labels
    tell_each(attempt(lambda path: closedloop.import_tracks(path, out, **settings), file) for file in files)


def export(sessions: Sessions, out: Out, to: Literal["deeplabcut", "nwb"] = "deeplabcut") -> None:
    """Write sessions as DeepLabCut CSV or as NWB."""
    from closedloop.session.export import to_deeplabcut, to_nwb
    from closedloop.session.session import find_sessions

    for session in find_sessions(sessions):
        say(f"Wrote {(to_nwb if to == 'nwb' else to_deeplabcut)(session, out)}")
