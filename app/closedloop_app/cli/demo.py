"""`closedloop demo`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from closedloop_app.cli.options import Out
from closedloop_app.cli.terminal import progress_bars, say, summarize


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Only write files, and open no window.")] = False,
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
        from closedloop_app.gui import open_window

        say("Opening the window, where one more larva adds to that average.")
        raise typer.Exit(open_window(out))


def has_display() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform in ("win32", "darwin")
