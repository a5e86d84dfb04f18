"""The description of an experiment."""

from typing import Self

from pydantic import Field, model_validator

from closedloop.description import Description, Mistake, Name, suggestion
from closedloop.stimulus import AnyCue, Cue
from closedloop.stimulus.mixer import gated_by

LONGEST_S = 48 * 3600
ONLY_CONDITION = "all"


class Protocol(Description):
    """An experiment. A condition is a set of cues, and light cues on one channel add up."""

    name: Name
    description: str = ""
    duration_s: float = Field(gt=0, le=LONGEST_S)
    cue: dict[Name, AnyCue] = {}
    conditions: dict[Name, tuple[Name, ...]] = {}
    """Each condition's cues. Without this there is one condition, "all", holding every cue."""

    @property
    def condition_names(self) -> list[str]:
        return list(self.conditions) or [ONLY_CONDITION]

    def cues_in(self, condition: str) -> dict[str, Cue]:
        return {name: self.cue[name] for name in (self.conditions[condition] if self.conditions else self.cue)}

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for condition, names in self.conditions.items():
            for name in names:
                if name not in self.cue:
                    raise Mistake(f'there is no cue "{name}". {suggestion(name, self.cue)}', "conditions", condition)
                if names.count(name) > 1:
                    raise Mistake(f'"{name}" is listed twice', "conditions", condition)
        for name, cue in self.cue.items():
            if not any(name in self.cues_in(condition) for condition in self.condition_names):
                raise Mistake(f'no condition uses the cue "{name}". Add it to one, or remove it', "cue", name)
            target = gated_by(cue)
            gateable = [other for other in self.cue if not gated_by(self.cue[other])]
            if target and target not in gateable:
                raise Mistake(
                    f'there is no cue "{target}" to gate. {suggestion(target, gateable)}',
                    "cue",
                    name,
                    "gates",
                )
        return self
