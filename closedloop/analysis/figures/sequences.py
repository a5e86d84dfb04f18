"""Figures of crossings and of syntax: what follows what."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from closedloop.analysis.figures.style import (
    BLUE,
    COLOURS,
    GREEN,
    RED,
    Tables,
    colour_bar,
    line,
    parts_of,
    sheet,
    title,
)

MOST_NAMED = 24


def crossings(tables: Tables) -> Figure:
    parts = parts_of(tables["crossings-heading"], "cohort")
    figure, every = sheet(len(parts), 3)
    for part, heading, correlation, history in zip(parts, every[::3], every[1::3], every[2::3], strict=True):
        after = part[part["lag_s"] >= 0].reindex(
            columns=["lag_s", "r", "r_low", "r_high", "early", "early_sem", "late", "late_sem"]
        )
        line(heading, part, "lag_s", "heading_deg")
        line(correlation, after, "lag_s", "r", RED)
        line(history, after, "lag_s", "early", BLUE, "Early")
        line(history, after, "lag_s", "late", GREEN, "Late")
        heading.set_ylabel("Heading from upwind (°) ± SEM")
        correlation.set(title=title(part, "cohort"), ylabel="Partial r with the peak, 95% band")
        history.set_ylabel("Adjusted change (°) ± SEM")
        history.legend()
        for axes, column in ((correlation, "r"), (history, "early")):
            axes.axhline(0, color="0.7", linewidth=0.6)
            axes.set_xlim(0, part["lag_s"].max())
            if after[column].isna().all():
                axes.text(0.5, 0.6, "Too few trajectories", ha="center", transform=axes.transAxes)
        for axes in (heading, correlation, history):
            axes.set_xlabel("Time from the peak (s)")
    return figure


def _matrices(row: list[Axes], named: dict[str, tuple[pd.DataFrame, str]], labels: list[str], top: float) -> None:
    """Side by side on one scale, with a tick for each label."""
    shown = slice(0, None, len(labels) // MOST_NAMED + 1)
    places, edges = np.arange(len(labels))[shown] + 0.5, (0, len(labels), len(labels), 0)
    for number, (axes, (name, (pairs, column))) in enumerate(zip(row, named.items(), strict=False), 1):
        names = list(dict.fromkeys(pairs["from"]))
        values = pairs.pivot(index="from", columns="to", values=column).reindex(index=names, columns=names).fillna(0)
        image = axes.imshow(values, "OrRd", vmin=0, vmax=top, extent=edges, interpolation="none")
        axes.set(title=name, xlabel="To", yticks=[])
        axes.set_xticks(places, labels[shown], rotation=90, fontsize=5)
        if number == 1:
            axes.set_yticks(places, labels[shown], fontsize=5)
            axes.set_ylabel("From")
        if number == len(named):
            colour_bar(axes, image, "Probability")
    for axes in row[len(named) :]:
        axes.remove()


def syntax(tables: Tables) -> Figure:
    """Each label's bins of duration run from the shortest."""
    parts = parts_of(tables["syntax-states"], "cohort")
    splits = tables.get("syntax-parts", pd.DataFrame(columns=["cohort", "part"]))
    figure, every = sheet(2 * len(parts), 4, 1.9)
    for index, states in enumerate(parts):
        cohort, (course, *free) = states["cohort"].iloc[0], every[8 * index :][:8]
        progress = tables["syntax-progress"].query("cohort == @cohort")
        for number, (label, own) in enumerate(progress.groupby("label")):
            colour = COLOURS[number % len(COLOURS)]
            line(course, own, "t_s", "observed", colour, label if number < len(COLOURS) else None)
            line(course, own, "t_s", "synthetic", colour, linestyle=":")
        course.set(title=title(states, "cohort", 30), xlabel="Time (s)", ylabel="Share of time (dotted: synthetic)")
        course.legend(ncols=2, fontsize=5, columnspacing=1, handlelength=1)
        bics = tables["syntax-models"].query("cohort == @cohort").set_index("model")["bic"]
        models = {
            f"{model.replace('_', ' ').capitalize()}\nBIC {bic:,.0f}": (
                states,
                model.replace("observed", "probability"),
            )
            for model, bic in bics.items()
        }
        labels = list(progress["label"].unique())
        _matrices(free[:3], models, labels, states["probability"].max())
        halves = splits[splits["cohort"] == cohort].groupby("part", sort=False)
        _matrices(free[3:], {part.capitalize(): (pairs, "probability") for part, pairs in halves}, labels, 1.0)
    return figure
