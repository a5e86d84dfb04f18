"""What the commands print."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import typer

from closedloop.errors import InputError, RunFailed

if TYPE_CHECKING:
    from closedloop.experiment.running import Watcher
    from closedloop.loop.caller import Progress
    from closedloop.session.session import Session


def say(text: str, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    print(text.encode(stream.encoding, "replace").decode(stream.encoding), file=stream, flush=True)


def say_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Text to the left and numbers to the right, without the columns that are empty."""
    columns = []
    for title, *cells in zip(header, *rows, strict=True):
        texts = [str(title), *(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)]
        pad, width = str.ljust if isinstance(cells[0], str) else str.rjust, max(map(len, texts))
        columns += [[pad(text, width) for text in texts]] if any(texts[1:]) else []
    for line in zip(*columns, strict=True):
        say("  " + "  ".join(line))


def complain(text: str) -> None:
    say(f"Error: {text}", error=True)


def summarize(session: "Session") -> None:
    info, timing = session.info, session.info["timing"]
    marks = [session.status] + ["simulated"] * session.simulated + ["virtual clock"] * (info["clock"] == "virtual")
    say(f"{info['protocol']['name']}: {', '.join(marks)}. {info['reason']}".strip())
    for arena in info["arenas"]:
        if info["channels"] or arena["status"] != session.status:
            labels = ", ".join(filter(None, [arena["condition"], arena["group"], arena["status"]]))
            say(f"  {arena['name']:<8} condition {labels}")
    say(f"  frames   {timing['frames']:,} in {timing['duration_s']:.1f} s, {timing['skipped']:,} skipped")
    if timing["latency_ms"]["median"] is not None:
        say("  latency  median {median:.3f} ms, p99 {p99:.3f} ms, max {max:.3f} ms".format(**timing["latency_ms"]))
    if "video" in info:
        say("  video    {frames:,} frames, and lacks {lacking:,}".format(**info["video"]))
    say(f"  turns    {info['turns']:,}")
    say(f"  data     {session.path}")


def tell_each(results: Iterable["Session | InputError | RunFailed"]) -> None:
    """And then exit as the worst of them would."""
    status = 0
    for result in results:
        if isinstance(result, InputError | RunFailed):
            complain(str(result))
            status = max(status, 2 if isinstance(result, InputError) else 1)
        else:
            summarize(result)
    raise typer.Exit(status)


class _Bars:
    """They appear with the first news, so that a prompt can come before. Without a terminal, a line each tenth."""

    def __init__(self) -> None:
        from rich import progress as bars
        from rich.console import Console

        console = Console(stderr=True)
        columns = [
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=16),
            bars.TextColumn("{task.fields[detail]}", markup=False),
        ]
        self.display = bars.Progress(*columns, console=console, auto_refresh=False, disable=not console.is_terminal)

    def add(self, title: str) -> Callable[[float, float, str], None]:
        display, task, tenths_told = self.display, self.display.add_task(title, detail="starting"), 0

        def update(done: float, total: float, detail: str) -> None:
            nonlocal tenths_told
            display.start()
            display.update(task, total=total, completed=done, detail=detail, refresh=True)
            if display.disable and (tenths := int(10 * done / total)) > tenths_told:
                tenths_told = tenths
                say(f"{title}: {detail}", error=True)

        return update

    def close(self) -> None:
        if not self.display.disable:
            self.display.stop()


@contextmanager
def counter(things: str) -> Iterator[Callable[[int, int], None]]:
    with closing(_Bars()) as bars:
        update = bars.add(things)
        yield lambda done, total: update(done, total, f"{done} of {total}")


@contextmanager
def progress_bars() -> Iterator[Callable[[str], "Watcher"]]:
    """Gives a function that makes a watcher with a title."""
    from closedloop.experiment.running import Interrupted

    def watcher_for(title: str) -> "Watcher":
        update, told_c = bars.add(title), [0, 0]

        def watch(progress: "Progress") -> None:
            nonlocal told_c
            if progress.frames:
                update(progress.t_s, progress.duration_s, _detail(progress))
            elif not progress.armed and (plate_c := [round(end_c) for end_c in progress.plate_c]) != told_c:
                told_c = plate_c
                say(f"Waiting for the plate, now at {plate_c[0]} and {plate_c[1]} °C.", error=True)

        return watch

    try:
        with closing(_Bars()) as bars:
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
