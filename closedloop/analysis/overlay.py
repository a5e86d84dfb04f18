"""A recording with what was tracked drawn on it."""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from closedloop.files.mistakes import checked
from closedloop.rig import Rig
from closedloop.session.outputs import output_folder
from closedloop.session.session import Session
from closedloop.session.video import VideoFile
from closedloop_devices.cameras import Image
from closedloop_devices.cameras.recordings import open_recording

COLOURS = {"ok": (115, 158, 0), "no_head": (167, 121, 204), "contact": (0, 159, 230)}
HEAD, LABEL = (0, 94, 213), (233, 180, 86)
"""Okabe and Ito's, as blue, green and red."""
FINE = 4
"""Binary places in the coordinates that OpenCV is given."""


def write_overlay(session: Session) -> Path | None:
    """For a session whose camera was a recording."""
    rig, tracks, frames = checked(Rig, session.info["rig"]), session.tracks, session.frames
    fps = (len(frames) - 1) / frames["t_s"].iloc[-1] if len(frames) > 1 else 1.0
    by_frame, rows = tracks.groupby("frame").indices, tracks.to_records()
    with (
        closing(open_recording(Path(session.info["rig"]["camera"]["path"]), False)) as recording,
        output_folder(session.path) as folder,
        VideoFile(folder / "overlay", fps) as video,
    ):
        gain = 1.0 if recording.first.dtype == np.uint8 else 255 / max(int(recording.first.max()), 1)
        for number, _ in zip(range(len(frames)), recording.advance(), strict=False):
            image = cv2.convertScaleAbs(recording.image(), alpha=gain)
            image = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
            for row in rows[by_frame.get(number, [])]:
                if row["quality"] in COLOURS:
                    _draw(image, rig, row)
            video.write(image)
    return video.path


def _draw(image: Image, rig: Rig, row: np.record) -> None:
    body_mm = np.array([[row[f"{point}_{axis}_mm"] for point in ("head", "mid", "tail")] for axis in "xy"])
    points = np.transpose(rig.to_px(row["arena"], body_mm[0], body_mm[1], image.shape))
    head, mid, tail = np.nan_to_num(points * 2**FINE).round().astype(np.int32)
    radius = max(round(rig.tracking.body_length_mm / rig.mm_per_px / 20 * 2**FINE), 2 * 2**FINE)
    if np.isfinite(points).all():
        cv2.polylines(image, [np.array([head, mid, tail])], False, COLOURS[row["quality"]], 1, cv2.LINE_AA, FINE)
        cv2.circle(image, head.tolist(), radius, HEAD, -1, cv2.LINE_AA, FINE)
    else:
        cv2.circle(image, mid.tolist(), radius, COLOURS[row["quality"]], -1, cv2.LINE_AA, FINE)
    label = f"{row['animal']} {row['state'] if isinstance(row['state'], str) else row['quality']}".replace("_", " ")
    place = ((mid + 4 * radius) >> FINE).tolist()
    cv2.putText(image, label, place, cv2.FONT_HERSHEY_SIMPLEX, 0.4, LABEL, 1, cv2.LINE_AA)
