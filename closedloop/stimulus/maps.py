"""A shape read from a file, still or moving."""

import cmath
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from closedloop.description import Positive
from closedloop.errors import InputError
from closedloop.records import Floats
from closedloop.stimulus.context import Context, Surface
from closedloop.stimulus.shapes import Shape

_NUMBER = r"\s*(-?\d+(?:\.\d*)?)\s*"
PIVR_START = re.compile(rf"animal_pos\[{_NUMBER},{_NUMBER}(?:,{_NUMBER})?\]")
PIVR_RATE = re.compile(rf"Hz\[{_NUMBER}\]")


class Map(Shape):
    """A grid from a CSV, PNG or .npy file, with its first row at the top. It is 0 beyond its edges."""

    shape: Literal["map"] = "map"
    file: Path
    """A .npy file of shape (rows, columns, time) moves, and loops."""
    mm_per_cell: Positive | None = None
    """Without it a cell is a camera pixel, and the map lies over the image, as a PiVR arena does."""
    full_scale: Positive | None = None
    """The value that stands for the peak: by default 100 in a CSV file, white in a picture, 1 for .npy floats."""
    rate_hz: Positive | None = None
    """The frames a second of a moving map. A name that ends as PiVR's do, in Hz[15], gives it too."""

    def pivr_start(self) -> list[float]:
        """From a PiVR name: the animal's starting column and row, and perhaps its heading in the image."""
        found = PIVR_START.search(self.file.name)
        return [float(number) for number in found.groups() if number] if found else []

    def frames_hz(self) -> float:
        found = PIVR_RATE.search(self.file.name)
        return self.rate_hz or (float(found[1]) if found else 0.0)

    def about_center(self, context: Context) -> Surface:
        return self.frames(context)[0]

    def frames(self, context: Context) -> list[Surface]:
        grid, geometry, start = context.files.grid(self.file), context.geometry, self.pivr_start()
        if len(grid) > 1 and self.frames_hz() <= 0:
            raise InputError(f"{self.file} has {len(grid)} frames. Give rate_hz, or a map with one value a cell")
        origin = complex(grid.shape[2] - 1, grid.shape[1] - 1) / 2
        if start:
            origin = complex(*start[:2])
        elif self.mm_per_cell is None and geometry.center_px:
            origin = complex(*geometry.center_px)
        cells_per_mm = cmath.rect(1 / (self.mm_per_cell or geometry.mm_per_px), start[2] if len(start) == 3 else 0.0)
        x_step, y_step = cells_per_mm, -1j * cells_per_mm  # rows go down
        if geometry.mirrored and self.mm_per_cell is None:
            x_step, y_step = (x_step, -y_step) if len(start) == 3 else (-x_step, y_step)
        scale = 1 / self._full_scale(grid)
        return [_lookup(frame, origin + 0.5 + 0.5j, x_step, y_step, scale) for frame in grid]

    def shares(self, context: Context) -> Floats:
        """The values in its first frame, as shares of the peak."""
        grid = context.files.grid(self.file)
        shares: Floats = np.unique(grid[0]) / self._full_scale(grid)
        return shares

    def _full_scale(self, grid: NDArray[Any]) -> float:
        suffix, most = self.file.suffix.lower(), float(grid.max())
        usual = np.iinfo(grid.dtype).max if grid.dtype.kind == "u" else 1 if suffix == ".npy" else 100
        could_be_less = most <= 1 if usual == 100 else suffix == ".npy" and grid.dtype.kind == "u" and most <= 100
        if self.full_scale is None and could_be_less:
            raise InputError(f"{self.file} reaches only {most:g}, so its scale is unclear. Give full_scale")
        if most > (self.full_scale or usual):
            raise InputError(f"{self.file} reaches {most:g}, above its full_scale of {self.full_scale or usual:g}")
        return self.full_scale or float(usual)


def _lookup(frame: NDArray[Any], origin: complex, x_step: complex, y_step: complex, scale: float) -> Surface:
    cells: Any = frame.data  # indexing this is several times quicker than indexing the array
    rows, columns = frame.shape

    def surface(x: float, y: float) -> float:
        place = origin + x * x_step + y * y_step
        if 0 <= place.real < columns and 0 <= place.imag < rows:
            return scale * float(cells[int(place.imag), int(place.real)])
        return 0.0

    return surface
