"""The rows that pass between the parts of the engine, and into the session's tables."""

from collections.abc import Callable
from enum import IntEnum
from operator import itemgetter
from typing import Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]

NODES = 11
"""Points on a midline, evenly spaced from head to tail."""
NOBODY = -1
"""In an `arena` or `animal` field: the row is about none in particular."""
NOTE_LETTERS = 200
INSTANT_S = 1e-9
"""Times this close are one instant. It keeps rounding from putting a sample before its own edge."""


class Quality(IntEnum):
    OK = 0
    NO_HEAD = 1
    CONTACT = 2
    LOST = 3


class State(IntEnum):
    UNKNOWN = 0
    RUN = 1
    STOP = 2
    BACK_UP = 3
    CAST_LEFT = 4
    CAST_RIGHT = 5


class Pose(NamedTuple):
    """One animal in one frame, in its arena's coordinates: a row of `tracks.csv`."""

    frame: int
    t_s: float
    arena: int
    animal: int
    centroid_x_mm: float
    centroid_y_mm: float
    head_x_mm: float
    head_y_mm: float
    mid_x_mm: float
    mid_y_mm: float
    tail_x_mm: float
    tail_y_mm: float
    heading_deg: float
    bend_deg: float
    speed_mm_s: float
    state: int
    quality: int


TurnDefinition = Literal["closedloop", "magat", "schulze", "braun"]
BodyPoint = Literal["head", "centroid", "midpoint", "tail"]


def point_getter(at: BodyPoint) -> Callable[[Pose], tuple[float, float]]:
    x_index = Pose._fields.index(f"{at.removesuffix('point')}_x_mm")
    return cast(Callable[[Pose], tuple[float, float]], itemgetter(x_index, x_index + 1))


class Event(NamedTuple):
    """A row of `events.csv`."""

    t_s: float
    detected_s: float
    arena: int
    animal: int
    event: str
    value: float = float("nan")
    detail: str = ""


def _dtype(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


TRACK = _dtype(**Pose.__annotations__)
FRAME = _dtype(frame=int, t_s=float, latency_ms=float, skipped=int)
LIGHT = _dtype(t_s=float, arena=int, channel=int, w_m2=float, drive=float, sent_s=float, confirmed=bool)
PHOTODIODE = _dtype(t_s=float, arena=int, channel=int, w_m2=float, expected_w_m2=float)
EVENT = _dtype(t_s=float, detected_s=float, arena=int, animal=int, event="U32", value=float, detail=f"U{NOTE_LETTERS}")

SIGHTING = _dtype(
    arena=int,
    animal=int,
    **{name: float for name in Pose._fields if name.endswith("_mm")},
    length_mm=float,
    midline_mm=(float, (NODES, 2)),
    quality=int,
    swapped=bool,
)
"""What the tracker sees of one animal. `swapped` marks a change of mind about which end is the head."""

BODY_IN_IMAGE = _dtype(
    arena=int, animal=int, quality=int, head_known=bool, midline_px=(complex, NODES), widths_px=(float, NODES)
)
"""An animal, for drawing. A point is column + 1j * row."""

TABLES = {"tracks": TRACK, "light": LIGHT, "photodiode": PHOTODIODE, "events": EVENT, "frames": FRAME}
"""A session's tables. A frame's own row is written last, so all else about it is already there."""
