"""What every figure shares."""

import math
import textwrap
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import IO, Any, TypeVar

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

RED, BLUE, GREEN, INK = "#D55E00", "#0072B2", "#009E73", "#222222"
COLOURS = (RED, BLUE, GREEN, "#CC79A7", "#E69F00", "#56B4E9", INK)
"""Okabe and Ito's colour-blind-safe set."""
COLUMN_IN, PAGE_IN, ROW_IN = 89 / 25.4, 183 / 25.4, 2.1
STYLE: Any = {
    "font.size": 7, "axes.titlesize": 7, "legend.fontsize": 6, "legend.frameon": False, "lines.linewidth": 1,
    "axes.spines.top": False, "axes.spines.right": False, "pdf.fonttype": 42, "text.parse_math": False,
}  # fmt: skip
Tables = dict[str, pd.DataFrame]
Target = TypeVar("Target", bound=Any | IO[bytes])


def styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(STYLE)


def save(figure: Figure, target: Target, dpi: int = 300) -> Target:
    with styled():
        figure.savefig(target, dpi=dpi)
    figure.set_layout_engine(None)  # it is laid out now, which is most of the work
    return target


def sheet(rows: int, columns: int, row_in: float = ROW_IN) -> tuple[Figure, list[Axes]]:
    """One journal column wide, or two."""
    figure = Figure(
        figsize=(COLUMN_IN if columns == 1 else PAGE_IN, rows * row_in + 0.3 * (columns == 1)), layout="constrained"
    )
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def parts_of(table: pd.DataFrame, by: str) -> list[pd.DataFrame]:
    return [part for _, part in table.groupby(by, sort=False)]


def panels(table: pd.DataFrame, by: str, row_in: float = ROW_IN) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """A titled panel for each value of a column, three abreast."""
    parts = parts_of(table, by)
    figure, every = sheet(math.ceil(len(parts) / 3), min(len(parts), 3), row_in)
    for axes in every[len(parts) :]:
        axes.remove()
    for axes, part in zip(every, parts, strict=False):
        axes.set_title(title(part, by))
    return figure, zip(every, parts, strict=False)


def title(part: pd.DataFrame, by: str, letters: int = 44) -> str:
    row = part.iloc[0]
    names = {"dishes": "dishes", "animals": "animals", "turns": f"{row.get('event', 'turn')}s"}
    counts = ", ".join(f"{word}: {row[column]:,}" for column, word in names.items() if column in row)
    return "\n".join(
        filter(None, [textwrap.fill(row[by] + " (simulated)" * bool(row.get("simulated")), letters), counts])
    )


def line(
    axes: Axes, part: pd.DataFrame, x: str, y: str, colour: str = RED, label: str | None = None, **style: Any
) -> None:
    """With a band from the columns `<y>_low` and `<y>_high`, or `<y>_sem`."""
    axes.plot(part[x], part[y], color=colour, label=label, **style)
    if f"{y}_sem" in part:
        part = part.assign(**{f"{y}_low": part[y] - part[f"{y}_sem"], f"{y}_high": part[y] + part[f"{y}_sem"]})
    if f"{y}_low" in part:
        axes.fill_between(part[x], part[f"{y}_low"], part[f"{y}_high"], color=colour, alpha=0.2, linewidth=0)


def colour_bar(axes: Axes, image: AxesImage, label: str) -> None:
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label=label)
    assert bar.solids
    bar.solids.set(rasterized=False, edgecolor="face")  # in a PDF each would take a bitmap of the whole page
