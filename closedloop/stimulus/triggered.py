"""Cues that the animal sets off."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from closedloop.description import Description, Mistake, NonNegative, Point, Positive
from closedloop.records import BodyPoint, Event, Floats, Pose, Quality, State, point_getter
from closedloop.stimulus import seeds
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import Runner, SeededCue
from closedloop.stimulus.timed_kinds import TimedKinds
from closedloop.stimulus.timeline import Timeline

Detector: TypeAlias = Callable[[Pose, Sequence[Event]], bool]
REARM_MM = 0.1
"""How far back over a region's edge the animal must go before it can cross again. The head jitters by less."""
EVENTS = {"cast": ("cast_left", "cast_right")}


class Region(Description):
    """A circle or an upright rectangle."""

    center_mm: Point = (0.0, 0.0)
    radius_mm: Positive | None = None
    size_mm: tuple[Positive, Positive] | None = None
    """Width and height."""

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.radius_mm is None) == (self.size_mm is None):
            raise ValueError("give either radius_mm or size_mm")
        return self

    def depth_mm(self, x_mm: float, y_mm: float) -> float:
        """Positive inside."""
        x_mm, y_mm = x_mm - self.center_mm[0], y_mm - self.center_mm[1]
        if self.size_mm:
            return min(self.size_mm[0] / 2 - abs(x_mm), self.size_mm[1] / 2 - abs(y_mm))
        return (self.radius_mm or 0.0) - math.hypot(x_mm, y_mm)


class Triggered(SeededCue):
    """Plays a timed cue when the animal does something, from the frame that shows it. It logs `trigger` or `sham`."""

    kind: Literal["triggered"] = "triggered"
    on: Literal["enter", "leave", "turn", "turn_left", "turn_right", "cast", "cast_left", "cast_right", "run"]
    """A turn's side is that of its first cast."""
    play: Annotated[TimedKinds, Field(discriminator="kind")]
    """A timed cue with an end_s. Its times count from the trigger and its delay."""
    region: Region | None = None
    """To enter or leave. Starting inside it is no entry."""
    at: BodyPoint = "head"
    """The point of the body that enters or leaves."""
    run_s: NonNegative | None = None
    """For "run": how long the run must have lasted."""
    delay_s: NonNegative = 0.0
    probability: float = Field(1.0, ge=0, le=1)
    """Of playing. The other triggers are shams: logged, and as refractory, but dark."""
    refractory_s: NonNegative = 0.0
    """From one trigger until the next can be. There is none while it plays, either."""
    until: Literal["end", "turn"] = "end"
    """With "turn", a turn cuts the play short."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.region is None) == (self.on in ("enter", "leave")):
            raise Mistake('on = "enter" and on = "leave" need a region, and nothing else takes one', "region")
        if (self.run_s is None) == (self.on == "run"):
            raise Mistake('on = "run" needs run_s, and nothing else takes it', "run_s")
        if self.play.end_s is None or (self.play.repeat_s and not self.play.repeats):
            raise Mistake("it must end: give end_s, and repeats if it has repeat_s", "play")
        if self.play.yoked_to():
            raise Mistake("a trigger cannot play a partner's light", "play")
        if self.play.channel or self.play.gated():
            raise Mistake("it takes its channel from the trigger, and cannot gate", "play")
        return self

    def is_ttl(self) -> bool:
        return self.play.is_ttl()

    @property
    def play_s(self) -> float:
        return (self.play.end_s or 0.0) + ((self.play.repeats or 1) - 1) * (self.play.repeat_s or 0.0)

    def play_context(self, context: Context) -> Context:
        own_seed = self.play.seed if isinstance(self.play, SeededCue) else None
        seed = seeds.derive(context.seed, "play") if own_seed is None else own_seed
        return replace(context, duration_s=self.play_s, seed=seed)

    def ceiling(self, context: Context) -> Timeline:
        return self.while_on(float(self.play.ceiling(self.play_context(context)).levels.max()), context)

    def levels(self, context: Context) -> Floats:
        return self.play.levels(self.play_context(context))

    def shortest_step_s(self, context: Context) -> float:
        return self.play.shortest_step_s(self.play_context(context))

    def runner(self, context: Context) -> Runner:
        return _Trigger(self, context)

    def detector(self) -> Detector:
        if self.region:
            return _crossing(self.region, self.at, inward=self.on == "enter")
        if self.run_s is not None:
            return _long_run(self.run_s)
        if self.on.startswith("turn_"):
            both = {"turn", self.on.replace("turn", "cast")}
            return lambda pose, events: bool(events) and both <= {event.event for event in events}
        names = EVENTS.get(self.on, (self.on,))
        return lambda pose, events: bool(events) and any(event.event in names for event in events)


class _Trigger:
    def __init__(self, cue: Triggered, context: Context) -> None:
        self._cue, self._context, self._is_caused = cue, context, cue.detector()
        self._play = cue.play.timeline(cue.play_context(context))
        self._count, self._frame = 0, -1
        self._fired_s = self._begins_s = self._ends_s = -math.inf
        self._is_sham = False

    def __call__(self, t_s: float, pose: Pose | None, events: Sequence[Event]) -> tuple[float, float]:
        if pose and pose.frame != self._frame:
            self._frame = pose.frame
            if events and self._cue.until == "turn" and any(event.event == "turn" for event in events):
                self._ends_s = min(self._ends_s, t_s)
            if self._is_caused(pose, events) and t_s >= max(self._ends_s, self._fired_s + self._cue.refractory_s):
                self._fire(t_s)
        if t_s >= self._ends_s or self._is_sham:
            return 0.0, math.inf
        if t_s < self._begins_s:
            return 0.0, self._begins_s
        level, next_s = self._play(t_s - self._begins_s + 1e-10)
        return level, self._begins_s + next_s

    def _fire(self, t_s: float) -> None:
        cue = self._cue
        self._is_sham = seeds.draw(self._context.seed, self._count) >= cue.probability
        self._count += 1
        self._fired_s, self._begins_s, self._ends_s = t_s, t_s + cue.delay_s, t_s + cue.delay_s + cue.play_s
        self._context.emit("sham" if self._is_sham else "trigger", self._count)


def _crossing(region: Region, at: BodyPoint, inward: bool) -> Detector:
    point_of, depth_mm, sign, is_armed = point_getter(at), region.depth_mm, 1 if inward else -1, False

    def detect(pose: Pose, events: Sequence[Event]) -> bool:
        nonlocal is_armed
        if pose.quality != Quality.OK and at in ("head", "tail"):
            return False
        if events and any(event.event == "head_swap" for event in events):
            is_armed = False
        across_mm = sign * depth_mm(*point_of(pose))
        crossed = is_armed and across_mm >= 0
        is_armed = across_mm < (0 if is_armed else -REARM_MM)
        return crossed

    return detect


def _long_run(run_s: float) -> Detector:
    due_s = math.inf

    def detect(pose: Pose, events: Sequence[Event]) -> bool:
        nonlocal due_s
        for event in events:
            if event.event == "run":
                due_s = event.t_s + run_s
        is_running = pose.state == State.RUN and pose.quality == Quality.OK
        is_due = is_running and pose.t_s >= due_s
        if is_due or not is_running:
            due_s = math.inf
        return is_due

    return detect
