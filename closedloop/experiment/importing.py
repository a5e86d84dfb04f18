"""Make a session from another program's tracks."""

import contextlib
import math
from pathlib import Path

import numpy as np

from closedloop.analysis.rescoring import classify_all
from closedloop.description import as_name
from closedloop.errors import InputError
from closedloop.experiment.stand_in import simulated_rig
from closedloop.files.foreign import PARTS, Foreign, read_foreign
from closedloop.files.mistakes import checked
from closedloop.lens import Lens
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.protocol import Animal, Protocol
from closedloop.protocol.protocol import LONGEST_S
from closedloop.records import FRAME, LIGHT, SIGHTING, Quality, Rows, TurnDefinition
from closedloop.rig import Rig
from closedloop.session import writer
from closedloop.session.info import Info
from closedloop.session.session import Session


def import_tracks(
    file: str | Path,
    out: str | Path = "data",
    *,
    mm_per_px: float | None = None,
    fps: float | None = None,
    center_px: tuple[float, float] | None = None,
    full_scale_w_m2: float | None = None,
    parts: tuple[str, str, str] | None = None,
    name: str = "imported",
    condition: str = "all",
    genotype: str | None = None,
    turns: TurnDefinition = "closedloop",
) -> Session:
    """From PiVR, FIMTrack or DeepLabCut. Files with one `name` and `condition` are pooled by the analyses.

    The origin is `center_px`, or the image's centre if the file gives its size, or else its top left corner.
    """
    path = Path(file).expanduser().resolve()
    foreign = read_foreign(path, parts)
    count, mm_per_px = len(foreign.points_px["head"]), foreign.mm_per_px if mm_per_px is None else mm_per_px
    times_s = np.arange(count) / fps if fps and 0 < fps < math.inf else foreign.times_s
    if times_s is None or mm_per_px is None or not count:
        lack = (
            "has no rows."
            if not count
            else "does not give its scale and rate, which are never guessed. Give --mm-per-px and --fps."
        )
        raise InputError(f"{path} {lack}")
    if full_scale_w_m2 and foreign.percent is None:
        raise InputError(f"{path} has no column of stimulation for --full-scale-w-m2 to scale.")
    times_s, is_lit = times_s - times_s[0], bool(full_scale_w_m2)
    cues = {"stimulus": {"kind": "manual", "instruction": "The light in the imported file"}} if is_lit else {}
    protocol = checked(
        Protocol,
        {
            "name": as_name(name),
            "duration_s": LONGEST_S,
            "turns": turns,
            "cue": cues,
            "conditions": {condition: list(cues)},
        },
    )
    camera = {"driver": "video", "path": path, "mm_per_px": mm_per_px}
    rig = checked(Rig, {"name": "imported", "camera": camera, "light": simulated_rig(protocol).light if is_lit else {}})
    plan = Plan(protocol, rig, (ArenaPlan("dish", condition, None, Animal(genotype=genotype)),), 0, True)
    plan.inputs.content(path)
    info: Info = plan.describe() | {"simulated": False, "imported": path.name}
    for played in info["arenas"][0]["channels"].values():
        played["cues"] = list(cues)
    center = complex(*center_px) if center_px else Lens.of(foreign.size_px[::-1], 0).center if foreign.size_px else 0j
    tracks, events = classify_all(*_sightings(foreign, center, mm_per_px), np.arange(count), times_s, turns)
    frames, light = np.zeros(count, FRAME), np.zeros(count if is_lit else 0, LIGHT)
    frames["frame"], frames["t_s"], frames["latency_ms"] = np.arange(count), times_s, np.nan
    if foreign.percent is not None and full_scale_w_m2:
        light["t_s"], light["sent_s"], light["drive"] = times_s, times_s, foreign.percent / 100
        light["w_m2"] = light["drive"] * full_scale_w_m2
    folder = writer.create(Path(out).expanduser().resolve(), info, plan.files())
    start = np.array([(0.0, 0.0, 0, -1, "start", np.nan, "")], events.dtype)
    with contextlib.closing(writer.Writer(folder)) as tables:
        changes = light[np.diff(light["w_m2"], prepend=-1) != 0]
        for table, rows in {
            "tracks": tracks,
            "events": np.r_[start, events],
            "light": changes,
            "frames": frames,
        }.items():
            tables.append(table, rows)
    writer.conclude(folder, "complete", "")
    return Session(folder)


def _sightings(foreign: Foreign, center: complex, mm_per_px: float) -> tuple[Rows, Rows]:
    """A row for each animal in each frame that shows it, and those frames."""
    frames, animals = np.nonzero(np.isfinite(foreign.points_px["centroid"]))
    sightings, points = (
        np.zeros(len(frames), SIGHTING),
        {part: foreign.points_px[part][frames, animals] for part in PARTS},
    )
    is_whole = np.isfinite(points["head"] + points["mid"] + points["tail"])
    sightings["animal"], sightings["quality"] = animals, np.where(is_whole, Quality.OK, Quality.NO_HEAD)
    for part, values in points.items():
        place = (values - center) * mm_per_px * np.where(is_whole | (part in ("centroid", "mid")), 1, np.nan)
        sightings[f"{part}_x_mm"], sightings[f"{part}_y_mm"] = place.real, -place.imag
    return sightings, frames
