"""Where the light lies over each arena of a run or a session, to be drawn over the camera's image."""

from typing import NamedTuple

import numpy as np

from closedloop.files.inputs import Inputs
from closedloop.files.mistakes import checked
from closedloop.records import Floats, Pose
from closedloop.rig import Rig
from closedloop.session.info import Info, cues_in
from closedloop.stimulus import Context, Timeline
from closedloop.stimulus.fields import FIELDS, Field

POINTS = 91
MOVING_HZ = 4


class _Played(NamedTuple):
    field: Field
    context: Context
    window: Timeline
    moves: bool


class Scenery:
    def __init__(self, info: Info, inputs: Inputs) -> None:
        self.rig, self._info, self._inputs = checked(Rig, info["rig"]), info, inputs
        self._fields = [self._fields_in(index) for index in range(len(info["arenas"]))]
        self._last: dict[int, tuple[object, Floats | None]] = {}

    def over(self, arena: int, start: Pose | None, t_s: float) -> Floats | None:
        """Its fields and masked lights, each from 0 to 1. It is the same array for as long as nothing has changed."""
        on = [
            (index, int(t_s * MOVING_HZ) / MOVING_HZ if moves else 0.0)
            for index, (field, _, window, moves) in enumerate(self._fields[arena])
            if window(max(t_s, 0.0))[0] and (start or not field.needs_start_pose())
        ]
        if arena not in self._last or self._last[arena][0] != on:
            self._last[arena] = on, self._sample(arena, on, start)
        return self._last[arena][1]

    def _fields_in(self, index: int) -> list[_Played]:
        arena, found = self._info["arenas"][index], []
        for name, cue in cues_in(self._info, arena).items():
            if cue["kind"] == "field":
                field, geometry = FIELDS.validate_python(cue), self.rig.geometry(arena["name"])
                seed, duration_s = arena["seeds"].get(name, 0), self._info["protocol"]["duration_s"]
                context = Context(duration_s, seed, name, geometry, given_files=self._inputs)
                found.append(_Played(field, context, field.while_on(1.0, context), bool(field.movie(context).rate_hz)))
        return found

    def _sample(self, index: int, on: list[tuple[int, float]], start: Pose | None) -> Floats | None:
        arena, fields = self._info["arenas"][index], self._fields[index]
        cues, geometry = cues_in(self._info, arena), self.rig.geometry(arena["name"])
        layers = [
            geometry.sample(fields[at].field.w_m2(fields[at].context, start, t_s), POINTS)
            / (fields[at].field.peak_w_m2 or 1)
            for at, t_s in on
        ]
        for channel, played in arena["channels"].items():
            profile = self.rig.profile_of(arena["name"], channel, self._inputs)
            if profile and any(cues[name]["kind"] != "field" for name in played["cues"]):
                layers.append(geometry.sample(profile, POINTS))
        return np.minimum(np.sum(layers, axis=0), 1) if layers else None
