"""Whether a run will fit on the disk."""

import math
import shutil

from closedloop.errors import InputError
from closedloop.loop.aftermath import Orders
from closedloop.loop.shared import Shared

TRACK_BYTES, LIGHT_BYTES, FRAME_BYTES = 135, 55, 30
JPEG_SHARE, LOSSLESS_SHARE = 0.2, 0.7
"""Of a noisy frame's raw size."""
SPARE_BYTES = 50_000_000


def needed_bytes(orders: Orders, shared: Shared) -> float:
    rig, (rows, columns, colours, depth, _) = orders.info["rig"], shared.loop["film_format"]
    is_lossless = rig["video"]["lossless"] or depth > 1
    picture = rows * columns * colours * depth * (LOSSLESS_SHARE if is_lossless else JPEG_SHARE)
    tables = FRAME_BYTES + len(orders.info["arenas"]) * rig["tracking"]["animals"] * TRACK_BYTES
    frames = math.ceil(shared.loop["duration_s"] / shared.loop["period_s"])
    return float(
        frames * (picture + tables + len(orders.outputs) * LIGHT_BYTES) + sum(map(len, orders.inputs.values()))
    )


def refuse_if_short(orders: Orders, shared: Shared) -> None:
    needed = needed_bytes(orders, shared) + SPARE_BYTES
    free = shutil.disk_usage(next(folder for folder in (orders.out, *orders.out.parents) if folder.exists())).free
    if needed > free:
        raise InputError(
            f"This run needs about {needed / 1e9:.2f} GB, and the disk of {orders.out} has {free / 1e9:.2f} GB free. "
            "Make room, choose another folder, or film crops in place of frames."
        )
