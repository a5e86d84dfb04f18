"""The `closedloop` command. Commands import the engine only when they run, so that `--help` is quick."""

import signal
import sys

import typer

from closedloop.errors import InputError, RunFailed
from closedloop_app.cli import (
    analyze,
    analyze_sequences,
    calibrate,
    check,
    demo,
    doctor,
    exchange,
    rescore,
    run,
    simulate,
    track,
)
from closedloop_app.cli.once import once
from closedloop_app.cli.terminal import complain

app = typer.Typer(
    help="Closed-loop optogenetics for Drosophila larvae. With no command, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo.demo)
app.command()(check.check)
app.command()(run.run)
app.command()(simulate.simulate)
app.command()(track.track)
app.command()(rescore.rescore)
analyses = typer.Typer(help="Analyse sessions, or plain tables from other rigs.", no_args_is_help=True)
for name in ("tta", "response", "ln", "preference", "integration", "navigation"):
    analyses.command()(once(getattr(analyze, name)))
for name in ("crossings", "learning", "thresholds", "syntax"):
    analyses.command()(once(getattr(analyze_sequences, name)))
app.add_typer(analyses, name="analyze")
app.command()(once(analyze.report))
app.command("import")(exchange.import_tracks)
app.command()(exchange.export)
app.add_typer(calibrate.app, name="calibrate")
app.command()(doctor.doctor)
app.command()(check.schema)


@app.callback(invoke_without_command=True)
def window(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        if not demo.has_display():
            raise InputError("There is no display to open the window on. `closedloop --help` lists the commands.")
        from closedloop_app.gui import open_window

        raise typer.Exit(open_window())


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt(f"Stopped by {signal.Signals(number).name}.")


def main() -> None:
    """Bad input exits 2, a failed run 1, and one that was stopped 130."""
    signal.signal(signal.SIGTERM, _interrupt)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell script's `&` would leave it deaf, and lit
    try:
        app()
    except InputError as error:
        complain(str(error))
        sys.exit(2)
    except RunFailed as error:
        complain(f"The run failed. {error}")
        sys.exit(1)
