"""A session, laid out so that any moment of it can be drawn at once."""

from pathlib import Path
from typing import Any

import numpy as np

from closedloop.experiment.scenery import Scenery
from closedloop.loop.view import Glimpse
from closedloop.records import BODY_IN_IMAGE, NODES, Floats, Pose, Quality
from closedloop.session.annotations import read_annotations
from closedloop.session.footage import Footage
from closedloop.session.session import Session

MOST_TRAIL_ROWS = 20_000


class Recording:
    def __init__(self, path: Path) -> None:
        session = Session(path)
        self.scenery, self.arenas = Scenery(session.info, session.inputs()), session.info["arenas"]
        self.times_s, self._frames = (session.frames[name].to_numpy() for name in ("t_s", "frame"))
        self._footage, self._light, events = Footage(session), session.light, session.events
        self._turns, whole = events[events["event"] == "turn"], session.tracks[session.tracks["quality"] == "ok"]
        self._starts = {row.arena: Pose(*row) for row in whole.drop_duplicates("arena").itertuples(index=False)}
        self._tracks = session.tracks.drop(columns="state").to_records(index=False).view(np.ndarray)
        self._tracks_s = self._tracks["t_s"].copy()
        self.animals: list[int] = np.unique(self._tracks["animal"]).tolist()
        self._last: dict[int, Any] = {}
        notes = [f"At {row.t_s:.0f} s: {row.detail}" for row in events[events["event"] == "note"].itertuples()]
        notes += [note["text"] for note in read_annotations(path)["notes"]]
        self.remarks = "  ·  ".join(filter(None, [path.name, session.info["reason"], session.info["notes"], *notes]))
        self._blank = np.zeros(self._shape(session), np.uint8)

    def _shape(self, session: Session) -> tuple[int, ...]:
        """Of the camera's image, or else of one that holds all the tracks."""
        if all(size_px := session.info.get("image_px", [0])):
            return tuple(size_px[::-1])
        places = np.abs(np.nan_to_num([self._tracks["centroid_x_mm"], self._tracks["centroid_y_mm"]]))
        side = 2 * (max(places.max(initial=0), 42) + 4) / self.scenery.rig.mm_per_px
        picture = self._footage.picture(0)
        return (min(round(side), 8192),) * 2 if picture is None else picture.shape

    def between(self, first_s: float, last_s: float) -> Any:
        first, last = np.searchsorted(self._tracks_s, [first_s - 1e-7, last_s + 1e-7])
        rows = self._tracks[first:last]
        return rows[(rows["frame"] - rows["frame"][-1:]) % (len(rows) // MOST_TRAIL_ROWS + 1) == 0]

    def glimpse(self, index: int) -> tuple[Glimpse, bool]:
        """With whether the frame was filmed."""
        picture, rows = self._footage.picture(int(self._frames[index])), self.between(*self.times_s[[index, index]])
        image, rows = self._blank if picture is None else picture, rows[rows["quality"] != "lost"]
        bodies = np.zeros(len(rows), BODY_IN_IMAGE)
        for body, row in zip(bodies, rows, strict=True):
            points = np.array([complex(row[f"{part}_x_mm"], row[f"{part}_y_mm"]) for part in ("head", "mid", "tail")])
            body["animal"], body["quality"] = row["animal"], Quality[row["quality"].upper()]
            body["head_known"] = np.isfinite(points[0])
            points = np.where(np.isfinite(points), points, points[1] + np.array([0.2, 0, -0.2]))
            along = np.interp(np.linspace(0, 2, NODES), range(3), points)
            columns, lines = self.scenery.rig.to_px(row["arena"], along.real, along.imag, image.shape)
            body["midline_px"] = columns + 1j * lines
        return Glimpse(image, bodies), picture is not None

    def light_over(self, number: int, t_s: float) -> Floats | None:
        arena = self.arenas[number]
        return self.scenery.over(number, self._starts.get(arena["name"]), t_s - (arena["start_s"] or 0))

    def turns_s(self, animal: int) -> Floats:
        return np.asarray(np.sort(self._turns["t_s"].to_numpy()[self._turns["animal"].to_numpy() == animal]))

    def of_animal(self, animal: int) -> Any:
        if animal not in self._last:
            self._last = {animal: self._of_animal(animal)}
        return self._last[animal]

    def _of_animal(self, animal: int) -> tuple[Any, dict[str, tuple[Floats, Floats]]]:
        """Its track, and the times and levels of each light with a cue in its arena."""
        track, lights = self._tracks[self._tracks["animal"] == animal], {}
        arena = next((arena for arena in self.arenas if arena["name"] in track["arena"][:1]), self.arenas[0])
        for channel, rows in self._light[self._light["arena"] == arena["name"]].groupby("channel"):
            if arena["channels"][channel]["cues"]:
                lights[channel] = np.r_[rows["t_s"], self.times_s[-1] + 1], np.r_[rows["w_m2"], np.nan]
        return track, lights
