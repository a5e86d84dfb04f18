"""What must follow the loop's end, however it ended. The supervisor does it, or the caller if that has died too."""

import contextlib
import math
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from closedloop.errors import RunFailed
from closedloop.loop.dark import STILL_ON, force_dark
from closedloop.loop.shared import Phase, Shared
from closedloop.records import NOBODY, Event
from closedloop_devices.lights import OutputSettings
from closedloop_devices.plates import PlateSettings

if TYPE_CHECKING:
    from closedloop.loop.plan import Plan


@dataclass(frozen=True)
class Orders:
    """What the supervisor is told."""

    out: Path
    info: dict[str, Any]
    inputs: dict[str, bytes]
    outputs: dict[tuple[int, str], OutputSettings]
    """By arena and channel."""
    plate: PlateSettings | None
    watched: bool

    @classmethod
    def of(cls, plan: "Plan", out: Path) -> "Orders":
        outputs = {
            (index, channel): output
            for index, arena in enumerate(plan.arenas)
            for channel, output in plan.rig.outputs_in(arena.name).items()
        }
        plate = None if plan.fast else plan.rig.temperature
        return cls(out.expanduser().resolve(), plan.describe(), plan.files(), outputs, plate, plan.watched)

    def described(self, shared: Shared) -> dict[str, Any]:
        """What `session.json` begins with, once the camera is open."""
        return self.info | {"image_px": shared.loop["image_px"].tolist()}


def ensure_dark(shared: Shared, orders: Orders) -> None:
    """If the loop did not turn its lights off, do so. It must be dead."""
    if shared.loop["phase"] != Phase.READY:
        return
    outputs = orders.outputs if orders.info["clock"] == "real" else dict.fromkeys(orders.outputs)
    failure = force_dark(outputs, lambda place: _log_dark(shared, orders, *place))
    if failure:
        shared.loop["status"], shared.loop["reason"] = "failed", f"{STILL_ON} {shared.loop['reason'] or failure}"
    shared.loop["phase"] = Phase.ENDED


def _log_dark(shared: Shared, orders: Orders, arena: int, channel: str) -> None:
    sent_s, lights = _now_s(shared, orders), orders.info["arenas"][arena]["channels"]
    t_s = sent_s + orders.outputs[arena, channel].write_s
    if channel in lights:
        _log(shared, "light", (t_s, arena, orders.info["channels"].index(channel), 0.0, 0.0, sent_s, False))
    else:
        _log(shared, "events", Event(t_s, sent_s, arena, NOBODY, "ttl", 0, channel))


def blame(shared: Shared, reason: str, status: str = "failed") -> None:
    """Give a reason for the end, unless the loop gave one."""
    if not shared.loop["status"]:
        shared.loop["status"], shared.loop["reason"] = status, reason


def log_fault(shared: Shared, orders: Orders) -> None:
    if shared.loop["status"] == "failed":
        t_s = _now_s(shared, orders)
        _log(shared, "events", Event(t_s, t_s, NOBODY, NOBODY, "fault", math.nan, str(shared.loop["reason"])))


def conclude(shared: Shared) -> None:
    from closedloop.session import writer  # slow to import, and the light must not wait for that

    loop = shared.loop
    started = datetime.fromtimestamp(loop["started_unix_s"], UTC) if loop["started_unix_s"] else None
    writer.conclude(
        Path(shared.supervisor["folder"]),
        str(loop["status"]),
        str(loop["reason"]),
        str(loop["trace"]),
        started,
        bool(loop["priority"]),
    )


def _now_s(shared: Shared, orders: Orders) -> float:
    if orders.info["clock"] == "real" and shared.loop["started_unix_s"]:
        return float(time.perf_counter() - shared.loop["origin_s"])
    rows = [shared.rings[name].last for name in ("light", "frames")]
    return max((float(row["t_s"]) for row in rows if row is not None), default=0.0)


def _log(shared: Shared, table: str, row: tuple[Any, ...]) -> None:
    with contextlib.suppress(RunFailed):  # the ring is full, which is then the recorded reason
        shared.rings[table].append(row)
