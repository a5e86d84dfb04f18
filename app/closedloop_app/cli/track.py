"""`closedloop track`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from closedloop.errors import InputError, RunFailed
from closedloop_app.cli.options import Out
from closedloop_app.cli.terminal import complain, progress_bars, summarize


def track(
    videos: Annotated[list[Path], typer.Argument(help="The recordings.")],
    mm_per_px: Annotated[float, typer.Option(help="The scale.")],
    fps: Annotated[float | None, typer.Option(help="The true frame rate, if the file's is wrong.")] = None,
    animals: Annotated[int, typer.Option(help="How many are in view.")] = 1,
    polarity: Annotated[Literal["bright", "dark"], typer.Option(help="How the larva looks.")] = "bright",
    body_length_mm: Annotated[float, typer.Option(help="A rough figure will do.")] = 4.0,
    out: Out = Path("data"),
) -> None:
    """Track recordings, each into a session of its own."""
    import closedloop

    status = 0
    for video in videos:
        try:
            with progress_bars() as watcher_for:
                session = closedloop.track(
                    video,
                    mm_per_px,
                    out,
                    fps=fps,
                    animals=animals,
                    polarity=polarity,
                    body_length_mm=body_length_mm,
                    watch=watcher_for(video.name),
                )
            summarize(session)
        except (InputError, RunFailed) as error:
            complain(str(error))
            status = max(status, 2 if isinstance(error, InputError) else 1)
    raise typer.Exit(status)
