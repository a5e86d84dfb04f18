"""Track recordings, with the same step as a run and no light."""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import joblib

from closedloop.description import as_name
from closedloop.errors import InputError, RunFailed
from closedloop.experiment.running import Watcher, run_plan
from closedloop.files.mistakes import checked
from closedloop.loop.caller import Progress
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.protocol import Protocol
from closedloop.protocol.protocol import LONGEST_S, ONLY_CONDITION
from closedloop.records import TurnDefinition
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
    mirrored: bool = False,
    turns: TurnDefinition = "closedloop",
    overlay: bool = False,
    watch: Watcher | None = None,
) -> Session:
    """Track every frame of a video, a TIFF stack or a folder of pictures, into a new session inside `out`.

    With `overlay`, the session also gets `derived/overlay.avi`, which has the result drawn on it.
    """
    path = Path(video).expanduser().resolve()
    camera = {"driver": "video", "path": path, "fps": fps, "mm_per_px": mm_per_px, "mirrored": mirrored}
    tracking = {"animals": animals, "polarity": polarity, "body_length_mm": body_length_mm}
    rig = checked(Rig, {"name": "recording", "camera": camera, "tracking": tracking})
    protocol = checked(
        Protocol, {"name": as_name(path.stem if path.is_file() else path.name), "duration_s": LONGEST_S, "turns": turns}
    )
    arenas = tuple(ArenaPlan(arena, ONLY_CONDITION) for arena in rig.arena_names)
    session = run_plan(Plan(protocol, rig, arenas, seed=0, fast=True, watch_only=True), Path(out), watch)
    if overlay:
        from closedloop.analysis.overlay import write_overlay  # slow to import

        write_overlay(session)
    return session


def track_all(
    videos: Sequence[str | Path],
    mm_per_px: float,
    out: str | Path = "data",
    watcher_for: Callable[[str], Watcher] | None = None,
    **settings: Any,
) -> Generator[Session | InputError | RunFailed, None, None]:
    """`track` on every core. It gives each recording's session in turn, or its error, and carries on."""
    called_off = threading.Event()

    def track_one(video: str | Path) -> Session | InputError | RunFailed:
        tell = watcher_for(Path(video).name) if watcher_for else None

        def watch(progress: Progress) -> None:
            if called_off.is_set():
                raise KeyboardInterrupt
            if tell:
                tell(progress)

        try:
            return track(video, mm_per_px, out, watch=watch, **settings)
        except (InputError, RunFailed) as error:
            return error

    with ThreadPoolExecutor(joblib.cpu_count()) as threads:  # each only waits for its own processes
        try:
            yield from threads.map(track_one, videos)
        finally:
            called_off.set()
