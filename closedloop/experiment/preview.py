"""A picture of a protocol: a row for each cue, with what it does in space and in time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from closedloop.analysis.figures.style import BLUE, RED, colour_bar
from closedloop.experiment.outlook import LIGHT, Course, context_of, courses, is_light, spread
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.records import Floats
from closedloop.stimulus import Context, Cue, Manual, PlayedCue, Triggered
from closedloop.stimulus.context import Geometry
from closedloop.stimulus.fields import Field


def preview(plan: Plan) -> Figure:
    protocol = plan.protocol
    figure = Figure(figsize=(11, 0.5 + 2.5 * max(len(protocol.cue), 1)), layout="constrained")
    figure.suptitle(f"{protocol.name} on the rig {plan.rig.name}" + " has no cues" * (not protocol.cue))
    grid = figure.add_gridspec(max(len(protocol.cue), 1), 3, width_ratios=[1, 1.6, 1.2])
    for row, (name, cue) in enumerate(protocol.cue.items()):
        context = context_of(plan, name)
        channel = plan.channel_of(cue, ArenaPlan(plan.rig.arena_names[0], "")) if isinstance(cue, PlayedCue) else None
        space = figure.add_subplot(grid[row, 0], title=f"{name}: {cue.kind}" + f" on {channel}" * bool(channel))
        _draw_space(space, cue, context)
        whole, *close_up = courses(cue, context)
        _draw_course(figure.add_subplot(grid[row, 1 if close_up else slice(1, 3)]), cue, whole)
        if close_up:
            _draw_course(figure.add_subplot(grid[row, 2]), cue, *close_up)
    return figure


def _draw_space(axes: Axes, cue: Cue, context: Context) -> None:
    geometry = context.geometry
    axes.set(xlabel="x (mm)", ylabel="y (mm)", aspect=1)
    if over_arena := spread(cue, context, 241):
        _draw_map(axes, geometry, *over_arena)
    if isinstance(cue, Field) and cue.needs_start_pose():
        axes.plot(0, 0, ">", color=BLUE)
        axes.set(xlabel="Ahead of the larva's start (mm)", ylabel="To its left (mm)")
    _outline(axes, (0, 0), geometry.size_mm, geometry.round, "0.4")
    if isinstance(cue, Manual) and cue.source_mm:
        axes.plot(*cue.source_mm, "*", color=RED, markersize=12)
    if isinstance(cue, Triggered) and (region := cue.region):
        _outline(axes, region.center_mm, region.size_mm or (2 * (region.radius_mm or 0),) * 2, not region.size_mm, BLUE)
    axes.set(xlim=np.array([-0.52, 0.52]) * geometry.size_mm[0], ylim=np.array([-0.52, 0.52]) * geometry.size_mm[1])


def _draw_map(axes: Axes, geometry: Geometry, values: Floats, unit: str, most: float | None) -> None:
    x_mm, y_mm = (side_mm / 2 for side_mm in geometry.size_mm)
    image = axes.imshow(values, "coolwarm", origin="lower", extent=(-x_mm, x_mm, -y_mm, y_mm))
    if most is not None:
        image.set(cmap="OrRd", clim=(0, most or 1))
    colour_bar(axes, image, unit)


def _outline(axes: Axes, center: tuple[float, float], size: tuple[float, float], is_round: bool, colour: str) -> None:
    corner = (center[0] - size[0] / 2, center[1] - size[1] / 2)
    patch = Circle(center, size[0] / 2) if is_round else Rectangle(corner, *size)
    patch.set(fill=False, edgecolor=colour)
    axes.add_patch(patch)


def _draw_course(axes: Axes, cue: Cue, course: Course) -> None:
    title, times_s, levels = course
    axes.plot(times_s, levels, color=RED, linewidth=0.4 if len(levels) > 600 else 1)
    axes.set(title=title, xlabel="Time (s)", xlim=times_s[[0, -1]], ylim=np.array([-0.04, 1.1]) * (levels.max() or 1))
    if is_light(cue):
        axes.set_ylabel(f"Light ({LIGHT})")
    else:
        axes.set_yticks([0, 1], ["off", "on"])
    axes.spines[["top", "right"]].set_visible(False)
