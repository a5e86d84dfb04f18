"""Which end of the plate is which, and how warm its agar really is."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

import numpy as np

from closedloop.errors import InputError
from closedloop.experiment.workbench import load_draft, workbench
from closedloop.loop.climate import Climate
from closedloop.rig.editing import record
from closedloop_devices.plates import Tc4820

Row = tuple[float, float, float]
WARM_C = 32.0


def _plate(path: Path) -> Tc4820:
    plate = load_draft(path).temperature
    if not isinstance(plate, Tc4820):
        raise InputError(f'{path} has no [temperature] with driver = "tc-48-20".')
    return plate


@contextmanager
def _held(path: Path, left_c: float, right_c: float) -> Iterator[None]:
    """At these set points, and watched for alarms until it is steady."""
    plate = _plate(path).model_copy(update={"agar": ()})
    with workbench(load_draft(path)), closing(Climate(plate, (left_c, right_c))) as climate:
        climate.settle(threading.Event())
        yield


def warm_one_end(path: Path, ask_side: Callable[[], str]) -> str:
    """Warm the controller on left_port, and ask on which side of the camera's image that is."""
    plate = _plate(path)
    with _held(path, min(WARM_C, plate.max_c), plate.neutral_c):
        return ask_side()


def hot_side(path: Path, side: Literal["left", "right"]) -> bool:
    """`side` is where the controller on left_port is in the image. True if the ports had to be exchanged."""
    plate = _plate(path)
    is_crossed = (side == "right") != load_draft(path).camera.mirrored
    changes: dict[tuple[str, ...], object] = {}
    if is_crossed:
        changes = {("temperature", "left_port"): plate.right_port, ("temperature", "right_port"): plate.left_port}
        changes |= {("temperature", "agar"): [[set_c, b, a] for set_c, a, b in plate.agar]} if plate.agar else {}
    record(path, "hot-side", changes)
    return is_crossed


def step_through_set_points(path: Path, read_agar: Callable[[float], tuple[float, float]], steps: int = 3) -> list[Row]:
    plate, rows = _plate(path), []
    for set_c in np.linspace(max(plate.min_c, 16), min(plate.max_c, 40), steps).round(1).tolist():
        with _held(path, set_c, set_c):
            rows.append((set_c, *read_agar(set_c)))
    return rows


def agar(path: Path, rows: Sequence[Row]) -> None:
    """Each row is a set point, and the agar's temperature at the left and right ends."""
    _plate(path)
    record(path, "agar", {("temperature", "agar"): [list(row) for row in sorted(rows)]})
