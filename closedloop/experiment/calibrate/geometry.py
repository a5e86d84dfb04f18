"""The scale and the lens."""

import math
from pathlib import Path

import cv2
import numpy as np

from closedloop.description import Point
from closedloop.errors import InputError
from closedloop.experiment.workbench import load_draft, workbench
from closedloop.lens import Lens
from closedloop.rig import Rig
from closedloop.rig.editing import record
from closedloop_devices.cameras import Image

WORST_FIT_PX = 1.5


def read_picture(path: Path) -> Image:
    image = (
        cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH)
        if path.is_file() and path.stat().st_size
        else None
    )
    if image is None:
        raise InputError(f"{path} cannot be read as a picture.")
    return image.astype(float)


def _picture(rig: Rig, image: Path | None) -> Image:
    if image:
        return read_picture(image)
    with workbench(rig) as bench:
        return bench.picture()


def scale_from_points(path: Path, first_px: Point, second_px: Point, apart_mm: float) -> float:
    """From the column and row of two marks on the agar."""
    rig, points = load_draft(path), np.array([complex(*first_px), complex(*second_px)])
    if rig.camera.distortion:
        points = Lens.of(_picture(rig, None).shape, rig.camera.distortion).straighten(points)
    if not (abs(points[1] - points[0]) >= 20 and 0 < apart_mm < math.inf):
        raise InputError("The two points must be at least 20 pixels apart, and their distance above 0 mm.")
    mm_per_px = float(f"{apart_mm / abs(points[1] - points[0]):.5g}")
    record(path, "scale", {("camera", "mm_per_px"): mm_per_px})
    return mm_per_px


def scale_from_dish(path: Path, inner_diameter_mm: float, image: Path | None = None) -> float:
    """From the inside of the dish's rim, which also becomes the arena."""
    from closedloop.tracking.dish import find_dish  # compiled code comes with it

    rig = load_draft(path)
    picture = _picture(rig, image)
    found = find_dish(picture.astype(np.float32), max(picture.shape) / 25)
    if not found or len(rig.arena) > 1:
        raise InputError("No single dish fills the image. Light its rim, or measure the scale from two points.")
    center, radius_px = found
    rim = Lens.of(picture.shape, rig.camera.distortion).straighten(center + radius_px * 1j ** (np.arange(16) / 4))
    mm_per_px = float(f"{inner_diameter_mm / 2 / abs(rim - rim.mean()).mean():.5g}")
    arena, center_px = ("arena", rig.arena_names[0]), [round(center.real, 1), round(center.imag, 1)]
    changes: dict[tuple[str, ...], object] = {
        (*arena, "center_px"): center_px,
        (*arena, "diameter_mm"): inner_diameter_mm,
    }
    record(path, "scale", {("camera", "mm_per_px"): mm_per_px, **changes})
    return mm_per_px


def lens(
    path: Path, corners: tuple[int, int], square_mm: float, image: Path | None = None
) -> tuple[float, float, float]:
    """From a chessboard flat on the agar, with so many inner corners. Gives the distortion, the scale and the error."""
    from scipy.optimize import minimize_scalar

    picture = _picture(load_draft(path), image)
    grey = cv2.normalize(picture, np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    is_found, found = cv2.findChessboardCornersSB(grey, corners) if min(corners) > 2 else (False, grey)
    if not is_found:
        raise InputError(f"No chessboard with {corners[0]} by {corners[1]} inner corners is wholly in view.")
    seen = found.reshape(-1, 2).astype(float) @ [1, 1j]
    columns, rows = np.meshgrid(*map(np.arange, corners))

    def fit(distortion: float) -> tuple[float, float]:
        """The error of the nearest square grid, either way round, and its pitch."""
        straight, fits = Lens.of(picture.shape, distortion).straighten(seen), []
        for grid in (columns + 1j * rows, columns - 1j * rows):
            pitch, offset = np.polyfit(grid.ravel(), straight, 1)
            fits.append((float(np.std(straight - pitch * grid.ravel() - offset)), float(abs(pitch))))
        return min(fits)

    distortion = round(float(minimize_scalar(lambda k: np.divide(*fit(k)), bounds=(-0.29, 0.99)).x), 4)
    error_px, pitch_px = fit(distortion)
    if error_px > WORST_FIT_PX:
        raise InputError(
            f"The corners are {error_px:.1f} px off a square grid. Lay it flat, and aim the camera straight at it."
        )
    mm_per_px = float(f"{square_mm / pitch_px:.5g}")
    record(path, "lens", {("camera", "distortion"): distortion, ("camera", "mm_per_px"): mm_per_px})
    return distortion, mm_per_px, error_px
