"""Move rows from shared memory to the session folder, and keep the running averages."""

import csv
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from closedloop.loop.shared import LIVE_POOLS, Shared
from closedloop.records import TABLES
from closedloop.session.averages import Pools, SessionAverages
from closedloop.session.writer import Writer

DRAIN_S, SYNC_S = 0.2, 0.5
RECEIPTS_S = 1.5
"""How far the light's rows can be behind the frames, while they wait for a board's receipts."""


class Recorder:
    def __init__(self, folder: Path, shared: Shared, earlier: Pools | None = None) -> None:
        """The live averages take in `earlier`, and those that are saved do not."""
        self._earlier = earlier or {}
        self._writer, self._rings, self._status = Writer(folder), shared.rings, shared.supervisor
        for name, ring in self._rings.items():
            ring.read = self._writer.rows[name]
        self._is_whole = not any(self._writer.rows.values())
        self._averages, self._published = SessionAverages(self._writer.info), -1
        self._synced_s = time.perf_counter()
        self.drain()  # which loads all that it needs before the run begins

    def record(self, has_ended: threading.Event, fail: Callable[[str], None]) -> None:
        try:
            while not has_ended.wait(DRAIN_S):
                self.drain()
            self.close()
        except Exception as error:
            fail(f"The session could not be written: {error}")

    def drain(self, is_last: bool = False) -> None:
        frames = self._rings["frames"].unread()  # first, so that the other tables reach at least as far
        written = {}
        for name in TABLES:
            rows = frames if name == "frames" else self._rings[name].unread()
            written[name] = self._writer.append(name, rows)
            self._rings[name].read += len(rows)
        if time.perf_counter() - self._synced_s > SYNC_S:
            self._writer.sync()
            self._synced_s = time.perf_counter()
        status = self._status
        if len(frames):
            status["t_s"] = written["frames"]["t_s"][-1].as_py()
            status["frames"] += len(frames)
            status["skipped"] += frames["skipped"].sum()
            status["latency_ms"] = np.median(frames["latency_ms"])
        self._averages.feed(written["light"], written["events"], status["t_s"] - (0.0 if is_last else RECEIPTS_S))
        status["turns"] += written["events"]["event"].to_pylist().count("turn")
        self._publish_averages()

    def _publish_averages(self) -> None:
        if self._averages.used > self._published:
            self._published = self._averages.used
            for index, (kind, sums) in enumerate(list(self._averages.pools.items())[:LIVE_POOLS]):
                average = (self._earlier[kind] + sums if kind in self._earlier else sums).average()
                self._status["average"][index] = list(average.columns().values())
                self._status["averaged"][index] = average.events

    def close(self) -> None:
        try:
            self.drain(is_last=True)
            self._writer.sync()
        finally:
            self._writer.close()
        if self._is_whole and self._averages.pools:
            self._save_averages()

    def _save_averages(self) -> None:
        with (self._writer.folder / "tta.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerow(["lag_s", "mean", "low", "high", "turns", "condition", "group", "channel", "signal"])
            for kind, sums in self._averages.pools.items():
                average, cohort = sums.average(), kind.cohort
                for values in np.column_stack(list(average.columns().values())).tolist():
                    cells = ["" if np.isnan(value) else value for value in values]
                    table.writerow([*cells, average.events, cohort.condition, cohort.group, kind.channel, kind.signal])
