"""Figures of preference, and of how cues combine."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from closedloop.analysis.figures.style import BLUE, GREEN, INK, RED, Tables, line, panels, sheet, title

MODELS = {
    "rule": ("#E69F00", "Combination rule"),
    "bayesian": ("#CC79A7", "Bayesian"),
    "fixed_weight": ("0.5", "Fixed weights"),
}
COLOURS = {"a": RED, "b": BLUE, "combined": GREEN}
LAYOUT = [
    (["a", "b", "combined"], []),
    (["combined"], ["rule"]),
    (["a", "a_noise"], []),
    (["a_noise", "b_noise", "combined_noise"], []),
    (["combined_noise"], list(MODELS)),
    (["b_noise"], ["bayesian", "fixed_weight"]),
]
"""As the thesis's figures 28 to 31 and 37: the conditions observed, and the models that predict the last of them."""


def _finish(axes: Axes) -> None:
    axes.axhline(0.5, color="0.7", linewidth=0.6, zorder=0)
    axes.set(xlabel="Time (s)", ylabel="Preference index", ylim=(0, 1.02))
    axes.legend(loc="lower right")


def preference(tables: Tables) -> Figure:
    figure, each = panels(tables["preference"].rename(columns={"sem": "index_sem"}), "cohort")
    for axes, part in each:
        line(axes, part, "t_s", "index", label="± SEM across dishes")
        for sign in (-1, 1):
            label = "± binomial error" if sign > 0 else None
            axes.plot(part["t_s"], part["index"] + sign * part["binomial_se"], color=INK, linewidth=0.3, label=label)
        _finish(axes)
    return figure


def integration(tables: Tables) -> Figure:
    rows = []
    for _, series in tables["integration"].groupby("series", sort=False):
        parts = dict(list(series.groupby("condition")))
        possible = [panel for panel in LAYOUT if set(panel[0]) <= set(parts)]
        rows += [(series, parts, possible[first : first + 3]) for first in range(0, len(possible), 3)]
    figure, every = sheet(len(rows), 3)
    for index, (series, parts, layout) in enumerate(rows):
        for axes in every[3 * index + len(layout) : 3 * index + 3]:
            axes.remove()
        for axes, (roles, models) in zip(every[3 * index :], layout, strict=False):
            marker = "o" if series["t_s"].nunique() < 20 else ""
            for role in roles:
                dashes = "--" if role.endswith("noise") else "-"
                line(
                    axes,
                    parts[role],
                    "t_s",
                    "observed",
                    COLOURS[role.removesuffix("_noise")],
                    parts[role]["name"].iloc[0],
                    linestyle=dashes,
                    marker=marker,
                    markersize=2,
                )
            for model in filter(lambda model: parts[roles[-1]][model].notna().any(), models):
                line(axes, parts[roles[-1]], "t_s", model, *MODELS[model], marker=marker, markersize=2)
            _finish(axes)
        every[3 * index].set_title(title(series, "series") + "; 95% bands")
    return figure
