"""`closedloop analyze crossings`, `learning`, `thresholds` and `syntax`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from closedloop.errors import InputError
from closedloop_app.cli.analyze import SomeSessions, Unfinished, either, load, publish
from closedloop_app.cli.once import Done
from closedloop_app.cli.options import Out, Sessions


def crossings(
    out: Out,
    sessions: SomeSessions = None,
    tracks: Annotated[
        Path | None, typer.Option(help="In place of sessions: animal, t_s, x_mm, y_mm, concentration, perhaps z_mm.")
    ] = None,
    wind_deg: Annotated[float, typer.Option(help="With --tracks: where the wind blows to.")] = 0.0,
    threshold: Annotated[float | None, typer.Option(help="By default, a twentieth of the highest.")] = None,
    heading_deg: Annotated[tuple[float, float], typer.Option(help="From upwind, for a crossing to count.")] = (60, 120),
    margin_mm: Annotated[float | None, typer.Option(help="Left out at each end. By default 23% of the span.")] = None,
    after_s: Annotated[float | None, typer.Option(help="By default 10 for sessions, and 1 for --tracks.")] = None,
    smooth_s: Annotated[float | None, typer.Option(help="By default 1 for sessions, and 0 for --tracks.")] = None,
    early: Annotated[int, typer.Option(help="How many of a trajectory's crossings are early.")] = 2,
    references: Annotated[bool, typer.Option("--references", help="Add three searchers and the hybrid fit.")] = False,
    unfinished: Unfinished = False,
) -> Done:
    """The heading around crossings of a plume, and what predicts it."""
    from closedloop.analysis.crossings import crossings, from_tracks

    given = {"threshold": threshold, "margin_mm": margin_mm, "after_s": after_s, "smooth_s": smooth_s}
    settings: dict[str, Any] = {"heading_deg": heading_deg, "early": early, "references": references}
    settings |= {name: value for name, value in given.items() if value is not None}
    sessions = either(sessions, tracks, "--tracks")
    return publish(
        from_tracks(tracks, wind_deg, **settings) if tracks else crossings(load(sessions, unfinished), **settings), out
    )


def learning(
    out: Out,
    sessions: SomeSessions = None,
    trials: Annotated[Path | None, typer.Option(help="In place of sessions: animal, group, trial, response.")] = None,
    paired: Annotated[str | None, typer.Option(help="With --trials: the trained group, if not paired.")] = None,
    control: Annotated[str | None, typer.Option(help="With --trials: its control, if not unpaired.")] = None,
    unfinished: Unfinished = False,
) -> Done:
    """Learning curves, their slopes by GEE, and the tests of learning."""
    from closedloop.analysis.learning import from_trials, learning

    sessions = either(sessions, trials, "--trials")
    if sessions and (paired or control):
        raise InputError("--paired and --control are for --trials. Sessions name them in their protocol's [trials].")
    return publish(from_trials(trials, paired, control) if trials else learning(load(sessions, unfinished)), out)


def thresholds(sessions: Sessions, out: Out, unfinished: Unfinished = False) -> Done:
    """Each larva's threshold and psychometric curve, from a quest cue."""
    from closedloop.analysis.thresholds import thresholds

    return publish(thresholds(load(sessions, unfinished)), out)


def syntax(
    out: Out,
    sessions: SomeSessions = None,
    labels: Annotated[Path | None, typer.Option(help="In place of sessions: animal and label, a row a frame.")] = None,
    fps: Annotated[float | None, typer.Option(help="With --labels: the frame rate.")] = None,
    shortest_s: Annotated[float, typer.Option(min=0, help="Shorter bouts are dropped.")] = 0.167,
    bins: Annotated[int, typer.Option(min=1, help="Of duration, for each label.")] = 3,
    unfinished: Unfinished = False,
) -> Done:
    """Transitions between bouts, and whether they depend on duration, time and light."""
    from closedloop.analysis.syntax import from_labels, syntax

    sessions = either(sessions, labels, "--labels")
    if labels and fps is None:
        raise InputError("Give --fps. The frame rate is never guessed.")
    return publish(
        from_labels(labels, fps or 0, shortest_s, bins)
        if labels
        else syntax(load(sessions, unfinished), shortest_s, bins),
        out,
    )
