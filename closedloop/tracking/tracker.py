"""The tracker as Python sees it."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from closedloop.errors import InputError
from closedloop.lens import Lens
from closedloop.records import BODY_IN_IMAGE, SIGHTING, Quality, Rows
from closedloop.tracking import cold_start
from closedloop.tracking.dish import find_dish
from closedloop.tracking.region import Region
from closedloop.tracking.state import ARENA, FREE, LARVA, MOST_SEEDS, SHOWN, WORK
from closedloop.tracking.update import read_frame, update

CELLS_A_LARVA = 45
SHORTEST_PX, LONGEST_PX = 8, 2000
MOST_ANIMALS, SPARE_PLACES = 1000, 8


class Tracker:
    """Finds larvae in camera frames and follows them. It needs no empty background.

    Positions are in millimetres from the centre of the image, or of the arena where `arenas` are given, with x to the
    right and y up. `animals` is the most that each arena holds.
    """

    def __init__(
        self,
        mm_per_px: float,
        animals: int = 1,
        polarity: Literal["bright", "dark"] = "bright",
        body_length_mm: float = 4.0,
        *,
        arenas: Sequence[Region] = (),
        mirrored: bool = False,
        distortion: float = 0.0,
    ) -> None:
        if polarity not in ("bright", "dark"):
            raise InputError(f'polarity is "{polarity}". Give "bright" or "dark": how the larva looks in the image.')
        if not (mm_per_px > 0 and 1 <= animals <= MOST_ANIMALS):
            raise InputError(
                f"mm_per_px ({mm_per_px}) must be above 0, and animals ({animals}) from 1 to {MOST_ANIMALS}."
            )
        length_px = body_length_mm / mm_per_px
        if not SHORTEST_PX <= length_px <= LONGEST_PX:
            raise InputError(
                f"A larva of {body_length_mm:g} mm at {mm_per_px:g} mm a pixel is {length_px:.3g} pixels long, and "
                f"the tracker needs {SHORTEST_PX} to {LONGEST_PX}. Check mm_per_px and body_length_mm."
            )
        self._regions, self._distortion = arenas, distortion
        self._work = np.zeros(1, WORK)
        self._scene = scene = self._work["scene"][0]
        scene["cell_px"] = cell_px = max(round(length_px / CELLS_A_LARVA), 1)
        scene["mm_per_cell"] = mm_per_px * cell_px
        scene["body_length"] = length_px / cell_px
        scene["sign"] = 1 if polarity == "bright" else -1
        scene["x_sign"] = -1 if mirrored else 1
        scene["animals"] = animals
        places = animals * max(len(arenas), 1)
        self._larvae = np.zeros(2 * places + SPARE_PLACES, LARVA)
        self._sightings = np.zeros(places, SIGHTING)
        self._format: tuple[tuple[int, ...], np.dtype[Any]] | None = None
        self._is_cold = True

    def reset(self) -> None:
        """Forget the animals and the background, as for a new dish."""
        self._larvae["role"], self._scene["next_animal"], self._is_cold = FREE, 0, True

    def update(self, image: NDArray[Any], t_s: float) -> Rows:
        """Track the next frame: 8 or 16 bits, grey or colour.

        Returns a structured array with a row an animal. One that is lost keeps its row, with NaN for its position.
        """
        return self.look(image, t_s).copy()

    def look(self, image: NDArray[Any], t_s: float) -> Rows:
        """`update` without the copy: the next frame overwrites these rows."""
        if (image.shape, image.dtype) != self._format:
            self._adopt_format(image)
        if not (self._is_plain and image.flags.c_contiguous):
            image = np.ascontiguousarray(image).view(np.uint8).reshape(len(image), -1)
        if self._is_cold:
            return self._start_cold(image, t_s)
        count = update(image, t_s, self._background, self._work, self._arenas, self._larvae, self._sightings)
        return self._sightings[:count]

    def swap(self, animal: int) -> None:
        """Take the other end of this animal for its head, from the next frame."""
        self._larvae["overruled"] |= (self._larvae["role"] == SHOWN) & (self._larvae["animal"] == animal)

    def bodies(self) -> Rows:
        """Those in view in the last frame, in its pixels."""
        larvae, cell_px = self._larvae, self._scene["cell_px"]
        larvae = larvae[(larvae["role"] == SHOWN) & (larvae["quality"] != Quality.LOST)]
        bodies = np.empty(len(larvae), BODY_IN_IMAGE)
        for name in ("arena", "animal", "quality", "head_known"):
            bodies[name] = larvae[name]
        bodies["midline_px"] = larvae["body"]["midline"] * cell_px + (cell_px - 1) * (0.5 + 0.5j)
        bodies["widths_px"] = larvae["body"]["widths"] * cell_px
        return bodies

    def _adopt_format(self, image: NDArray[Any]) -> None:
        if self._format is not None:
            raise InputError(f"The frames changed from {self._format} to {image.shape, image.dtype}.")
        scene, cell_px = self._scene, int(self._scene["cell_px"])
        if image.dtype not in (np.uint8, np.uint16) or image.ndim not in (2, 3) or min(image.shape[:2]) < 8 * cell_px:
            raise InputError(
                f"A frame of shape {image.shape} and type {image.dtype} cannot be tracked. "
                "Give uint8 or uint16 pixels, as (rows, columns) or (rows, columns, colours), of the whole animal."
            )
        self._format = (image.shape, image.dtype)
        self._is_plain = image.ndim == 2 and image.dtype == np.uint8
        height, width = image.shape[:2]
        scene["rows"], scene["columns"] = height // cell_px, width // cell_px
        scene["channels"] = image.shape[2] if image.ndim == 3 else 1
        scene["deep"] = image.dtype == np.uint16
        self._background = np.zeros((scene["rows"] + 1, scene["columns"]), np.float32)  # the last row is the sweep's
        regions = self._regions or [Region((width - 1) / 2, (height - 1) / 2)]
        corner = complex(cell_px - 1, cell_px - 1) / 2
        lens = Lens.of(image.shape, self._distortion)
        scene["lens_center"], scene["bulge"] = (lens.center - corner) / cell_px, lens.bulge * cell_px**2
        self._arenas = np.array(
            [
                ((complex(x, y) - corner) / cell_px, across / cell_px / 2, down / cell_px / 2, is_round)
                for x, y, across, down, is_round in regions
            ],
            ARENA,
        )

    def _start_cold(self, image: NDArray[np.uint8], t_s: float) -> Rows:
        """Find animals by their shape alone. Once there is a background, the rest are found by their movement."""
        scene, work, background = self._scene, self._work[0], self._background[:-1]
        cells = np.empty_like(background)
        read_frame(image, self._work, cells)
        grey_step = max(float(np.abs(cells).max()) / 255, 1.0) if scene["deep"] else 1.0
        widest = 0.7 if scene["animals"] == 1 else 2.0  # a curled larva, or a clump
        survey = cold_start.survey(cells, self._inside(cells), scene["body_length"], widest, grey_step)
        background[:] = survey.bare
        scene["faintest"], scene["last_s"] = survey.faintest, t_s
        self._larvae["role"], scene["staked_s"], scene["is_cold"] = FREE, -math.inf, True
        work["seeds"] = seeds = min(len(survey.seeds), MOST_SEEDS)
        for index, (point, contrast) in enumerate(survey.seeds[:seeds]):
            work["seed"][index], work["seed_contrast"][index] = point, contrast
        count = update(image, t_s, self._background, self._work, self._arenas, self._larvae, self._sightings)
        background[:] = cold_start.background_behind(cells, survey, self._larvae[self._larvae["role"] != FREE])
        self._is_cold = scene["is_cold"] = False
        return self._sightings[:count]

    def _inside(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Where animals can be: in the arenas, or else in the dish if one can be found."""
        scene, shapes = self._scene, self._arenas.tolist()
        dish = None if self._regions else find_dish(cells, scene["body_length"])
        scene["dish_center"], scene["dish_radius"] = dish or (0j, math.inf)
        if dish:
            shapes = [(dish[0], dish[1], dish[1], True)]
        inside: NDArray[Any] = np.any([cold_start.within(cells.shape, *shape) for shape in shapes], axis=0)
        return inside
