"""From a camera frame to each larva's head, tail, centroid and midline."""

from closedloop.tracking.region import Region
from closedloop.tracking.tracker import Tracker

__all__ = ["Region", "Tracker"]
