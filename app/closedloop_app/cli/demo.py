"""`closedloop demo`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from closedloop_app.cli.options import Out
from closedloop_app.cli.terminal import progress_bars, say, summarize


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Open nothing; only write files.")] = False,
    out: Out = Path("closedloop-demo"),
) -> None:
    """Run a gradient and a white-noise experiment on the simulated rig."""
    say("Running on the SIMULATED rig, on a virtual clock. The first start compiles the tracker, which takes a while.")
    from closedloop.experiment import demo

    with progress_bars() as watcher_for:
        result = demo.demo(out, watcher_for)
    for session in result.sessions:
        summarize(session)
    say(f"The average of {result.turns} turns matches the larva's true filter with r = {result.correlation:.3f}.")
    for figure in result.figures:
        say(f"Figure: {figure.resolve()}")
        if not headless and has_display():
            typer.launch(str(figure))


def has_display() -> bool:
    on_desktop = sys.platform in ("win32", "darwin") or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    return on_desktop and sys.stdout.isatty()
