"""`closedloop check` and `closedloop schema`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from closedloop_app.cli.options import ProtocolName, RigFile
from closedloop_app.cli.terminal import say, say_table

if TYPE_CHECKING:
    from closedloop.experiment.checking import Check


def check(
    protocol: ProtocolName,
    rig: RigFile = None,
    out: Annotated[Path, typer.Option(help="The folder of the series, where the picture goes too.")] = Path("data"),
) -> None:
    """Hold a protocol against a rig, list what it needs, and draw its cues."""
    import closedloop

    result = closedloop.check(protocol, rig, out)
    plan = result.plan
    say(
        f"{plan.protocol.name} can run on the rig {plan.rig.name}"
        + (", which is SIMULATED." if plan.simulated else ".")
    )
    _list_needs(result)
    from closedloop.analysis.figures.style import save
    from closedloop.session.outputs import output_folder

    with output_folder(out) as folder:
        say(f"Picture: {save(result.figure(), folder / f'{plan.protocol.name}-check.png', dpi=110)}")


def _list_needs(result: "Check") -> None:
    from closedloop.experiment.checking import CHANGEOVER_S

    needs, series = result.needs, result.series
    counts = [[series.done[need.turn], need.dishes, need.animals, need.bench_hours] for need in needs]
    names = [[need.turn.condition, need.turn.group or "", " + ".join(need.cues) or "none"] for need in needs]
    totals = [sum(column) for column in zip(*counts, strict=True)]
    rows = [*(name + count for name, count in zip(names, counts, strict=True)), ["total", "", "", *totals]]
    say_table(["condition", "group", "cues", "done", "dishes", "animals", "bench hours"], rows)
    say(f"Bench hours allow {CHANGEOVER_S / 60:g} minutes between runs.")
    if series.protocol.schedule.repeats is None:
        say("The schedule gives no repeats, so these figures are for one dish of each.")
    if series.changed:
        say(f"{series.changed} dishes were run under this name with other settings, and do not count.")
    due = next(series.due(), None)
    say(f"Next due: {', '.join(filter(None, due))}." if due else "The series is complete.")


def schema(of: Annotated[Literal["protocol", "rig"], typer.Argument()] = "protocol") -> None:
    """Print the JSON Schema of protocol or rig files, which gives editors completion."""
    import closedloop

    say(json.dumps((closedloop.Protocol if of == "protocol" else closedloop.Rig).model_json_schema(), indent=1))
