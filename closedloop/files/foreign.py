"""Tracks from PiVR, FIMTrack and DeepLabCut."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from closedloop.errors import InputError
from closedloop.files import tables
from closedloop.files.text import read_text
from closedloop.records import Floats

PARTS = ("centroid", "head", "mid", "tail")
LEAST_LIKELIHOOD = 0.6
"""DeepLabCut's own default cut-off."""


class Foreign(NamedTuple):
    points_px: dict[str, Any]
    """By part: column + 1j * row, for each frame and animal. NaN where it is unknown."""
    times_s: Floats | None = None
    mm_per_px: float | None = None
    size_px: tuple[int, int] | None = None
    percent: Floats | None = None
    """Of the stimulus."""


def read_foreign(path: Path, parts: tuple[str, str, str] | None = None) -> Foreign:
    """`parts` are DeepLabCut's names for the head, the middle and the tail."""
    text = read_text(path)
    if re.match(r"\W*scorer", text, re.IGNORECASE):
        return _deeplabcut(path, text, parts)
    if re.search(r"larva\(\d+\)", text[:5000], re.IGNORECASE):
        return _fimtrack(path, text)
    if "x-centroid" in text[:5000].casefold():
        return _pivr(path, text)
    raise InputError(f"{path} is not a track from PiVR, FIMTrack or DeepLabCut, to judge by its header.")


def _pivr(path: Path, text: str) -> Foreign:
    names = {"centroid": "Centroid", "head": "Head", "mid": "Midpoint", "tail": "Tail"}
    table = tables.parse_table(path, text, [f"{axis}-{name}" for name in names.values() for axis in "XY"])
    points = {
        part: (table.numbers(f"X-{name}", True) + 1j * table.numbers(f"Y-{name}", True))[:, None]
        for part, name in names.items()
    }
    for part in points.values():
        part[points["centroid"] == 0] = np.nan
    time = next((name for name in table.columns if name.startswith("time")), None)
    stimulus = next((name for name in ("stimulation", "Stim Ch1") if name in table), None)
    found = Foreign(
        points, table.times_s(time) if time else None, percent=table.numbers(stimulus) if stimulus else None
    )
    if not (beside := path.with_name("experiment_settings.json")).exists():
        return found
    try:
        settings = json.loads(read_text(beside))
        width, height = map(int, re.findall(r"\d+", str(settings["Resolution"])))
        return found._replace(mm_per_px=1 / float(settings["Pixel per mm"]), size_px=(width, height))
    except (KeyError, ValueError, TypeError, ZeroDivisionError) as error:
        raise InputError(f"{beside} gives no Resolution or Pixel per mm ({error!r}).") from error


def _body(path: Path, text: str, header_lines: int) -> tuple[list[list[str]], Any, Floats]:
    """The header's cells, the first column as text, and the rest as numbers."""
    *head, body = [*text.split("\n", header_lines), ""][: header_lines + 1]
    delimiter = max(tables.DELIMITERS, key=head[0].count)
    header = [[cell.strip(' "') for cell in line.split(delimiter)] for line in head]
    cells, lines = tables.read_cells(path, body, delimiter, len(header[0]), header_lines + 1)
    if not len(lines) or len(cells) < 2:
        raise InputError(f"{path} has no rows.")
    numbers = [
        tables.parse_numbers(column, delimiter, lambda row: f"{path}, line {lines[row]}: a cell", True)
        for column in cells[1:]
    ]
    return header, cells[0].to_pylist(), np.transpose(numbers)


def _fimtrack(path: Path, text: str) -> Foreign:
    _, names, numbers = _body(path, text, 1)
    rows: dict[str, dict[int, int]] = {}
    for row, name in enumerate(names):
        if found := re.fullmatch(r"(\w+)\((\d+)\)", name):
            rows.setdefault(found[1].casefold(), {})[int(found[2])] = row
    spine = sorted(int(found[1]) for name in rows if (found := re.fullmatch(r"spinepoint_(\d+)_x", name))) or [2]
    features = {"centroid": "mom", "head": "head", "mid": f"spinepoint_{spine[len(spine) // 2]}", "tail": "tail"}
    if missing := [f"{name}_{axis}" for name in features.values() for axis in "xy" if f"{name}_{axis}" not in rows]:
        raise InputError(f"{path} has no rows named {missing[0]}.")

    def feature(name: str) -> Floats:
        values = np.full((max(max(frames) for frames in rows.values()) + 1, numbers.shape[1]), np.nan)
        values[list(rows.get(name, {}))] = numbers[list(rows.get(name, {}).values())]
        return values

    points = {part: feature(f"{name}_x") + 1j * feature(f"{name}_y") for part, name in features.items()}
    points["head"][feature("is_coiled") == 1] = np.nan
    return Foreign(points)


def _deeplabcut(path: Path, text: str, parts: tuple[str, str, str] | None) -> Foreign:
    header, _, numbers = _body(path, text, 4 if re.search(r"\n\W*individuals", text[:100_000], re.IGNORECASE) else 3)
    animals = header[1][1:] if len(header) == 4 else [""] * numbers.shape[1]
    where = {
        tuple(map(str.casefold, key)): index
        for index, key in enumerate(zip(animals, header[-2][1:], header[-1][1:], strict=False))
    }
    present = list(dict.fromkeys(part for _, part, _ in where))
    middle = next((part for part in present if part.startswith("mid")), "mid")
    names = dict(zip(PARTS[1:], map(str.casefold, parts or ("head", middle, "tail")), strict=True))
    if missing := [name for name in names.values() if name not in present]:
        raise InputError(
            f'{path} has no body part "{missing[0]}". Give --parts HEAD MIDDLE TAIL, from: {", ".join(present)}.'
        )

    def point(animal: str, name: str) -> Any:
        x, y = (numbers[:, where[animal, name, axis]] for axis in "xy")
        is_sure = (
            numbers[:, where[animal, name, "likelihood"]] >= LEAST_LIKELIHOOD
            if (animal, name, "likelihood") in where
            else True
        )
        return np.where(is_sure, x + 1j * y, np.nan)

    larvae = [animal for animal in dict.fromkeys(key[0] for key in where) if (animal, names["head"], "x") in where]
    names["centroid"] = "centroid" if "centroid" in present else names["mid"]
    return Foreign({part: np.transpose([point(animal, name) for animal in larvae]) for part, name in names.items()})
