"""What lay in a dish: its field, and where that led."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from closedloop.analysis.dishes import Dish
from closedloop.files.inputs import Inputs
from closedloop.files.mistakes import checked
from closedloop.files.text import read_bytes
from closedloop.records import Pose
from closedloop.rig import Rig
from closedloop.session.session import Session
from closedloop.stimulus.context import Context, Surface
from closedloop.stimulus.fields import AnyField, Field
from closedloop.stimulus.surroundings import agar_c

CENTRED = ("gaussian", "exponential", "volcano", "well", "mesa", "hat")
FAR_MM = 1e6


class Landscape(NamedTuple):
    surface: Surface | None
    unit: str
    source: complex
    """Where it attracts to. A slope leads to a point far away."""

    @property
    def is_slope(self) -> bool:
        return abs(self.source) > FAR_MM / 2


def rig_and_inputs(session: Session) -> tuple[Rig, Inputs]:
    """With the session's own copies in place of the files that were named."""
    copies = {
        Path(original): session.path / "inputs" / Path(copy).name for original, copy in session.info["inputs"].items()
    }
    return checked(Rig, session.info["rig"]), Inputs({original: read_bytes(copy) for original, copy in copies.items()})


def landscape(dish: Dish) -> Landscape | None:
    """Of its first field; or else of a masked light, an odor or the plate."""
    cues, info = dish.cues.values(), dish.session.info
    ahead = np.exp(1j * np.radians((info["protocol"]["integration"] or {}).get("preferred_deg", 0)))
    for cue in cues:
        if cue["kind"] == "field":
            return _of_field(dish, _FIELDS.validate_python(cue), ahead)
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


def _of_field(dish: Dish, field: Field, ahead: complex) -> Landscape:
    rig, inputs = rig_and_inputs(dish.session)
    about = field.movie(Context(0, geometry=rig.geometry(dish.arena["name"]), given_files=inputs))[0][0]
    origin, turn, rise = complex(*field.center_mm), 1 + 0j, field.peak_w_m2 - field.baseline_w_m2
    if field.needs_start_pose():
        tracks = Session(dish.session.path).tracks
        start = tracks[(tracks["arena"] == dish.arena["name"]) & (tracks["quality"] == "ok")].iloc[0]
        origin, turn = field.placement(Pose(*start[list(Pose._fields)]))
    if hasattr(field, "direction_deg"):
        ahead = np.exp(1j * np.radians(field.direction_deg)) / turn

    def surface(x: float, y: float) -> float:
        local = (complex(x, y) - origin) * turn
        return field.baseline_w_m2 + rise * about(local.real, local.imag)

    return Landscape(surface, "W/m²", origin if field.shape in CENTRED else FAR_MM * ahead)


_FIELDS: TypeAdapter[Field] = TypeAdapter(AnyField)
