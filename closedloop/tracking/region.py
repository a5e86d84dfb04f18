"""Where an arena lies in the image."""

import math
from typing import NamedTuple


class Region(NamedTuple):
    """A circle or an upright rectangle, in pixels. Its centre is the origin of the arena's coordinates."""

    x_px: float
    y_px: float
    width_px: float = math.inf
    height_px: float = math.inf
    round: bool = False
