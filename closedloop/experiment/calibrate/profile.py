"""How a light falls across the arena. It is 1 where it is brightest, so that is where the power meter goes."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from closedloop.description import Point
from closedloop.errors import InputError
from closedloop.experiment.workbench import light_named, load_draft, workbench
from closedloop.files.tables import read_table
from closedloop.records import Floats
from closedloop.rig import Rig
from closedloop.rig.calibration import levels_of
from closedloop.rig.editing import record
from closedloop_devices.cameras import Image

MM_PER_CELL = 0.25


def profile_from_table(path: Path, name: str | None, table: Path) -> Point:
    """From `x_mm`, `y_mm` and `reading`, in any one unit. Gives the brightest point."""
    from scipy.interpolate import griddata
    from scipy.spatial import QhullError

    rows = read_table(table, ["x_mm", "y_mm", "reading"])
    places, readings = np.column_stack([rows.numbers("x_mm"), rows.numbers("y_mm")]), rows.numbers("reading")

    def sample(rig: Rig, arena: str, x_mm: Floats, y_mm: Floats) -> Floats:
        try:
            between = griddata(places, readings, (x_mm, y_mm))
        except (QhullError, ValueError) as error:
            raise InputError(f"{table} needs readings at three points or more that are not in one line.") from error
        filled: Floats = np.where(np.isnan(between), griddata(places, readings, (x_mm, y_mm), "nearest"), between)
        return filled

    return _save(path, name, sample)


def take_profile_images(path: Path, name: str | None, guide: Callable[[str], object]) -> tuple[Image, Image, Image]:
    """`guide` shows an instruction, and returns once it has been followed. Gives the lit, flat and dark images."""
    rig = load_draft(path)
    name = light_named(rig, name)
    with workbench(rig) as bench:
        guide("Take the infrared filter off the camera, turn off the infrared light, and lay white paper in the arena.")
        dark = bench.picture(8)
        with bench.lamp(name, judged=False) as lamp:
            levels = levels_of(rig.light[name], lamp.light.steps)
            lamp.set(levels.code_for(max(levels.w_m2) / 2))
            time.sleep(0.2)
            lit = bench.picture(8)
        guide("Now hold a diffuser against the lens, and light it evenly. This shows the lens's own vignetting.")
        flat = bench.picture(8)
        guide("Put the infrared filter back.")
    return lit, flat, dark


def profile_from_images(path: Path, name: str | None, lit: Image, flat: Image, dark: Image | None = None) -> Point:
    """The lit image over the flat one, each less the dark one. Gives the brightest point."""
    dark = np.zeros_like(lit) if dark is None else dark
    if not lit.shape == flat.shape == dark.shape:
        raise InputError("The lit, flat and dark images must be of one size.")
    for label, image in (("lit", lit), ("flat", flat)):
        if (image == image.max()).mean() > 0.01 and image.max() in (255, 1023, 4095, 65520, 65535):
            raise InputError(f"The {label} image is saturated. Shorten the exposure, and take all three again.")
        if np.percentile(image - dark, 99) < 10:
            raise InputError(f"The {label} image is hardly brighter than the dark. Is the infrared filter off?")

    def sample(rig: Rig, arena: str, x_mm: Floats, y_mm: Floats) -> Floats:
        lit_less, flat_less = (cv2.GaussianBlur(image - dark, (0, 0), 0.5 / rig.mm_per_px) for image in (lit, flat))
        columns, rows = (part.astype(np.float32) for part in rig.to_px(arena, x_mm, y_mm, lit.shape))
        ratio = lit_less / np.maximum(flat_less, 0.05 * flat_less.max())
        return np.asarray(cv2.remap(ratio, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), float)

    return _save(path, name, sample)


def _save(path: Path, name: str | None, sample: Callable[[Rig, str, Floats, Floats], Floats]) -> Point:
    rig = load_draft(path)
    name = light_named(rig, name)
    if rig.camera.mm_per_px is None:
        raise InputError("The profile needs the scale. Measure that first, with `closedloop calibrate scale`.")
    arena = next((arena for arena in rig.arena_names if name in rig.wiring(arena).values()), rig.arena_names[0])
    geometry = rig.geometry(arena)
    across, down = (
        np.arange(-(half := int(side / 2 / MM_PER_CELL) + 12), half + 1) * MM_PER_CELL for side in geometry.size_mm
    )
    x_mm, y_mm = np.meshgrid(across, -down)
    values = sample(rig, arena, x_mm, y_mm)
    reach = (np.hypot if geometry.round else np.maximum)(
        abs(x_mm) / geometry.size_mm[0], abs(y_mm) / geometry.size_mm[1]
    )
    peak = np.unravel_index(np.where(reach <= 0.5, values, -np.inf).argmax(), values.shape)
    if not values[peak] > 0:
        raise InputError("The light is nowhere above 0 in the arena.")
    file = path.with_name(f"{path.stem}-{name}-profile.npy")
    np.save(file, np.clip(values / values[peak], 0, 1).astype(np.float32))
    record(
        path, f"profile-{name}", {("profile", name): {"shape": "map", "file": file.name, "mm_per_cell": MM_PER_CELL}}
    )
    return float(x_mm[peak]), float(y_mm[peak])
