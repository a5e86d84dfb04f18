"""A picture of a protocol: a row for each cue, with what it does in space and in time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from closedloop.analysis.figures.style import BLUE, RED
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.records import Floats
from closedloop.stimulus import Context, Cue, Manual, PlayedCue, Temperature, TimedCue, Timeline, Triggered
from closedloop.stimulus.context import Geometry
from closedloop.stimulus.cue import SeededCue
from closedloop.stimulus.fields import Field
from closedloop.stimulus.surroundings import agar_c

CLOSE_UP_STEPS, CLOSE_UP_S = 40, 10.0
MOST_DRAWN = 2000
LIGHT = "W/m²"


def preview(plan: Plan) -> Figure:
    protocol = plan.protocol
    figure = Figure(figsize=(11, 0.5 + 2.5 * max(len(protocol.cue), 1)), layout="constrained")
    figure.suptitle(f"{protocol.name} on the rig {plan.rig.name}" + " has no cues" * (not protocol.cue))
    grid = figure.add_gridspec(max(len(protocol.cue), 1), 3, width_ratios=[1, 1.6, 1.2])
    for row, (name, cue) in enumerate(protocol.cue.items()):
        condition = next(condition for condition in protocol.condition_names if name in protocol.cues_in(condition))
        arena = ArenaPlan(plan.rig.arena_names[0], condition)
        context, label = Context(protocol.duration_s, geometry=plan.rig.geometry(arena.name)), str(cue.kind)
        if isinstance(cue, PlayedCue):
            channel = plan.channel_of(cue, arena) or ""
            context, label = plan.parts(arena, channel)[name].context, f"{cue.kind} on {channel}"
        space = figure.add_subplot(grid[row, 0], title=f"{name}: {label}")
        _draw_space(space, cue, context)
        whole, close_up = _courses(cue, context)
        _draw_course(figure.add_subplot(grid[row, 1 if close_up else slice(1, 3)]), cue, *whole)
        if close_up:
            _draw_course(figure.add_subplot(grid[row, 2]), cue, *close_up)
    return figure


def _draw_space(axes: Axes, cue: Cue, context: Context) -> None:
    geometry = context.geometry
    axes.set(xlabel="x (mm)", ylabel="y (mm)", aspect=1)
    if isinstance(cue, Field):
        _draw_map(axes, geometry, geometry.sample(cue.w_m2(context), 241), LIGHT, cue.peak_w_m2)
        if cue.needs_start_pose():
            axes.plot(0, 0, ">", color=BLUE)
            axes.set(xlabel="Ahead of the larva's start (mm)", ylabel="To its left (mm)")
    elif isinstance(cue, Temperature):
        _draw_map(axes, geometry, agar_c((cue.left_c, cue.right_c), geometry.sample(lambda x, y: x)), "°C", None)
    elif isinstance(cue, PlayedCue) and not (cue.is_ttl() or cue.gated()):
        most = float(cue.ceiling(context).levels.max())
        _draw_map(
            axes, geometry, most * geometry.sample(context.profile or (lambda x, y: 1.0)), f"{LIGHT}, at most", most
        )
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
    axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)), label=unit)


def _outline(axes: Axes, center: tuple[float, float], size: tuple[float, float], is_round: bool, colour: str) -> None:
    corner = (center[0] - size[0] / 2, center[1] - size[1] / 2)
    patch = Circle(center, size[0] / 2) if is_round else Rectangle(corner, *size)
    patch.set(fill=False, edgecolor=colour)
    axes.add_patch(patch)


Course = tuple[str, Timeline, float, float]
"""A title, the levels, and the first and last times to draw."""


def _courses(cue: Cue, context: Context) -> tuple[Course, Course | None]:
    duration_s = context.duration_s
    if not isinstance(cue, PlayedCue):
        return ("Set up before the run", Timeline.steady(1.0), 0, duration_s), None
    if isinstance(cue, TimedCue):
        timeline = cue.timeline(context).until(duration_s)
        title = "One draw; each run has another" if isinstance(cue, SeededCue) and cue.seed is None else "The whole run"
        if len(timeline.times_s) <= 4 * CLOSE_UP_STEPS:
            return (title, timeline, 0, duration_s), None
        end_s = min(max(timeline.times_s[CLOSE_UP_STEPS], cue.start_s + CLOSE_UP_S), duration_s)
        end_s = min(end_s, timeline.times_s[:MOST_DRAWN][-1])
        return (title, timeline, 0, duration_s), ("Its start", timeline, cue.start_s, end_s)
    most: Course = ("The most that it can give", cue.ceiling(context), 0, duration_s)
    if isinstance(cue, Triggered):
        play = cue.play.timeline(cue.play_context(context))
        delayed = Timeline(play.times_s + cue.delay_s, play.levels)
        return most, (f"After a trigger on {cue.on}", delayed, 0, 1.2 * (cue.delay_s + cue.play_s))
    return most, None


def _draw_course(axes: Axes, cue: Cue, title: str, timeline: Timeline, first_s: float, last_s: float) -> None:
    times_s = np.r_[first_s, timeline.times_s[(timeline.times_s > first_s) & (timeline.times_s < last_s)]]
    levels = timeline.at(times_s)
    if len(times_s) > MOST_DRAWN:  # as the range within each sliver of time
        firsts = np.linspace(0, len(times_s), MOST_DRAWN, endpoint=False).astype(int)
        low, high = np.minimum.reduceat(levels, firsts), np.maximum.reduceat(levels, firsts)
        axes.fill_between(times_s[firsts], low, high, step="post", color=RED, linewidth=0.6)
    else:
        axes.stairs(levels, np.r_[times_s, last_s], baseline=None, color=RED, linewidth=0.4 if len(levels) > 300 else 1)
    is_light = isinstance(cue, PlayedCue) and not (cue.is_ttl() or cue.gated())
    axes.set(title=title, xlabel="Time (s)", xlim=(first_s, last_s), ylim=np.array([-0.04, 1.1]) * (levels.max() or 1))
    if is_light:
        axes.set_ylabel(f"Light ({LIGHT})")
    else:
        axes.set_yticks([0, 1], ["off", "on"])
    axes.spines[["top", "right"]].set_visible(False)
