"""`closedloop analyze`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from closedloop.errors import InputError
from closedloop_app.cli.options import Out
from closedloop_app.cli.terminal import say

app = typer.Typer(help="Analyse sessions, or plain tables from other rigs.", no_args_is_help=True)


@app.command()
def tta(
    out: Out,
    sessions: Annotated[list[Path] | None, typer.Argument(help="Sessions, or folders of them.")] = None,
    stimulus: Annotated[Path | None, typer.Option(help="In place of sessions: a table of t_s, w_m2.")] = None,
    events: Annotated[Path | None, typer.Option(help="With --stimulus: a table of t_s.")] = None,
    signal: Annotated[
        Literal["level", "derivative"] | None, typer.Option(help="By default, what suits the cues.")
    ] = None,
    before_s: float = 3.0,
    after_s: float = 1.0,
    step_s: float = 0.1,
    unfinished: Annotated[bool, typer.Option("--unfinished", help="Take in aborted and failed sessions.")] = False,
) -> None:
    """Average the light around each turn."""
    from closedloop.analysis import figures, tta
    from closedloop.averaging import Window
    from closedloop.session.outputs import output_folder
    from closedloop.session.session import find_sessions

    window = Window(before_s=before_s, after_s=after_s, step_s=step_s)
    if sessions and not (stimulus or events):
        result = tta.from_sessions(find_sessions(sessions), window, signal, unfinished)
    elif stimulus and events and not sessions:
        result = tta.from_tables(stimulus, events, window, signal or "level")
    else:
        raise InputError("Give either sessions, or both --stimulus and --events.")
    with output_folder(out) as folder:
        result.table().to_csv(folder / "tta.csv", index=False)
        figures.save(figures.triggered_averages(result.curves), folder / "tta.png")
    for note in result.notes:
        say(note)
    turns = sum(curve.average.events for curve in result.curves)
    say(f"Averaged {turns:,} turns into {folder / 'tta.csv'} and {folder / 'tta.png'}.")
