"""Time courses from files."""

import json
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from closedloop.description import Mistake, Name, Positive, suggestion
from closedloop.errors import InputError
from closedloop.stimulus.context import Context
from closedloop.stimulus.cue import TimedCue
from closedloop.stimulus.timeline import Timeline

PIVR_TIME = "Time [s]"


class Waveform(TimedCue):
    """A table of times and levels, each held until the next row. The last is held until the cue ends."""

    kind: Literal["waveform"] = "waveform"
    file: Path
    column: str = "w_m2"
    """The column of levels."""
    time_column: str | None = None
    """In seconds. By default "t_s", or PiVR's "Time [s]" where full_scale_w_m2 is given."""
    full_scale_w_m2: Positive | None = None
    """For a column in percent, as PiVR's are: the level at 100."""

    @model_validator(mode="after")
    def _has_a_unit(self) -> Self:
        if self.full_scale_w_m2 is None and not self.column.lower().endswith("w_m2"):
            raise Mistake("its unit is unknown. Give full_scale_w_m2 for percent, or end its name in w_m2", "column")
        return self

    def pattern(self, length_s: float, context: Context) -> Timeline:
        usual = [PIVR_TIME, "t_s"] if self.full_scale_w_m2 else ["t_s", PIVR_TIME]
        text = context.files.text(self.file).casefold()
        time_column = self.time_column or next((name for name in usual if name.casefold() in text), usual[0])
        table = context.files.table(self.file, [time_column, self.column])
        times_s, levels = table.times_s(time_column), table.numbers(self.column)
        if not len(levels):
            raise InputError(f"{self.file} has no rows")
        wrong = (times_s < 0) | (levels < 0) | (levels > (100 if self.full_scale_w_m2 else np.inf))
        if wrong.any():
            raise InputError(f"{table.place(int(wrong.argmax()))}: a value is negative, or above 100 percent")
        return Timeline(times_s, levels * (self.full_scale_w_m2 or 100) / 100)


class Replay(TimedCue):
    """The light that an earlier session sent, whatever this animal does: the yoked control."""

    kind: Literal["replay"] = "replay"
    session: Path | None = None
    """Its folder."""
    condition: Name | None = None
    """In place of a session: each run is given the oldest dish of this condition that has no partner yet."""
    arena: Name | None = None
    """Which of its arenas, if it has several."""
    source_channel: Name | None = None
    """Which of its lights, if it has several. By default, the one named as this cue's channel."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.session is None) == (self.condition is None):
            raise Mistake("give either session or condition", "session")
        return self

    def yoked_to(self) -> str | None:
        return self.condition

    def pattern(self, length_s: float, context: Context) -> Timeline:
        """Dark, while it has not been given its partner."""
        session, name = (self.session, self.arena) if self.session else context.partner or (None, None)
        if session is None:
            return Timeline.steady(0.0)
        try:
            info = json.loads(context.files.text(session / "session.json"))
            arenas = {arena["name"]: arena for arena in info["arenas"]}
        except (json.JSONDecodeError, KeyError, TypeError) as error:
            raise InputError(f"{session} is not a readable session ({error})") from error
        arena = arenas[_choose(session, "arena", name, list(arenas))]
        if arena["status"] not in ("complete", "left"):
            raise InputError(f"{session} is {arena['status']}, so its light is not that of a whole run")
        channels = list(arena["channels"])
        channel = self.source_channel or (channels[1:] and self.channel) or None
        channel = _choose(session, "source_channel", channel, channels)
        table = context.files.table(session / "light.csv", ["arena", "channel", "sent_s", "w_m2"])
        rows = (table.text("arena") == arena["name"]) & (table.text("channel") == channel)
        return Timeline(np.maximum(table.numbers("sent_s")[rows] - arena["start_s"], 0), table.numbers("w_m2")[rows])


def _choose(session: Path, key: str, chosen: str | None, present: list[str]) -> str:
    if chosen is None and len(present) == 1:
        return present[0]
    if chosen is None or chosen not in present:
        raise InputError(f"{key} must name one of those in {session}. {suggestion(chosen, present)}")
    return chosen
