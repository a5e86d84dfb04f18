"""What lay in a dish: its field, and where that led."""

from typing import NamedTuple

import numpy as np

from closedloop.analysis.dishes import Dish
from closedloop.files.inputs import Inputs
from closedloop.files.mistakes import checked
from closedloop.records import Pose
from closedloop.rig import Rig
from closedloop.session.session import Session
from closedloop.stimulus.context import Context, Surface
from closedloop.stimulus.fields import FIELDS, Field
from closedloop.stimulus.surroundings import agar_c

CENTRED = ("gaussian", "exponential", "volcano", "well", "mesa", "hat", "plume", "puffs")
FAR_MM = 1e6


class Landscape(NamedTuple):
    surface: Surface | None
    """None if it is not known, or moves."""
    unit: str
    source: complex
    """Where it attracts to. A slope leads to a point far away."""

    @property
    def is_slope(self) -> bool:
        return abs(self.source) > FAR_MM / 2


def rig_and_inputs(session: Session) -> tuple[Rig, Inputs]:
    return checked(Rig, session.info["rig"]), session.inputs()


def landscape(dish: Dish) -> Landscape | None:
    """Of its first field; or else of a masked light, an odor or the plate."""
    cues, info = dish.cues.values(), dish.session.info
    ahead = np.exp(1j * np.radians((info["protocol"]["integration"] or {}).get("preferred_deg", 0)))
    for cue in cues:
        if cue["kind"] == "field":
            return _of_field(dish, FIELDS.validate_python(cue), ahead)
    for channel, (_, w_m2) in dish.light.items():
        rig, inputs = rig_and_inputs(dish.session) if info["rig"]["profile"] else (None, None)
        if rig and inputs and (profile := rig.profile_of(dish.arena["name"], channel, inputs)):
            geometry, most = rig.geometry(dish.arena["name"]), w_m2.max()
            row, column = np.unravel_index(np.nanargmax(geometry.sample(profile, 91)), (91, 91))
            peak = complex((column / 90 - 0.5) * geometry.size_mm[0], (row / 90 - 0.5) * geometry.size_mm[1])
            return Landscape(lambda x, y: most * profile(x, y), "W/m²", peak)  # noqa: B023
    for cue in cues:
        if cue["kind"] == "manual" and cue["source_mm"]:
            return Landscape(None, "", complex(*cue["source_mm"]))
        if cue["kind"] == "temperature" and cue["left_c"] != cue["right_c"]:
            is_right = abs(cue["right_c"] - cue["neutral_c"]) < abs(cue["left_c"] - cue["neutral_c"])
            return Landscape(
                lambda x, y: float(agar_c(info["plate_c"], np.array(x))), "°C", FAR_MM * (2 * is_right - 1)
            )
    return None


def placement(dish: Dish, field: Field) -> tuple[complex, complex, Pose | None]:
    """Its centre, the turn from the arena's axes to its own, and the pose that placed it."""
    if not field.needs_start_pose():
        return complex(*field.center_mm), 1 + 0j, None
    tracks = Session(dish.session.path).tracks
    first = tracks[(tracks["arena"] == dish.arena["name"]) & (tracks["quality"] == "ok")].iloc[0]
    return *field.placement(start := Pose(*first[list(Pose._fields)])), start


def _of_field(dish: Dish, field: Field, ahead: complex) -> Landscape:
    (rig, inputs), (origin, turn, start) = rig_and_inputs(dish.session), placement(dish, field)
    if hasattr(field, "direction_deg"):
        ahead = np.exp(1j * np.radians(field.direction_deg)) / turn
    context = Context(0, geometry=rig.geometry(dish.arena["name"]), given_files=inputs)
    surface = None if field.movie(context).rate_hz else field.w_m2(context, start)
    return Landscape(surface, "W/m²", origin if field.shape in CENTRED else FAR_MM * ahead)
