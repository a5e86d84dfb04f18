"""What a cue does in space and in time, for the picture of `check` and for the window."""

from typing import NamedTuple

import numpy as np

from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.records import Floats
from closedloop.stimulus import Context, Cue, PlayedCue, Temperature, TimedCue, Timeline, Triggered
from closedloop.stimulus.cue import SeededCue
from closedloop.stimulus.fields import Field
from closedloop.stimulus.surroundings import agar_c

CLOSE_UP_STEPS, CLOSE_UP_S = 40, 10.0
MOST_DRAWN = 2000
LIGHT = "W/m²"


class Spread(NamedTuple):
    values: Floats
    """Over the arena, with rows going up in y."""
    unit: str
    most: float | None
    """Of light."""


class Course(NamedTuple):
    title: str
    times_s: Floats
    levels: Floats
    """The corners of a line."""


def context_of(plan: Plan, name: str) -> Context:
    """As in the first arena, and the first condition that has the cue."""
    protocol, cue = plan.protocol, plan.protocol.cue[name]
    condition = next(condition for condition in protocol.condition_names if name in protocol.cues_in(condition))
    arena = ArenaPlan(plan.rig.arena_names[0], condition)
    if isinstance(cue, PlayedCue) and (channel := plan.channel_of(cue, arena)) in plan.rig.wiring(arena.name):
        return plan.parts(arena, channel or "")[name].context
    return Context(protocol.duration_s, geometry=plan.rig.geometry(arena.name), given_files=plan.inputs)


def is_light(cue: Cue) -> bool:
    return isinstance(cue, PlayedCue) and not (cue.is_ttl() or cue.gated())


def spread(cue: Cue, context: Context, points: int = 121) -> Spread | None:
    geometry = context.geometry
    if isinstance(cue, Field):
        return Spread(geometry.sample(cue.w_m2(context), points), LIGHT, cue.peak_w_m2)
    if isinstance(cue, Temperature):
        return Spread(agar_c((cue.left_c, cue.right_c), geometry.sample(lambda x, y: x, points)), "°C", None)
    if isinstance(cue, PlayedCue) and is_light(cue):
        most = float(cue.ceiling(context).levels.max())
        return Spread(most * geometry.sample(context.profile or (lambda x, y: 1.0), points), f"{LIGHT}, at most", most)
    return None


def courses(cue: Cue, context: Context) -> list[Course]:
    """The whole run, and then a close-up where that shows more."""
    duration_s = context.duration_s
    if not isinstance(cue, PlayedCue):
        return [_course("Set up before the run", Timeline.steady(1.0), 0, duration_s)]
    if isinstance(cue, TimedCue):
        timeline = cue.timeline(context).until(duration_s)
        title = "One draw; each run has another" if isinstance(cue, SeededCue) and cue.seed is None else "The whole run"
        whole = _course(title, timeline, 0, duration_s)
        if len(timeline.times_s) <= 4 * CLOSE_UP_STEPS:
            return [whole]
        end_s = min(max(timeline.times_s[CLOSE_UP_STEPS], cue.start_s + CLOSE_UP_S), duration_s)
        return [whole, _course("Its start", timeline, cue.start_s, min(end_s, timeline.times_s[:MOST_DRAWN][-1]))]
    most = _course("The most that it can give", cue.ceiling(context), 0, duration_s)
    if isinstance(cue, Triggered):
        play = cue.play.timeline(cue.play_context(context))
        delayed = Timeline(play.times_s + cue.delay_s, play.levels)
        return [most, _course(f"After a trigger on {cue.on}", delayed, 0, 1.2 * (cue.delay_s + cue.play_s))]
    return [most]


def _course(title: str, timeline: Timeline, first_s: float, last_s: float) -> Course:
    return Course(title, *staircase(timeline.times_s, timeline.levels, first_s, last_s))


def staircase(
    times_s: Floats, levels: Floats, first_s: float, last_s: float, most: int = MOST_DRAWN
) -> tuple[Floats, Floats]:
    """The corners of held levels between two times. Where there are too many, the range within each sliver."""
    first, last = np.searchsorted(times_s, [first_s, last_s - 1e-9], "right")
    kept = slice(max(first - 1, 0), last)
    times_s, levels = np.maximum(times_s[kept], first_s), levels[kept]
    if len(times_s) > most:
        firsts = np.unique(np.searchsorted(times_s, np.linspace(first_s, last_s, most // 2), "right").clip(1) - 1)
        ends = np.r_[firsts[1:], len(levels)] - 1
        sliver = [np.minimum.reduceat(levels, firsts), np.maximum.reduceat(levels, firsts), levels[ends]]
        return np.r_[np.repeat(times_s[firsts], 3), last_s], np.r_[np.transpose(sliver).ravel(), levels[-1]]
    return np.repeat(np.r_[times_s, last_s], 2)[1:-1], np.repeat(levels, 2)
