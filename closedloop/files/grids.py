"""Grids of numbers from CSV, picture and .npy files."""

import contextlib
import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from closedloop.errors import InputError
from closedloop.files.text import decode

PICTURES = (".png", ".tif", ".tiff", ".bmp", ".jpg", ".jpeg")
MOST_CELLS = 1 << 28


def _within_limit(path: Path, cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"{path} has {cells:,} cells, and the limit is {MOST_CELLS:,}. Make the map coarser.")


def parse_grid(path: Path, content: bytes) -> NDArray[Any]:
    """An array of (frames, rows, columns) with no holes and nothing negative."""
    suffix = path.suffix.lower()
    grid = (
        _npy(path, content)
        if suffix == ".npy"
        else _picture(path, content)
        if suffix in PICTURES
        else _csv(path, content)
    )
    grid = np.ascontiguousarray(np.moveaxis(np.atleast_3d(grid), 2, 0))
    if grid.dtype not in (np.uint8, np.uint16):
        grid = grid.astype(np.float64)
        wrong = ~((grid >= 0) & (grid < np.inf))
        if wrong.any():
            frame, row, column = np.unravel_index(wrong.argmax(), grid.shape)
            place = f"{f'frame {frame + 1}, ' if len(grid) > 1 else ''}row {row + 1}, column {column + 1}"
            raise InputError(f"{path}, {place} is {grid[frame, row, column]}. Every cell needs a number, 0 or above.")
    return grid


def _npy(path: Path, content: bytes) -> NDArray[Any]:
    try:
        grid: NDArray[Any] = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise InputError(f"{path} is not a .npy array of numbers ({error}).") from error
    _within_limit(path, grid.size)
    if grid.ndim not in (2, 3) or grid.dtype.kind not in "buif" or not grid.size:
        raise InputError(f"{path} holds {grid.dtype} of shape {grid.shape}. It needs (rows, columns[, time]) numbers.")
    return grid


def _picture(path: Path, content: bytes) -> NDArray[Any]:
    import cv2  # slow to import, and only pictures need it
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    with contextlib.suppress(OSError), Image.open(io.BytesIO(content)) as header:  # a small file can be a vast picture
        _within_limit(path, header.width * header.height)
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED) if content else None
    if pixels is None:
        raise InputError(f"{path} cannot be read as a picture.")
    if pixels.ndim == 2:
        return pixels
    flaws = {
        "is transparent": pixels[..., 3:].min(axis=2, initial=pixels.max()) < pixels.max(),
        "is in colour, whose level is unclear": np.ptp(pixels[..., :3], axis=2) > 0,
    }
    for flaw, where in flaws.items():
        if where.any():
            row, column = np.argwhere(where)[0] + 1
            raise InputError(f"{path}, row {row}, column {column} {flaw}. Save the map in plain grey.")
    return pixels[..., 0]


def _csv(path: Path, content: bytes) -> NDArray[Any]:
    from closedloop.files import tables  # slow to import, and only tables need it

    lines = decode(content, path).split("\n")
    is_numbers = re.compile(r"[\s\d.,;eE+\"−-]*\d[\s\d.,;eE+\"−-]*|.*\d[,;\t]\s*\d.*")
    first = next((number for number, line in enumerate(lines) if is_numbers.fullmatch(line)), None)
    if first is None:
        raise InputError(f"{path} holds no rows of numbers.")
    delimiter = next((mark for mark in ";\t" if mark in lines[first]), ",")
    width = lines[first].count(delimiter) + 1
    columns, places = tables.read_cells(path, "\n".join(lines[first:]), delimiter, width, first + 1)
    if width > 2 and not "".join(columns[-1].to_pylist()):  # each line ends with the delimiter
        columns.pop()
    rows = len(places)
    numbers = tables.parse_numbers(
        tables.joined(columns), delimiter, lambda cell: f"{path}, line {places[cell % rows]}, column {cell // rows + 1}"
    )
    grid = numbers.reshape(len(columns), rows).T
    if len(columns) > 2 and rows > 1 and (grid[0] == np.arange(len(columns))).all() and (grid[1] != grid[0]).any():
        raise InputError(f"{path}, line {places[0]} counts the columns, as a header does. Save the map without one.")
    return grid
