"""What must agree for dishes to be pooled, live or offline."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from closedloop.session.info import Info


class Cohort(NamedTuple):
    protocol: str
    condition: str
    group: str | None
    genotype: str | None
    stage: str | None
    retinal: bool | None
    simulated: bool
    definition: str
    """Of a turn."""
    design: str

    def title(self, among: Collection["Cohort"]) -> str:
        """Its condition, and whatever else tells it from the others."""
        words = self._asdict() | {
            "retinal": {True: "retinal", False: "no retinal", None: ""}[self.retinal],
            "simulated": "simulated" if self.simulated else "real",
            "design": f"design {self.design[:6]}",
        }
        shown = ["condition"]
        for name in ("protocol", "group", *self._fields[3:]):
            rivals = [
                other
                for other in among
                if name in ("protocol", "group") or all(getattr(other, key) == getattr(self, key) for key in shown)
            ]
            shown += [name] * any(getattr(other, name) != getattr(self, name) for other in rivals)
        if self.condition == "all":
            shown = ["protocol", *shown[1:]]
        return ", ".join(str(words[name]) for name in dict.fromkeys(shown) if words[name])

    @property
    def series(self) -> "Cohort":
        """What its other conditions share with it."""
        return self._replace(condition="", design="")


def cohort_of(info: Info, arena: Info) -> Cohort:
    protocol = info["protocol"]
    names = protocol["name"], arena["condition"], arena["group"]
    animal = (arena["animal"][key] for key in ("genotype", "stage", "retinal"))
    return Cohort._make([*names, *animal, info["simulated"], protocol["turns"], arena["design"]])


def sequence_of(info: Info, arena: Info, channel: str) -> str:
    """A key that lights share if they played one sequence."""
    played = arena["channels"][channel]
    drawn = [arena["seeds"][name] for name in played["cues"] if name in arena["seeds"]]
    is_own = not drawn and played["averaged_as"] != "level"
    return str([info["started"], info["seed"], arena["name"]] if is_own else drawn)


class Kind(NamedTuple):
    """What a running average is of."""

    cohort: Cohort
    channel: str
    signal: Literal["level", "derivative"]


def kinds_in(info: Info) -> dict[tuple[str, str], Kind]:
    """By arena and channel, for each light that has a cue."""
    return {
        (arena["name"], channel): Kind(cohort_of(info, arena), channel, played["averaged_as"])
        for arena in info["arenas"]
        for channel, played in arena["channels"].items()
        if played["cues"]
    }
