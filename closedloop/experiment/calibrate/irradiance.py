"""A light's irradiance at each drive."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.experiment.workbench import light_named, load_draft, workbench
from closedloop.files.tables import read_table
from closedloop.rig.editing import record
from closedloop_devices.lights import Board
from closedloop_devices.lights.photodiode import CLEAR_COUNTS, FULL_COUNTS

UNITS = {"w_m2": 1.0, "uw_mm2": 1.0, "mw_cm2": 10.0}
"""In W/m²."""
SETTLE_S = 0.2


class Reading(NamedTuple):
    drive: float
    w_m2: float
    counts: float | None = None
    """Of the photodiode."""


def in_w_m2(unit: str) -> float:
    plain = unit.casefold().translate(str.maketrans("μ²/", "u2_", " ^"))
    if plain not in UNITS:
        raise InputError(f'The unit "{unit}" is not known. {suggestion(plain, UNITS)}')
    return UNITS[plain]


def step_through_drives(
    path: Path, name: str | None, read_meter: Callable[[float], float], unit: str, steps: int = 11
) -> list[Reading]:
    """Set each drive in turn and ask for the meter's reading. It stops once the light has passed its max_w_m2."""
    rig, scale, readings = load_draft(path), in_w_m2(unit), list[Reading]()
    name = light_named(rig, name)
    with workbench(rig) as bench, bench.lamp(name, judged=False) as lamp:
        for code in np.unique(np.linspace(0, lamp.light.steps, steps).round().astype(int)).tolist():
            lamp.set(code)
            time.sleep(SETTLE_S)
            drive = code / lamp.light.steps
            readings.append(Reading(drive, read_meter(drive) * scale, getattr(lamp.light, "counts", None)))
            if readings[-1].w_m2 - readings[0].w_m2 > (rig.light[name].max_w_m2 or math.inf):
                break
    return readings


def light_from_table(table: Path, unit: str | None = None) -> list[Reading]:
    """From the columns `drive` and one named after its unit, or `drive` and `reading` where `unit` is given."""
    rows = read_table(table, ["drive"])
    named = {name: scale for name, scale in UNITS.items() if name in rows}
    if unit and "reading" in rows:
        named = {"reading": in_w_m2(unit)}
    if len(named) != 1:
        raise InputError(f"{table} needs one column named {', '.join(UNITS)}, or one named reading and a unit.")
    ((column, scale),) = named.items()
    if unit and in_w_m2(unit) != scale:
        raise InputError(f"{table} is in {column}, and not in {unit}.")
    return list(map(Reading, rows.numbers("drive").tolist(), (rows.numbers(column) * scale).tolist()))


def light(
    path: Path,
    name: str | None,
    readings: Sequence[Reading],
    wavelength_nm: float | None = None,
    dial: str | None = None,
) -> list[list[float]]:
    """The reading at a drive of 0, if there is one, is taken for the room's light and subtracted."""
    rig, readings = load_draft(path), sorted(readings, key=lambda reading: reading.drive)
    name, dark = light_named(rig, name), readings[0].w_m2 if readings and readings[0].drive == 0 else 0.0
    for low, high in pairwise(readings):
        if high.w_m2 < low.w_m2:
            raise InputError(
                f"The light must rise with the drive, and fell from {low.w_m2:g} W/m² at {low.drive:.3g} to "
                f"{high.w_m2:g} at {high.drive:.3g}. The readings were: {[tuple(reading[:2]) for reading in readings]}"
            )
    points = [[round(drive, 5), float(f"{w_m2 - dark:.5g}")] for drive, w_m2, _ in readings]
    changes: dict[tuple[str, ...], Any] = {("light", name, "calibration"): points}
    settings = rig.light[name]
    if isinstance(settings, Board) and settings.photodiode and all(reading.counts is not None for reading in readings):
        changes |= {("light", name, "photodiode", key): value for key, value in _photodiode(readings, dark).items()}
    record(path, f"light-{name}", changes, wavelength_nm=wavelength_nm, dial=dial)
    return points


def _photodiode(readings: Sequence[Reading], dark: float) -> dict[str, float]:
    w_m2, counts = (
        np.array([(w_m2 - dark, counts) for _, w_m2, counts in readings if (counts or 0) < FULL_COUNTS - 5])
        .reshape(-1, 2)
        .T
    )
    if len(counts) < 2 or np.ptp(counts) < CLEAR_COUNTS:
        raise InputError(f"The photodiode did not follow the light. Check its wires and its gain. It read: {readings}")
    gain = float((counts - counts[0]) @ w_m2 / (w_m2 @ w_m2))
    return {"dark_counts": round(float(counts[0]), 1), "counts_per_w_m2": float(f"{gain:.4g}")}
