"""Track a recording, with the same step as a run and no light."""

from pathlib import Path
from typing import Literal

from closedloop.experiment.running import Watcher, run_plan
from closedloop.files.mistakes import checked
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.protocol import Protocol
from closedloop.protocol.protocol import LONGEST_S, ONLY_CONDITION, as_name
from closedloop.rig import Rig
from closedloop.session.session import Session


def track(
    video: str | Path,
    mm_per_px: float,
    out: str | Path = "data",
    *,
    fps: float | None = None,
    animals: int = 1,
    polarity: Literal["bright", "dark"] = "bright",
    body_length_mm: float = 4.0,
    watch: Watcher | None = None,
) -> Session:
    """Track every frame of `video` into a new session inside `out`."""
    path = Path(video).expanduser().resolve()
    camera = {"driver": "video", "path": path, "fps": fps, "mm_per_px": mm_per_px}
    tracking = {"animals": animals, "polarity": polarity, "body_length_mm": body_length_mm}
    rig = checked(Rig, {"name": "recording", "camera": camera, "tracking": tracking})
    name = as_name(path.stem)
    arenas = tuple(ArenaPlan(arena, ONLY_CONDITION) for arena in rig.arena_names)
    plan = Plan(Protocol(name=name, duration_s=LONGEST_S), rig, arenas, seed=0, fast=True, watch_only=True)
    return run_plan(plan, Path(out), watch)
