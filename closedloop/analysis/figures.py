"""Figures. They use no pyplot, so they need no display and keep no state."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from closedloop.analysis.tta import Curve
from closedloop.records import Floats
from closedloop.session.session import Session
from closedloop.stimulus import Context, Cue
from closedloop.stimulus.fields import Field

RED, BLUE, INK = "#D55E00", "#0072B2", "#222222"
"""From Okabe and Ito's colour-blind-safe set."""
UNITS = {"level": "Light (W/m²)", "derivative": "Change in light (W/m² per s)"}


def save(figure: Figure, path: Path, dpi: int = 200) -> Path:
    figure.savefig(path, dpi=dpi)
    return path


def triggered_averages(curves: Sequence[Curve], truth: Floats | None = None) -> Figure:
    """A panel for each curve. `truth` is a filter at the same lags, drawn with its offset and scale fitted."""
    columns = min(len(curves), 3)
    rows = math.ceil(len(curves) / columns)
    figure = Figure(figsize=(5.2 * columns, 3.8 * rows), layout="constrained")
    for number, curve in enumerate(curves, 1):
        axes, average, labels = figure.add_subplot(rows, columns, number), curve.average, curve.labels
        axes.axvline(0, color="0.7", linewidth=0.8)
        axes.plot(average.lags_s, average.mean, color=RED, label=f"Mean of {average.events:,} turns")
        if np.isfinite(average.low).all():
            axes.fill_between(average.lags_s, average.low, average.high, color=RED, alpha=0.2, lw=0, label="95% band")
        if truth is not None:
            fitted = np.polyval(np.polyfit(truth, average.mean, 1), truth)
            axes.plot(average.lags_s, fitted, "--", color=BLUE, label="True filter, scaled")
        title = ", ".join(str(labels[key]) for key in ("protocol", "condition", "group", "channel") if labels.get(key))
        axes.set_title((title or "Turn-triggered average") + (" (simulated)" if labels.get("simulated") else ""))
        axes.set(xlabel="Time from the turn's onset (s)", ylabel=UNITS[curve.signal])
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize="small")
    return figure


def path_over_field(session: Session, field: Cue, half_width_mm: float = 45.0) -> Figure:
    assert isinstance(field, Field)
    figure = Figure(figsize=(5.6, 4.8), layout="constrained")
    axes, tracks = figure.add_subplot(), session.tracks
    side_mm = np.linspace(-half_width_mm, half_width_mm, 181)
    w_m2 = np.vectorize(field.w_m2(Context(0)))(side_mm, side_mm[:, None])
    figure.colorbar(axes.pcolormesh(side_mm, side_mm, w_m2, cmap="OrRd", vmax=1.3 * w_m2.max()), label=UNITS["level"])
    axes.plot(tracks["head_x_mm"], tracks["head_y_mm"], color=INK, linewidth=0.6, label="Head")
    axes.plot(*tracks[["centroid_x_mm", "centroid_y_mm"]].dropna().iloc[0], "o", color=BLUE, label="Start")
    title = session.info["protocol"]["name"] + (" (simulated)" if session.simulated else "")
    axes.set(aspect=1, xlabel="x (mm)", ylabel="y (mm)", title=title)
    axes.legend(frameon=False, fontsize="small", loc="upper left")
    return figure
