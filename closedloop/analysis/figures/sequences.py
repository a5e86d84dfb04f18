"""Figures of crossings and of syntax: what follows what."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from closedloop.analysis.figures.style import BLUE, COLOURS, GREEN, RED, Tables, line, parts_of, sheet, title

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


def _matrix(axes: Axes, pairs: pd.DataFrame, column: str, name: str, top: float = 1.0) -> None:
    names = list(dict.fromkeys(pairs["from"]))
    values = pairs.pivot(index="from", columns="to", values=column).reindex(index=names, columns=names).fillna(0)
    image = axes.imshow(values, "OrRd", vmin=0, vmax=top)
    shown = slice(0, None, len(names) // MOST_NAMED + 1)
    axes.set_xticks(np.arange(len(names))[shown], names[shown], rotation=90, fontsize=5)
    axes.set_yticks(np.arange(len(names))[shown], names[shown], fontsize=5)
    axes.set(title=name, xlabel="To", ylabel="From")
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label="Probability")


def syntax(tables: Tables) -> Figure:
    """Each label's bins of duration are numbered from the shortest."""
    cohorts = dict(list(tables["syntax-states"].groupby("cohort", sort=False)))
    splits = tables.get("syntax-parts", pd.DataFrame(columns=["cohort", "part"]))
    figure, every = sheet(3 * len(cohorts), 3, 2.3)
    for index, (cohort, states) in enumerate(cohorts.items()):
        free, bics = (
            every[9 * index :][:9],
            tables["syntax-models"].query("cohort == @cohort").set_index("model")["bic"],
        )
        for model, bic in bics.items():
            name = f"{model.replace('_', ' ').capitalize()}, BIC {bic:,.0f}"
            name = f"{title(states, 'cohort')}\n{name}" if model == "duration_permuted" else name
            _matrix(free.pop(0), states, model.replace("observed", "probability"), name, states["probability"].max())
        axes = free.pop(0)
        for number, (label, own) in enumerate(tables["syntax-progress"].query("cohort == @cohort").groupby("label")):
            line(axes, own, "t_s", "observed", COLOURS[number % len(COLOURS)], label if number < len(COLOURS) else None)
            line(axes, own, "t_s", "synthetic", COLOURS[number % len(COLOURS)], linestyle=":")
        axes.set(title="Observed, and synthetic (dotted)", xlabel="Time (s)", ylabel="Share of the time")
        axes.legend(ncols=2, fontsize=5)
        for part, pairs in splits[splits["cohort"] == cohort].groupby("part", sort=False):
            _matrix(free.pop(0), pairs, "probability", part.capitalize())
        for axes in free:
            axes.remove()
    return figure
