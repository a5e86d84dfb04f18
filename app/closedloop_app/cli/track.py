"""`closedloop track`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from closedloop.errors import InputError, RunFailed
from closedloop_app.cli.options import Out, Turns
from closedloop_app.cli.terminal import complain, progress_bars, summarize


def track(
    videos: Annotated[list[Path], typer.Argument(help="Videos, TIFF stacks, or folders of pictures.")],
    mm_per_px: Annotated[float, typer.Option(help="The scale.")],
    fps: Annotated[float | None, typer.Option(help="The true frame rate, if the file has none or a wrong one.")] = None,
    animals: Annotated[int, typer.Option(help="How many are in view.")] = 1,
    polarity: Annotated[Literal["bright", "dark"], typer.Option(help="How the larva looks.")] = "bright",
    body_length_mm: Annotated[float, typer.Option(help="A rough figure will do.")] = 4.0,
    mirrored: Annotated[bool, typer.Option("--mirrored", help="The camera was under the plate.")] = False,
    turns: Turns = "closedloop",
    overlay: Annotated[bool, typer.Option("--overlay", help="Also write a video with the result drawn on.")] = False,
    out: Out = Path("data"),
) -> None:
    """Track recordings, on every core, each into a session of its own."""
    from closedloop.experiment.tracking import track_all

    status, larvae = 0, {"animals": animals, "polarity": polarity, "body_length_mm": body_length_mm}
    settings = {"fps": fps, "mirrored": mirrored, "turns": turns, "overlay": overlay} | larvae
    with progress_bars() as watcher_for, closing(track_all(videos, mm_per_px, out, watcher_for, **settings)) as results:
        for result in results:
            if isinstance(result, InputError | RunFailed):
                complain(str(result))
                status = max(status, 2 if isinstance(result, InputError) else 1)
            else:
                summarize(result)
    raise typer.Exit(status)
