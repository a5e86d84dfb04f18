"""Figures of navigation."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from closedloop.analysis.figures.style import BLUE, INK, Tables, colour_bar, line, panels, sheet, title

NAMES = {
    "turns_per_min": "Turns a minute of running",
    "left_share": "Share of turns to the left",
    "weathervaning_deg_s": "Curving to the left (°/s)",
    "run_mm": "Run length (mm)",
    "speed_mm_s": "Speed in runs (mm/s)",
}


def paths(tables: Tables) -> Figure:
    figure, each = panels(tables["navigation-paths"], "cohort", 2.4)
    fields = dict(list(tables["navigation-field"].groupby("cohort"))) if "navigation-field" in tables else {}
    for axes, part in each:
        if (field := fields.get(part["cohort"].iloc[0])) is not None:
            grid, unit = field.pivot(index="y_mm", columns="x_mm", values="value"), field["unit"].iloc[0]
            extent = (grid.columns[0], grid.columns[-1], grid.index[0], grid.index[-1])
            pale = 0.4 + 0.6 * colormaps["coolwarm" if unit == "°C" else "OrRd"](np.arange(256))  # so that paths show
            image = axes.imshow(grid, ListedColormap(pale), origin="lower", extent=extent, interpolation="bilinear")
            colour_bar(axes, image, unit)
        for _, path in part.groupby("path"):
            axes.plot(path["centroid_x_mm"], path["centroid_y_mm"], color=INK, linewidth=0.3)
        starts = part.dropna(subset="centroid_x_mm").drop_duplicates("path")
        axes.plot(starts["centroid_x_mm"], starts["centroid_y_mm"], ".", color=BLUE, markersize=3)
        axes.set(aspect=1, xlabel=f"x (mm)\nPaths shown: {len(starts)}, from the blue dots", ylabel="y (mm)")
    return figure


def bearings(tables: Tables) -> Figure:
    parts = list(tables["navigation-bearing"].groupby("cohort", sort=False))
    figure, every = sheet(2 * len(parts), 3, 1.7)
    distances = tables["navigation-distance"]
    for index, (cohort, part) in enumerate(parts):
        first, *rest = every[6 * index :][:6]
        line(first, distances[distances["cohort"] == cohort], "t_s", "distance_mm", BLUE)
        first.set(
            title=title(part, "cohort"),
            xlabel="Time (s); bands are ± SEM",
            ylabel="From the source, or\ndown the slope (mm)",
        )
        for axes, (column, name) in zip(rest, NAMES.items(), strict=True):
            line(axes, part, "bearing_deg", column, marker=".", markersize=3)
            axes.set(xlabel="Bearing to the source (°, left is +)", ylabel=name, xticks=range(-180, 181, 90))
            if not column.startswith("weather"):
                axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    return figure
