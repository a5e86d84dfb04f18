"""Figures of learning and of thresholds."""

import numpy as np
from matplotlib.figure import Figure

from closedloop.analysis.figures.style import COLOURS, INK, RED, Tables, panels


def learning(tables: Tables) -> Figure:
    figure, each = panels(tables["learning-curves"].rename(columns={"animals": "scored"}), "series")
    for axes, part in each:
        last, groups = part["trial"][~part["is_test"]].max(), part["group"].nunique()
        part = part.assign(place=part["trial"] + part["is_test"] * (last + 1.5))
        for index, (group, own) in enumerate(part.groupby("group", sort=False)):
            colour, at = COLOURS[index % len(COLOURS)], own["place"] + 0.12 * (index - (groups - 1) / 2)
            errors = np.abs([own["share"] - own["low"], own["high"] - own["share"]])
            label = f"{group} (n = {own['scored'].max()})"
            axes.errorbar(at, own["share"], errors, fmt="o", color=colour, markersize=2, elinewidth=0.5, label=label)
            axes.plot(own["place"], own["fitted"], color=colour)
        ticks = part.drop_duplicates("place").sort_values("place")
        ticks = ticks[ticks["is_test"] | (np.arange(len(ticks)) % (len(ticks) // 12 + 1) == 0)]
        axes.set_xticks(
            ticks["place"], [f"T{row.trial + 1:g}" if row.is_test else f"{row.trial:g}" for row in ticks.itertuples()]
        )
        axes.set(xlabel="Trial", ylabel="Share responding, 95% interval", ylim=(0, 1.25), yticks=np.linspace(0, 1, 5))
        axes.legend(loc="upper left", ncols=2, columnspacing=0.5, handletextpad=0.1, borderaxespad=0)
    return figure


def thresholds(tables: Tables) -> Figure:
    figure, each = panels(tables["thresholds-curves"].drop(columns=["dishes", "turns"]), "cohort")
    for axes, part in each:
        lit, found = part[part["w_m2"] > 0], tables["thresholds"]
        for index, (_, own) in enumerate(lit.groupby(["larva", "cue"])):
            axes.plot(
                own["w_m2"],
                own["fitted"],
                color=RED,
                alpha=0.5,
                linewidth=0.7,
                label=None if index else "Each larva's fit",
            )
        pooled = lit.groupby("w_m2")[["responded", "pulses"]].sum().query("pulses > 0")
        sizes = 2 + 25 * pooled["pulses"] / pooled["pulses"].max()
        axes.scatter(
            pooled.index,
            pooled["responded"] / pooled["pulses"],
            sizes,
            INK,
            linewidths=0,
            label="Pulses, pooled",
            zorder=3,
        )
        found = found[found["cohort"] == part["cohort"].iloc[0]]
        axes.plot(found["threshold_w_m2"], np.zeros(len(found)), "|", color=RED, label="Thresholds")
        axes.set(xscale="log", xlabel="Pulse (W/m²)", ylabel="Chance of a response", ylim=(-0.04, 1.04))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.legend(loc="upper left")
    return figure
