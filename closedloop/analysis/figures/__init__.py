"""Figures, each drawn from the tables of a result. They use no pyplot, so they need no display and keep no state."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from closedloop.analysis.dishes import Result
from closedloop.analysis.figures import averages, choices, models, paths, sequences, trials
from closedloop.analysis.figures.style import save, styled
from closedloop.session.columns import write_frame
from closedloop.session.outputs import output_folder

DRAWERS = {
    "tta": averages.triggered_averages,
    "tta-covariance": averages.covariance,
    "response": averages.response,
    "ln-filter": models.ln,
    "preference": choices.preference,
    "integration": choices.integration,
    "navigation-paths": paths.paths,
    "navigation-bearing": paths.bearings,
    "crossings-heading": sequences.crossings,
    "syntax-states": sequences.syntax,
    "learning-curves": trials.learning,
    "thresholds-curves": trials.thresholds,
}


def draw(result: Result) -> Iterator[tuple[str, Figure]]:
    for name in filter(result.tables.__contains__, DRAWERS):
        with styled():
            figure = DRAWERS[name](result.tables)
        yield name, figure


def publish(result: Result, out: str | Path) -> list[Path]:
    """Write each table as CSV, and each figure as PNG and as a PDF whose text can be edited."""
    written = []
    with output_folder(Path(out)) as folder:
        for name, table in result.tables.items():
            write_frame(table, folder / f"{name}.csv")
            written.append(folder / f"{name}.csv")
        for name, figure in draw(result):
            written += [save(figure, folder / f"{name}.{suffix}") for suffix in ("png", "pdf")]
    return written
