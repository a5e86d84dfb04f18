"""The memory that the three processes share: a ring of rows for each table, and a status from each child.

It has no name on disk, so it goes away with the last process to hold it, however that dies.
"""

import ctypes
import mmap
import os
import secrets
import sys
import tempfile
import time
from enum import IntEnum
from typing import Any

import numpy as np

from closedloop.errors import RunFailed
from closedloop.records import BODY_IN_IMAGE, TABLES, Rows

CAPACITY = {"tracks": 1 << 17, "light": 1 << 17, "photodiode": 1 << 14, "events": 1 << 13, "frames": 1 << 16}
"""Rows that can wait for the disk: 26 s of fifty larvae at 100 fps."""
LIVE_POOLS, LIVE_LAGS = 128, 41
VIEW_BYTES, VIEW_BODIES = 32 << 20, 2500
FILM_BYTES = 128 << 20
"""Pictures that can wait for the encoder. The system provides this memory only when it is used."""


class Phase(IntEnum):
    STARTING = 0
    READY = 1
    """The devices are open and dark."""
    ENDED = 2
    """The loop has turned its lights off, and will log no more."""


LOOP = np.dtype(
    [
        ("pid", int),
        ("phase", int),
        ("beats", int),
        ("origin_s", float),  # the clock's reading at the start of the stimulus
        ("started_unix_s", float),
        ("duration_s", float),
        ("period_s", float),
        ("priority", bool),  # whether the system let it be raised
        ("image_px", int, 2),  # width and height
        ("halt", "U200"),  # from the caller: a reason to stop, which needs no supervisor to pass it on
        ("film_format", int, 5),  # rows, columns, colours, bytes a sample, and tiles
        ("status", "U16"),  # "refused", or one of the session's
        ("reason", "U2000"),
        ("trace", "U8000"),
    ],
    align=True,
)

SUPERVISOR = np.dtype(
    [
        ("folder", "U4096"),
        ("refusal", "U2000"),
        ("warning", "U2000"),  # of what went wrong after the session was closed
        ("armed", bool),  # the devices are open and the plate is steady
        ("plate_c", float, 2),
        ("t_s", float),
        ("frames", int),
        ("skipped", int),
        ("latency_ms", float),
        ("turns", int),
        ("averaged", int, LIVE_POOLS),
        ("average", float, (LIVE_POOLS, 4, LIVE_LAGS)),  # lag, mean, low and high
    ],
    align=True,
)

VIEW = np.dtype(
    [
        ("asked", int),
        ("given", int),
        ("format", int, 5),  # rows, columns, colours, bytes a sample, and the step between the pixels that are kept
        ("count", int),
        ("bodies", BODY_IN_IMAGE, VIEW_BODIES),
        ("pixels", np.uint8, VIEW_BYTES),
    ],
    align=True,
)

LAYOUT = np.dtype(
    [("loop", LOOP), ("supervisor", SUPERVISOR), ("view", VIEW)]
    + [("film_cursors", np.int64, 2), ("film", np.uint8, FILM_BYTES)]
    + [(f"{name}_cursors", np.int64, 2) for name in TABLES]
    + [(name, dtype, CAPACITY[name]) for name, dtype in TABLES.items()],
    align=True,
)
WRITTEN, READ = 0, 1


