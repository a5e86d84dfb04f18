"""The half of an arena that a preference index counts."""

import numpy as np

from closedloop.records import Floats, Rows


def is_preferred(x_mm: Floats, y_mm: Floats, preferred_deg: float) -> Rows:
    along_mm: Floats = x_mm * np.cos(np.radians(preferred_deg)) + y_mm * np.sin(np.radians(preferred_deg))
    return along_mm > 0
