"""Make a session folder, append to it, and close it."""

import contextlib
import itertools
import json
import os
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from closedloop.errors import InputError
from closedloop.records import TABLES, Rows
from closedloop.session import columns
from closedloop.session.info import FORMAT, Info, read_info, write_info

NO_LARVA = "No larva was found. Check the scale, the polarity and the body length, and that it is in view."
RESERVE = "reserve.tmp"
"""Holds room on the disk for the session's last word, in case the disk fills."""


def dated_name(protocol_name: str) -> str:
    return f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{protocol_name}"


def create(out: Path, info: Info, inputs: Mapping[str, bytes], folder_name: str | None = None) -> Path:
    """A new folder inside `out`, with empty tables and a copy of each of `inputs`."""
    now = datetime.now().astimezone()
    try:
        out.mkdir(parents=True, exist_ok=True)
        folder = claim(out / (folder_name or dated_name(info["protocol"]["name"])), Path.mkdir)
        for name, dtype in TABLES.items():
            (folder / f"{name}.csv").write_bytes(",".join(dtype.names or ()).encode() + b"\n")
        for name, content in inputs.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        (folder / RESERVE).write_bytes(bytes(2 * len(json.dumps(info)) + 100_000))
        write_info(folder, {"format": FORMAT, "status": "running", "reason": "", "started": now.isoformat(), **info})
    except OSError as error:
        raise InputError(f"A session cannot be written in {out}: {error.strerror}. Choose another folder.") from error
    return folder


def claim(wanted: Path, make: Callable[[Path], object]) -> Path:
    """Make the folder, or if its name is taken, the same with the first number that is free."""
    for attempt in itertools.count(1):
        folder = wanted if attempt == 1 else wanted.with_name(f"{wanted.name}_{attempt}")
        try:
            make(folder)
            break
        except OSError:
            if not folder.exists():
                raise
    return folder


class Writer:
    """Appends to a running session. It can take over from a writer that died in the middle of a row."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.info = folder, read_info(folder)
        self.rows = {name: _trim_to_whole_rows(folder / f"{name}.csv") for name in TABLES}
        """How many each table held when it was opened."""
        self._words = columns.vocabulary(self.info)
        self._files = {name: (folder / f"{name}.csv").open("ab") for name in TABLES}

    def append(self, name: str, rows: Rows) -> Any:
        """Write rows through to the operating system, and return them as they were written."""
        table = columns.to_table(rows, self._words)
        self._files[name].write(columns.to_csv(table))
        self._files[name].flush()
        return table

    def sync(self) -> None:
        """Put what has been written beyond the reach of a power cut."""
        for file in self._files.values():
            os.fsync(file.fileno())

    def close(self) -> None:
        for file in self._files.values():
            with contextlib.suppress(OSError):  # it tries again to write what a full disk refused
                file.close()


def _trim_to_whole_rows(path: Path) -> int:
    lines = whole = 0
    with path.open("rb+") as file:
        while chunk := file.read(1 << 24):
            if b"\n" in chunk:
                lines += chunk.count(b"\n")
                whole = file.tell() - len(chunk) + chunk.rfind(b"\n") + 1
        file.truncate(whole)
    return lines - 1


def conclude(
    folder: Path, status: str, reason: str, trace: str = "", started: datetime | None = None, priority: bool = False
) -> None:
    """Record how the session ended. Its summary is worked out from the tables, so that the two agree."""
    (folder / RESERVE).unlink(missing_ok=True)
    info = read_info(folder)
    events = columns.from_csv(folder, "events", ["t_s", "arena", "event"]).to_pydict()
    happened = {(arena, event): t_s for t_s, arena, event in zip(*events.values(), strict=True)}
    for arena in info["arenas"]:
        name = arena["name"]
        ended_as = [event for event in ("left", "empty") if (name, event) in happened]
        arena["status"] = ended_as[0] if ended_as else "complete" if (name, "end") in happened else status
        arena["start_s"] = happened.get((name, "start"))
        if arena["start_s"] is None and arena["status"] in ("complete", "left"):
            arena["status"] = "empty"
    if status == "complete" and all(arena["status"] == "empty" for arena in info["arenas"]):
        status, reason = "failed", NO_LARVA
    info |= {
        "status": status,
        "reason": reason,
        "timing": _timing(folder) | {"raised_priority": priority},
        "turns": events["event"].count("turn"),
    }
    if (folder / "video.csv").exists():
        info["video"] = _video(folder)
    if started:
        info["started"] = started.astimezone().isoformat()
    write_info(folder, info)
    if trace:
        (folder / "traceback.txt").write_text(trace, encoding="utf-8")


def _timing(folder: Path) -> Info:
    frames = columns.from_csv(folder, "frames", ["t_s", "latency_ms", "skipped"])
    latencies_ms = frames["latency_ms"].drop_null().to_numpy()
    levels = np.percentile(latencies_ms, [50, 99, 100]).round(4).tolist() if len(latencies_ms) else [None] * 3
    return {
        "duration_s": frames["t_s"][-1].as_py() if len(frames) else 0.0,
        "frames": len(frames),
        "skipped": int(frames["skipped"].to_numpy().sum()),
        "latency_ms": dict(zip(("median", "p99", "max"), levels, strict=True)),
    }


def _video(folder: Path) -> Info:
    """The frames that the video lacks, as pairs of the first and the last of each stretch."""
    frames = columns.from_csv(folder, "frames", ["frame"])["frame"].to_numpy()
    lines = (folder / "video.csv").read_text(encoding="utf-8").split("\n")[1:-1]
    lacking = ~np.isin(frames, [int(line.split(",")[1]) for line in lines])
    edges = np.flatnonzero(np.diff(np.r_[0, lacking, 0])).reshape(-1, 2) - [0, 1]
    return {"frames": int((~lacking).sum()), "lacking": int(lacking.sum()), "lacks": frames[edges].tolist()}
