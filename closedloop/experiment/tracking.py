"""Track recordings, with the same step as a run and no light."""

import hashlib
import threading
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Literal

from closedloop.batch import attempt, each, is_on_cluster
from closedloop.description import as_name
from closedloop.errors import InputError, RunFailed
from closedloop.experiment.jobs import Job, do, done_in, keyed
from closedloop.experiment.running import Watcher, run_plan
from closedloop.files.mistakes import checked
from closedloop.loop.caller import Progress
from closedloop.loop.plan import ArenaPlan, Plan
from closedloop.protocol import Protocol
from closedloop.protocol.protocol import LONGEST_S, ONLY_CONDITION
from closedloop.records import TurnDefinition
from closedloop.rig import Rig
from closedloop.session.session import Session
from closedloop.session.writer import dated_name

SAMPLE_BYTES = 1 << 20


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
    again: bool = False,
    watch: Watcher | None = None,
) -> Session:
    """Track every frame of a video, a TIFF stack or a folder of pictures, into a session inside `out`.

    If `out` already has one of this recording with these settings, it gives that, unless `again`. With `overlay`, the
    session also gets `derived/overlay.avi`, which has the result drawn on it.
    """
    larvae: dict[str, Any] = {"animals": animals, "polarity": polarity, "body_length_mm": body_length_mm}
    settings: dict[str, Any] = {"fps": fps, "mirrored": mirrored, "turns": turns, "overlay": overlay, "again": again}
    (result,) = track_all([video], mm_per_px, out, lambda name: watch, **settings, **larvae)
    if not isinstance(result, Session):
        raise result
    return result


def track_all(
    videos: Sequence[str | Path],
    mm_per_px: float,
    out: str | Path = "data",
    watcher_for: Callable[[str], Watcher | None] = lambda name: None,
    overlay: bool = False,
    again: bool = False,
    **settings: Any,
) -> Generator[Session | InputError | RunFailed, None, None]:
    """`track` on every core, or on the cluster. It gives each recording's session in turn, or its error."""
    out, called_off = Path(out).expanduser().resolve(), threading.Event()
    plans, done = [_plan(Path(video).expanduser().resolve(), mm_per_px, **settings) for video in videos], done_in(out)
    jobs = {plan.job: Job(plan, out / dated_name(plan.protocol.name)) for plan in plans}

    def watched(job: Job) -> Path:
        tell = watcher_for(job.plan.protocol.name)

        def watch(progress: Progress) -> None:
            if called_off.is_set():
                raise KeyboardInterrupt
            if tell:
                tell(progress)

        return run_plan(job.plan, out, watch).path

    work = partial(attempt, partial(_finish, do if is_on_cluster() else watched, {} if again else done, overlay))
    # One alone stays on this thread, where Ctrl-C reaches it.
    is_alone, results = len(jobs) == 1 and not is_on_cluster(), dict[str | None, Any]()
    with closing((work(job) for job in jobs.values()) if is_alone else each(work, jobs.values())) as answers:
        try:
            for plan in plans:
                results[plan.job] = result = results.get(plan.job) or next(answers)
                yield Session(result) if isinstance(result, Path) else result
        finally:
            called_off.set()


def _finish(run: Callable[[Job], Path], done: dict[str | None, Path], overlay: bool, job: Job) -> Path:
    folder = done.get(job.plan.job) or run(job)
    if overlay and not any(folder.glob("derived/overlay.*")):
        from closedloop.analysis.overlay import write_overlay  # slow to import

        write_overlay(Session(folder))
    return folder


def _plan(
    path: Path,
    mm_per_px: float,
    fps: float | None = None,
    mirrored: bool = False,
    turns: TurnDefinition = "closedloop",
    **tracking: Any,
) -> Plan:
    camera = {"driver": "video", "path": path, "fps": fps, "mm_per_px": mm_per_px, "mirrored": mirrored}
    rig = checked(Rig, {"name": "recording", "camera": camera, "tracking": tracking})
    name = as_name(path.stem if path.is_file() else path.name)
    protocol = checked(Protocol, {"name": name, "duration_s": LONGEST_S, "turns": turns})
    arenas = tuple(ArenaPlan(arena, ONLY_CONDITION) for arena in rig.arena_names)
    return keyed(Plan(protocol, rig, arenas, seed=0, fast=True, watch_only=True), _sample(path))


def _sample(path: Path) -> str:
    """A recording is known by its sizes and by its first and last megabyte, wherever it is moved to."""
    digest = hashlib.sha256()
    try:
        files = sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
        digest.update(str([(file.name, file.stat().st_size) for file in files]).encode())
        for file in files[:1] + files[-1:]:
            with file.open("rb") as stream:
                digest.update(stream.read(SAMPLE_BYTES))
                stream.seek(max(file.stat().st_size - SAMPLE_BYTES, 0))
                digest.update(stream.read())
    except OSError:  # which its run will report
        digest.update(str(path).encode())
    return digest.hexdigest()
