"""Pulses whose levels home in on a threshold (Menda et al. 2011)."""

import math
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from closedloop.description import Mistake, Positive
from closedloop.records import Event, Floats, Pose, Quality, State
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import WORST_ROUNDING, PlayedCue, Runner
from closedloop.stimulus.psychometric import Posterior
from closedloop.stimulus.timeline import Timeline

NOTICE_S = 1.0
"""An event is seen up to this long after its onset."""
FEWEST_PULSES = 10
"""A few lucky answers can narrow the estimate, so neither the search nor the analysis settles on fewer."""
SPOILERS = ("lost", "contact", "head_swap")


class Quest(PlayedCue):
    """Pulses during runs, each at the level that tells most about the threshold. It logs `probe` and `response`."""

    kind: Literal["quest"] = "quest"
    low_w_m2: Positive
    high_w_m2: Positive
    """The levels lie between these, evenly in their logarithm. Some pulses are dark, to count unprompted responses."""
    pulse_s: Positive = 0.5
    response: Literal["turn", "stop", "back_up"] = "turn"
    window_s: Positive = 2.0
    """The response must begin within this long of the pulse's onset."""
    every_s: Positive = 10.0
    """The least time from one onset to the next."""
    run_s: Positive = 2.5
    """How long the larva must have been running."""
    sd_log10: float = Field(0.15, ge=0.05)
    """It stops when the threshold is known to this standard deviation. 0.15 is a factor of 1.4, the paper's 3 dB."""
    ends_run: bool = True
    """Whether its arena ends then."""

    @model_validator(mode="after")
    def _can_search(self) -> Self:
        if not 3 <= self.high_w_m2 / self.low_w_m2 <= 10_000:
            raise Mistake("it must be from 3 to 10,000 times low_w_m2", "high_w_m2")
        if self.every_s < max(self.pulse_s, self.window_s + NOTICE_S):
            raise Mistake(f"it must outlast the pulse, and the window by {NOTICE_S:g} s", "every_s")
        return self

    def posterior(self) -> Posterior:
        return Posterior(self.low_w_m2, self.high_w_m2)

    def ceiling(self, context: Context) -> Timeline:
        return self.while_on(self.high_w_m2, context)

    def levels(self, context: Context) -> Floats:
        return self.posterior().levels

    def allowed_error_w_m2(self, levels: Floats) -> Floats:
        return WORST_ROUNDING * np.asarray(levels)

    def shortest_step_s(self, context: Context) -> float:
        return self.pulse_s

    def runner(self, context: Context) -> Runner:
        return _Search(self, context)


class _Search:
    def __init__(self, cue: Quest, context: Context) -> None:
        self._cue, self._context, self._posterior = cue, context, cue.posterior()
        self._level = self._next_level = self._posterior.best_level()
        self._onset_s, self._running_s = -math.inf, math.inf
        self._answer: float | None = None
        """Of the open trial: 0 or 1, or NaN once it is spoilt."""

    def __call__(self, t_s: float, pose: Pose | None, events: Sequence[Event]) -> tuple[float, float]:
        cue = self._cue
        is_running = pose is not None and pose.state == State.RUN and pose.quality == Quality.OK
        self._running_s = min(self._running_s, t_s) if is_running else math.inf
        if self._answer is not None:
            self._score(t_s, events)
        elif t_s >= max(self._onset_s + cue.every_s, self._running_s + cue.run_s) and self._next_level >= 0:
            self._onset_s, self._level, self._answer = t_s, self._next_level, 0.0
            self._context.emit("probe", self._level)
        ends_s = self._onset_s + cue.pulse_s
        return (self._level, ends_s) if t_s < ends_s else (0.0, math.inf)

    def _score(self, t_s: float, events: Sequence[Event]) -> None:
        """A response that began before the pulse, and a larva that was hidden, tell nothing."""
        cue, closes_s = self._cue, self._onset_s + self._cue.window_s
        for event in events:
            if self._answer == 0 and event.t_s <= closes_s and event.event in (cue.response, *SPOILERS):
                self._answer = 1.0 if event.event == cue.response and event.t_s >= self._onset_s else math.nan
        if t_s < max(closes_s + NOTICE_S, self._onset_s + cue.pulse_s):
            return
        is_whole = t_s < closes_s + cue.every_s  # not if the cue was off in between
        answer, self._answer = self._answer if is_whole and self._answer is not None else math.nan, None
        self._context.emit("response", answer)
        if not math.isnan(answer):
            self._posterior.update(self._level, answer == 1)
            self._next_level = self._posterior.best_level()
        if self._posterior.trials >= FEWEST_PULSES and self._posterior.sd_log10() <= cue.sd_log10:
            self._next_level = -1.0
            self._context.emit("threshold", self._posterior.estimate().threshold_w_m2)
            self._context.stage.is_done = cue.ends_run
