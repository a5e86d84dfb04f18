"""Measure a rig. Each function takes the path of its file, writes the result there, and returns it."""

from closedloop.experiment.calibrate.geometry import lens, scale_from_dish, scale_from_points
from closedloop.experiment.calibrate.heat import agar, hot_side, step_through_set_points, warm_one_end
from closedloop.experiment.calibrate.irradiance import light, light_from_table, step_through_drives
from closedloop.experiment.calibrate.profile import profile_from_images, profile_from_table, take_profile_images

__all__ = [
    "agar", "hot_side", "lens", "light", "light_from_table", "profile_from_images", "profile_from_table",
    "scale_from_dish", "scale_from_points", "step_through_drives", "step_through_set_points", "take_profile_images",
    "warm_one_end",
]  # fmt: skip
