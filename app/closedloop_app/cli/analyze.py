"""`closedloop analyze` and `closedloop report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from closedloop.errors import InputError
from closedloop_app.cli.once import Done
from closedloop_app.cli.options import Out, Sessions

if TYPE_CHECKING:
    from closedloop.analysis.dishes import Result, Study

SomeSessions = Annotated[list[Path] | None, typer.Argument(help="Sessions, or folders of them.")]
Unfinished = Annotated[bool, typer.Option("--unfinished", help="Take in aborted and failed sessions.")]
Rescore = Annotated[
    Literal["closedloop", "magat", "schulze", "braun"] | None,
    typer.Option(help="Score turns again, by this definition."),
]


def either(sessions: list[Path] | None, table: Path | None, option: str) -> list[Path]:
    if bool(sessions) == bool(table):
        raise InputError(f"Give either sessions or {option}.")
    return sessions or []


def load(sessions: list[Path], unfinished: bool, turns: Rescore = None) -> "Study":
    from closedloop.analysis.dishes import load_study

    return load_study(sessions, unfinished, turns)


def publish(result: "Result", out: Path) -> Done:
    from closedloop.analysis import figures

    return Done(result.notes, figures.publish(result, out))


def tta(
    out: Out,
    sessions: SomeSessions = None,
    stimulus: Annotated[Path | None, typer.Option(help="In place of sessions: a table of t_s, w_m2.")] = None,
    events: Annotated[Path | None, typer.Option(help="With --stimulus: a table of t_s.")] = None,
    signal: Annotated[
        Literal["level", "derivative"] | None, typer.Option(help="By default, what suits the cues.")
    ] = None,
    of: Annotated[Literal["light", "field", "speed", "bend"], typer.Option(help="What to average.")] = "light",
    event: Annotated[str, typer.Option(help="Any name in events.csv, such as run, or cast.")] = "turn",
    split: Annotated[Literal["size", "side"] | None, typer.Option(help="By the turn's size or side.")] = None,
    covariance: Annotated[bool, typer.Option("--covariance", help="Also the triggered covariance.")] = False,
    before_s: float = 3.0,
    after_s: float = 1.0,
    step_s: float = 0.1,
    turns: Rescore = None,
    unfinished: Unfinished = False,
) -> Done:
    """Average the light, or another signal, around each turn or another event."""
    from closedloop.analysis.tta import from_tables, tta
    from closedloop.averaging import Window

    window = Window(before_s=before_s, after_s=after_s, step_s=step_s)
    if sessions and not (stimulus or events):
        study = load(sessions, unfinished, turns)
        return publish(tta(study, window, signal, of=of, event=event, split=split, covariance=covariance), out)
    if stimulus and events and not (sessions or split or covariance or turns) and (of, event) == ("light", "turn"):
        return publish(from_tables(stimulus, events, window, signal or "level"), out)
    raise InputError("Give either sessions, or both --stimulus and --events with only a signal and a window.")


def response(
    sessions: Sessions,
    out: Out,
    align: Annotated[Literal["on", "off", "start"], typer.Option(help="start is for frozen noise.")] = "on",
    before_s: float = 5.0,
    after_s: float = 15.0,
    bin_s: float = 0.5,
    turns: Rescore = None,
    unfinished: Unfinished = False,
) -> Done:
    """Turn rate and speed around the light's steps and pulses."""
    from closedloop.analysis.response import response

    return publish(response(load(sessions, unfinished, turns), align, before_s, after_s, bin_s), out)


def ln(
    sessions: Sessions,
    out: Out,
    neuron_scale: Annotated[float, typer.Option(min=1e-9, help="The neuron model's W/m² for each of ours.")] = 100.0,
    turns: Rescore = None,
    unfinished: Unfinished = False,
) -> Done:
    """Fit the filter and the nonlinearity, and compare models."""
    from closedloop.analysis.ln import ln, model_of
    from closedloop.files import toml

    result = ln(load(sessions, unfinished, turns), neuron_scale)
    notes, written = publish(result, out)
    for row in range(len(result.tables["ln-sigmoid"])):
        written.append(written[0].with_name(f"ln-model-{row + 1}.toml"))
        toml.save(model_of(result, row).model_dump(mode="json"), written[-1])
    return Done([*notes, "Each row of ln-sigmoid.csv has a model, for `closedloop simulate --model`."], written)


def preference(
    sessions: Sessions,
    out: Out,
    preferred_deg: Annotated[float | None, typer.Option(help="By default the protocol's, or 0.")] = None,
    unfinished: Unfinished = False,
) -> Done:
    """The preference index over time."""
    from closedloop.analysis.preference import preference

    return publish(preference(load(sessions, unfinished), preferred_deg), out)


def integration(
    out: Out,
    sessions: SomeSessions = None,
    counts: Annotated[Path | None, typer.Option(help="In place of sessions: condition, t_s, preferred, total.")] = None,
    at_s: Annotated[float | None, typer.Option(help="When to decide. By default, nearest to 180 s.")] = None,
    rule: Annotated[Literal["multiplicative", "probit"], typer.Option(help="Equation 19, or 18.")] = "multiplicative",
    unfinished: Unfinished = False,
) -> Done:
    """Hold the combined cues against the Bayesian and the fixed-weight model."""
    from closedloop.analysis.integration import from_counts, integration

    sessions = either(sessions, counts, "--counts")
    return publish(
        from_counts(counts, at_s, rule) if counts else integration(load(sessions, unfinished), at_s, rule), out
    )


def navigation(
    sessions: Sessions,
    out: Out,
    source_mm: Annotated[tuple[float, float] | None, typer.Option(help="By default, that of the cues.")] = None,
    turns: Rescore = None,
    unfinished: Unfinished = False,
) -> Done:
    """Paths, and turns and runs by their bearing to the source."""
    from closedloop.analysis.navigation import navigation

    return publish(navigation(load(sessions, unfinished, turns), source_mm), out)


def report(
    sessions: Sessions,
    out: Annotated[Path, typer.Option(help="The HTML file.")],
    turns: Rescore = None,
    unfinished: Unfinished = False,
) -> Done:
    """One page about sessions: their quality, the analyses that fit them, and the methods."""
    from closedloop.analysis.report import report

    study = load(sessions, unfinished, turns)
    return Done(study.notes, [report(study, out)])
