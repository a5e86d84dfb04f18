"""The description of an experiment."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from closedloop.description import Description, Mistake, Name, as_name, suggestion
from closedloop.errors import InputError
from closedloop.files import toml
from closedloop.files.mistakes import checked
from closedloop.files.source import source_of
from closedloop.protocol.series import Group, Integration, Schedule, Trials
from closedloop.records import TurnDefinition
from closedloop.stimulus import AnyCue, Cue, PlayedCue, Script, Temperature, TimedCue
from closedloop.stimulus.fields import AnyProfile
from closedloop.stimulus.script import name_of

LONGEST_S = 48 * 3600
MOST_ANIMALS, MOST_DISHES = 50, 100_000
ONLY_CONDITION = "all"


class Protocol(Description):
    """An experiment. A condition is a set of cues, and light cues on one channel add up."""

    name: Name
    description: str = ""
    duration_s: float = Field(gt=0, le=LONGEST_S)
    animals: int | None = Field(None, ge=1, le=MOST_ANIMALS)
    """In each dish. Without it, as many as the rig says."""
    turns: TurnDefinition = "closedloop"
    """Whose definition of runs, casts and turns to use, for the events and for triggers."""
    cue: dict[Name, AnyCue] = Field({}, max_length=100)
    conditions: dict[Name, tuple[Name, ...]] = Field({}, max_length=100)
    """Each condition's cues. Without this there is one condition, "all", holding every cue."""
    profile: dict[Name, AnyProfile] = {}
    """The channels that need a mask, each with the one to simulate. A real rig gives its own, as measured."""
    groups: dict[Name, Group] = Field({}, max_length=100)
    schedule: Schedule = Schedule()
    integration: Integration | None = None
    trials: Trials | None = None

    @property
    def condition_names(self) -> list[str]:
        return list(self.conditions) or [ONLY_CONDITION]

    def cues_in(self, condition: str) -> dict[str, Cue]:
        return {name: self.cue[name] for name in (self.conditions[condition] if self.conditions else self.cue)}

    def played_in(self, condition: str) -> dict[str, PlayedCue]:
        return {name: cue for name, cue in self.cues_in(condition).items() if isinstance(cue, PlayedCue)}

    def yoked_to(self, condition: str) -> str | None:
        """The condition whose dishes are its partners."""
        return next(filter(None, (cue.yoked_to() for cue in self.played_in(condition).values())), None)

    def plate_c(self, condition: str) -> tuple[float, float] | None:
        """The left and right ends of the plate. None if no condition has a temperature cue."""
        here = [(cue.left_c, cue.right_c) for cue in self.cues_in(condition).values() if isinstance(cue, Temperature)]
        neutral = [(cue.neutral_c, cue.neutral_c) for cue in self.cue.values() if isinstance(cue, Temperature)]
        return next(iter(here + neutral), None)

    def vary(self, changes: Mapping[str, Any]) -> "Protocol":
        """A checked copy with new values at dotted keys, such as {"cue.odor.sigma_mm": 10}."""
        data = self.model_dump()
        for key, value in changes.items():
            *tables, last = key.split(".")
            table = data
            for name in tables:
                if not isinstance(table.get(name), dict):
                    raise InputError(f'{key}: there is no table "{name}". {suggestion(name, table)}')
                table = table[name]
            table[last] = value
        return checked(Protocol, data)

    def sweep(self, key: str, values: Iterable[Any]) -> list["Protocol"]:
        """A copy for each value, named after it, so that their runs are never pooled."""
        label = key.rsplit(".", 1)[-1]
        return [self.vary({key: value, "name": as_name(f"{self.name}-{label}-{value}")}) for value in values]

    def save(self, path: str | Path) -> Path:
        """Write it as TOML. A cue that is a Python function goes into a .py file beside it."""
        path, changes = Path(path).expanduser().resolve(), dict[str, Any]()
        for name, cue in self.cue.items():
            if isinstance(cue, Script) and cue.file is None:
                source, file = source_of(cue.function), path.with_name(f"{path.stem}-{name}.py")
                if source.missing:
                    raise InputError(f"cue.{name} cannot be saved: there is no source for {', '.join(source.missing)}.")
                file.write_text(source.text, encoding="utf-8")
                changes |= {f"cue.{name}.file": file, f"cue.{name}.function": name_of(cue.function)}
        portable = toml.with_paths(self.vary(changes), lambda named: _from_folder(path.parent, named.resolve()))
        toml.save(portable.model_dump(mode="json", exclude_defaults=True), path)
        return path

    @model_validator(mode="after")
    def _conditions_agree_with_cues(self) -> Self:
        for condition, names in self.conditions.items():
            for name in names:
                _expect("cue", name, self.cue, "conditions", condition)
                if names.count(name) > 1:
                    raise Mistake(f'"{name}" is listed twice', "conditions", condition)
        for name in self.cue:
            if not any(name in self.cues_in(condition) for condition in self.condition_names):
                raise Mistake(f'no condition uses the cue "{name}". Add it to one, or remove it', "cue", name)
        for condition in self.condition_names:
            if sum(isinstance(cue, Temperature) for cue in self.cues_in(condition).values()) > 1:
                raise Mistake("it has two temperature cues, and there is one plate", "conditions", condition)
        return self

    @model_validator(mode="after")
    def _cues_can_play(self) -> Self:
        played = {name: cue for name, cue in self.cue.items() if isinstance(cue, PlayedCue)}
        for name, cue in played.items():
            if cue.start_s >= self.duration_s:
                raise Mistake(f"the run is over by then, at {self.duration_s:g} s", "cue", name, "start_s")
            if target := cue.gated():
                _expect("cue to gate", target, [key for key in played if not played[key].gated()], "cue", name, "gates")
                if cue.channel not in (None, played[target].channel):
                    raise Mistake(f'a gate plays on the channel of "{target}". Remove this', "cue", name, "channel")
        heat = {name: cue.neutral_c for name, cue in self.cue.items() if isinstance(cue, Temperature)}
        if len(set(heat.values())) > 1:
            raise Mistake("every temperature cue must give the same one", "cue", list(heat)[-1], "neutral_c")
        return self

    @model_validator(mode="after")
    def _series_names_exist(self) -> Self:
        for name, group in self.groups.items():
            if group.control:
                _expect("other group", group.control, set(self.groups) - {name}, "groups", name, "control")
        for condition in self.schedule.repeats_of:
            _expect("condition", condition, self.condition_names, "schedule", "repeats_of", condition)
        if self.schedule.repeats is None and (self.schedule.repeats_of or self.schedule.order == "sequential"):
            raise Mistake("this is missing", "schedule", "repeats")
        dishes = sum(self.schedule.repeats_of.get(name, self.schedule.repeats or 0) for name in self.condition_names)
        if dishes * max(len(self.groups), 1) > MOST_DISHES:
            raise Mistake(f"the series is over the limit of {MOST_DISHES:,} dishes", "schedule", "repeats")
        if self.integration:
            for name in self.integration.cues:
                _expect("cue", name, self.cue, "integration", "cues")
            if self.integration.noise:
                _expect("cue", self.integration.noise, self.cue, "integration", "noise")
        return self

    @model_validator(mode="after")
    def _trials_and_partners_exist(self) -> Self:
        for condition in self.condition_names:
            for name, cue in self.played_in(condition).items():
                if source := cue.yoked_to():
                    free = [other for other in self.condition_names if not self.yoked_to(other)]
                    _expect("condition to be yoked to", source, free, "cue", name, "condition")
                    _expect("second partner, as in", source, [self.yoked_to(condition) or ""], "cue", name, "condition")
        for key in ("paired", "control") if self.trials else ():
            _expect("condition", condition := getattr(self.trials, key), self.condition_names, "trials", key)
            for which in ("cue", "test_cue"):
                if name := getattr(self.trials, which):
                    timed = [name for name, cue in self.cues_in(condition).items() if isinstance(cue, TimedCue)]
                    _expect(f"timed cue in {condition} named", name, timed, "trials", which)
        return self


def _expect(what: str, name: str, present: Iterable[str], *key: str) -> None:
    if name not in present:
        raise Mistake(f'there is no {what} "{name}". {suggestion(name, sorted(present))}', *key)


def _from_folder(folder: Path, named: Path) -> Path:
    return Path(os.path.relpath(named, folder)) if named.anchor == folder.anchor else named