class Ring:
    """Rows from one writer to one reader."""

    def __init__(self, rows: Rows, cursors: Rows) -> None:
        self._rows, self._cursors, self._capacity = rows, cursors.data, len(rows)
        self.patient = False
        """Wait for the reader when full, which only a virtual clock can afford."""
        self.waits = 0

    def append(self, row: tuple[Any, ...]) -> None:
        written = self._room_for(1)
        self._rows[written % self._capacity] = row
        self._cursors[WRITTEN] = written + 1

    def extend(self, rows: Rows) -> None:
        written = self._room_for(len(rows))
        start = written % self._capacity
        if start + len(rows) <= self._capacity:
            self._rows[start : start + len(rows)] = rows
        else:
            self._rows.put(range(start, start + len(rows)), rows, mode="wrap")
        self._cursors[WRITTEN] = written + len(rows)

    def vacant(self) -> np.void | None:
        """The next row, to fill in place and then `commit`. None if it is full and cannot wait."""
        if not self.patient and self._cursors[WRITTEN] - self._cursors[READ] >= self._capacity:
            return None
        row: np.void = self._rows[self._room_for(1) % self._capacity]
        return row

    def commit(self) -> None:
        self._cursors[WRITTEN] += 1

    @property
    def oldest(self) -> np.void | None:
        """The first unread row, in place."""
        read = self._cursors[READ]
        return self._rows[read % self._capacity] if read < self._cursors[WRITTEN] else None

    def _room_for(self, count: int) -> int:
        written = self._cursors[WRITTEN]
        while written + count - self._cursors[READ] > self._capacity:
            if not self.patient:
                raise RunFailed("The disk fell too far behind the run. Record to a local disk that is not busy.")
            self.waits += 1
            time.sleep(0.005)
        return written

    def touch(self) -> None:
        """Have the system map every page now, and not during the run. Only for an empty ring."""
        self._rows.view(np.uint8)[:: mmap.PAGESIZE] = 0

    @property
    def last(self) -> np.void | None:
        written = self._cursors[WRITTEN]
        return self._rows[(written - 1) % self._capacity] if written else None

    def unread(self) -> Rows:
        return self._rows.take(np.arange(self._cursors[READ], self._cursors[WRITTEN]) % self._capacity)

    def since(self, seen: int) -> tuple[Rows, int]:
        """For an onlooker, whom no one waits for: the newest rows after the first `seen`, and the count now."""
        written = self._cursors[WRITTEN]
        return self._rows[np.arange(max(seen, written - self._capacity // 2), written) % self._capacity], written

    @property
    def read(self) -> int:
        """How many rows the reader has finished with."""
        return self._cursors[READ]

    @read.setter
    def read(self, count: int) -> None:
        self._cursors[READ] = count


class Shared:
    def __init__(self, handle: str | None = None) -> None:
        """New memory, or with a `handle`, the memory that a parent made."""
        if sys.platform == "win32":
            self.handle = handle or f"closedloop-{secrets.token_hex(8)}"
            self.descriptors: list[int] = []
            memory = mmap.mmap(-1, LAYOUT.itemsize, tagname=self.handle)
        else:
            self.descriptors = [int(handle) if handle else _nameless_file(LAYOUT.itemsize)]
            self.handle = str(self.descriptors[0])
            memory = mmap.mmap(self.descriptors[0], LAYOUT.itemsize)
        whole = np.frombuffer(memory, LAYOUT)[0]
        self.loop, self.supervisor, self.view = whole["loop"], whole["supervisor"], whole["view"]
        self._film, self._film_cursors = whole["film"], whole["film_cursors"]
        self.rings = {name: Ring(whole[name], whole[f"{name}_cursors"]) for name in TABLES}

    def film(self) -> Ring:
        """Pictures, once the loop has given their format. Each tile says whose it is, and where it was cut from."""
        rows, columns, colours, depth, tiles = self.loop["film_format"]
        fields = [("frame", int), ("tiles", int, (tiles, 3)), ("image", f"u{depth}", (rows, columns, colours))]
        dtype = np.dtype(fields, align=True)
        slots = self._film[: min(FILM_BYTES // dtype.itemsize, 4096) * dtype.itemsize]
        return Ring(slots.view(dtype), self._film_cursors)

    def close(self) -> None:
        """No more children will be started."""
        while self.descriptors:
            os.close(self.descriptors.pop())


def _nameless_file(size: int) -> int:
    if sys.platform == "linux":
        # Not os.memfd_create, which conda's builds of Python lack.
        descriptor: int = ctypes.CDLL(None).memfd_create(b"closedloop", 0)
    else:
        with tempfile.TemporaryFile() as file:
            descriptor = os.dup(file.fileno())
    os.set_inheritable(descriptor, False)
    os.ftruncate(descriptor, size)
    return descriptor
