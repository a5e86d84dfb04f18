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
    start = text[:100_000].casefold()
    if "bodyparts" in start and "coords" in start:
        return _deeplabcut(path, text, parts)
    if re.search(r"larva\(\d+\)", start):
        return _fimtrack(path, text)
    if re.search(r"x[-_ ]centroid", start):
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
    time = next((name for name in table.header if name.startswith("time")), None)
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


def _fimtrack(path: Path, text: str) -> Foreign:
    table = tables.parse_table(path, text, re.findall(r"larva\(\d+\)", text[:100_000].casefold())[:1])
    if not len(table.lines):
        raise InputError(f"{path} has no rows.")
    larvae = sorted((int(found[1]), name) for name in table.header if (found := re.fullmatch(r"larva\((\d+)\)", name)))
    numbers = np.transpose([table.numbers(name, True) for _, name in larvae])
    names = table.text(next((index for index, cells in enumerate(table.cells) if "(" in cells[0].as_py()), 0))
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
    """Its header has a row for each of scorer, perhaps individuals, bodyparts and coords."""
    table = tables.parse_table(path, text, ["coords"])
    header = {next((name for name in ("individuals", "bodyparts") if name in row), ""): row for row in table.above}
    if "bodyparts" not in header or not len(table.lines):
        raise InputError(f"{path} has no rows, or no row of bodyparts above its coords.")
    keys = zip(header.get("individuals", [""] * len(table.header)), header["bodyparts"], table.header, strict=False)
    where = {key: index for index, key in enumerate(keys) if key[2] in ("x", "y", "likelihood")}
    present = list(dict.fromkeys(part for _, part, _ in where))
    middle = next((part for part in present if part.startswith("mid")), "mid")
    names = dict(zip(PARTS[1:], map(tables.plain, parts or ("head", middle, "tail")), strict=True))
    if missing := [name for name in names.values() if name not in present]:
        raise InputError(
            f'{path} has no body part "{missing[0]}". Give --parts HEAD MIDDLE TAIL, from: {", ".join(present)}.'
        )

    def point(animal: str, name: str) -> Any:
        x, y = (table.numbers(where[animal, name, axis], True) for axis in "xy")
        column = where.get((animal, name, "likelihood"))
        is_sure = column is None or table.numbers(column, True) >= LEAST_LIKELIHOOD
        return np.where(is_sure, x + 1j * y, np.nan)

    larvae = [
        animal
        for animal in dict.fromkeys(key[0] for key in where)
        if all((animal, name, axis) in where for name in names.values() for axis in "xy")
    ]
    if not larvae:
        raise InputError(f"{path} lacks the x or the y of {', '.join(names.values())}.")
    names["centroid"] = "centroid" if "centroid" in present else names["mid"]
    return Foreign({part: np.transpose([point(animal, name) for animal in larvae]) for part, name in names.items()})
