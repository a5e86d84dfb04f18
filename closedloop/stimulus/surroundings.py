"""Cues that are set up before the run, and that the loop does not play."""

from typing import Literal

from pydantic import Field

from closedloop.description import Point, Positive
from closedloop.records import Floats
from closedloop.stimulus.cue import Cue

PLATE_MM = 95.0
"""Between the sensors at the plate's two ends, as inferred from Braun (2015)."""


def agar_c(ends_c: tuple[float, float], x_mm: Floats) -> Floats:
    """The temperature at each x, taken to run straight from one end to the other."""
    return (ends_c[0] + ends_c[1]) / 2 + (ends_c[1] - ends_c[0]) / PLATE_MM * x_mm


class Temperature(Cue):
    """A gradient between the two ends of the plate."""

    kind: Literal["temperature"] = "temperature"
    left_c: float = Field(ge=0, le=60)
    """At the −x end."""
    right_c: float = Field(ge=0, le=60)
    neutral_c: float = Field(22.0, ge=0, le=60)
    """Both ends, in every condition that lacks a temperature cue."""


class Manual(Cue):
    """Something that the operator sets up and confirms before the run, such as a real odor."""

    kind: Literal["manual"] = "manual"
    instruction: str = ""
    """What the operator is asked to confirm."""
    source_mm: Point | None = None
    """Where an attractive odor is put. The simulated larva smells it there, and `check` holds it to preferred_deg."""
    sigma_mm: Positive = 30.0
    """How far it spreads, for the simulated larva."""
