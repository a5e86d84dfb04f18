"""What the commands print."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from closedloop.experiment.running import Watcher
    from closedloop.loop.caller import Progress
    from closedloop.session.session import Session


def say(text: str, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    print(text.encode(stream.encoding, "replace").decode(stream.encoding), file=stream, flush=True)


def complain(text: str) -> None:
    say(f"Error: {text}", error=True)


def summarize(session: "Session") -> None:
    info, timing = session.info, session.info["timing"]
    marks = [session.status] + ["simulated"] * session.simulated + ["virtual clock"] * (info["clock"] == "virtual")
    say(f"{info['protocol']['name']}: {', '.join(marks)}. {info['reason']}".strip())
    for arena in info["arenas"]:
        if info["channels"] or arena["status"] != session.status:
            say(f"  {arena['name']:<8} condition {arena['condition']}, {arena['status']}")
    say(f"  frames   {timing['frames']:,} in {timing['duration_s']:.1f} s, {timing['skipped']:,} skipped")
    if timing["latency_ms"]["median"] is not None:
        say("  latency  median {median:.3f} ms, p99 {p99:.3f} ms, max {max:.3f} ms".format(**timing["latency_ms"]))
    say(f"  turns    {info['turns']:,}")
    say(f"  data     {session.path}")


@contextmanager
def progress_bars() -> Iterator[Callable[[str], "Watcher"]]:
    """Gives a function that makes a watcher with a title. Without a terminal, each prints a line a tenth of the way."""
    from rich import progress as bars
    from rich.console import Console

    from closedloop.experiment.running import Interrupted

    console = Console(stderr=True)
    columns = [
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=16),
        bars.TextColumn("{task.fields[detail]}", markup=False),
    ]
    display = bars.Progress(*columns, console=console, auto_refresh=False, disable=not console.is_terminal)

    def watcher_for(title: str) -> "Watcher":
        task, tenths_told = (
            display.add_task(title, total=None, detail="starting (the first start compiles)"),
            0,
        )

        def watch(progress: "Progress") -> None:
            nonlocal tenths_told
            if progress.frames:
                display.update(task, total=progress.duration_s, completed=progress.t_s, detail=_detail(progress))
                tenths = int(10 * progress.t_s / progress.duration_s)
                if tenths > tenths_told and not console.is_terminal:
                    tenths_told = tenths
                    say(f"{title}: {_detail(progress)}", error=True)
            display.refresh()

        return watch

    try:
        with display:
            yield watcher_for
    except Interrupted as stop:
        if stop.session:
            summarize(stop.session)
        raise


def _detail(progress: "Progress") -> str:
    return (
        f"{progress.t_s:.0f}/{progress.duration_s:.0f} s, {progress.skipped} skipped, "
        f"{progress.latency_ms:.2f} ms, {progress.turns} turns"
    )
