"""Figures of averages around events and around the light's steps."""

import numpy as np
from matplotlib.figure import Figure

from closedloop.analysis.figures.style import BLUE, INK, RED, Tables, line, panels, parts_of, sheet, title


def triggered_averages(tables: Tables) -> Figure:
    """A column `truth` is a filter, drawn with its offset and scale fitted."""
    figure, each = panels(tables["tta"].rename(columns={"low": "mean_low", "high": "mean_high"}), "curve")
    for axes, part in each:
        row = part.iloc[0]
        axes.axvline(0, color="0.7", linewidth=0.6)
        line(axes, part, "lag_s", "mean", label="Mean, 95% band" + f"; p = {row['p']:.2g}" * bool(row["p"] > 0))
        if "truth" in part:
            fitted = np.polyval(np.polyfit(part["truth"], part["mean"], 1), part["truth"])
            axes.plot(part["lag_s"], fitted, "--", color=BLUE, label="True filter, scaled")
        level = row["signal"] == "level"
        name = f"{row['of'].capitalize()} ({row['unit']})" if level else f"Change in {row['of']} ({row['unit']} per s)"
        axes.set(xlabel=f"Time from the {row['event'].replace('_', ' ')} (s)", ylabel=name)
        axes.margins(y=0.2)
        axes.legend(loc="upper left")
    return figure


def covariance(tables: Tables) -> Figure:
    parts = parts_of(tables["tta-covariance"], "curve")
    figure, every = sheet(len(parts), 2)
    for part, spectrum, vectors in zip(parts, every[::2], every[1::2], strict=True):
        spectrum.axhspan(*part[["null_low", "null_high"]].iloc[0], color="0.9", label="Shifted events")
        spectrum.plot(part["rank"], part["eigenvalue"], ".", color=INK)
        spectrum.set(title=title(part, "curve"), xlabel="Rank", ylabel="Change in variance")
        line(vectors, part, "lag_s", "first", RED, "Most raised")
        line(vectors, part, "lag_s", "last", BLUE, "Most lowered")
        vectors.set(xlabel="Time from the event (s)", ylabel="Eigenvector")
        spectrum.legend()
        vectors.legend()
    return figure


def response(tables: Tables) -> Figure:
    parts = parts_of(tables["response"], "curve")
    figure, every = sheet(len(parts), 3)
    names = {"w_m2": "Light (W/m²)", "turns_per_min": "Turns a minute of running", "speed_mm_s": "Speed (mm/s)"}
    for index, part in enumerate(parts):
        mark = {"on": "light's rise", "off": "light's fall", "start": "start"}[part["align"].iloc[0]]
        for axes, (column, name) in zip(every[3 * index :], names.items(), strict=False):
            line(axes, part, "lag_s", column, RED if column == "w_m2" else BLUE)
            axes.set(xlabel=f"Time from the {mark} (s)", ylabel=f"{name} ± SEM", ylim=(0, None))
        every[3 * index + 1].set_title(title(part, "curve"))
    return figure
