"""`closedloop track`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from closedloop_app.cli.options import Again, Out, Scheduler, Turns
from closedloop_app.cli.terminal import progress_bars, tell_each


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
    scheduler: Scheduler = None,
    again: Again = False,
) -> None:
    """Track recordings, on every core, each into a session of its own. Those that are done are skipped."""
    from closedloop.batch import cluster
    from closedloop.experiment.tracking import track_all

    larvae = {"animals": animals, "polarity": polarity, "body_length_mm": body_length_mm}
    settings: dict[str, Any] = {"fps": fps, "mirrored": mirrored, "turns": turns} | larvae
    with (
        cluster(scheduler),
        progress_bars() as watcher_for,
        closing(track_all(videos, mm_per_px, out, watcher_for, overlay, again, **settings)) as results,
    ):
        tell_each(results)
