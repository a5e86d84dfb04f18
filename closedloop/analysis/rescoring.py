"""Score stored tracks again, by another definition or with their heads mended."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from closedloop.behavior import EVENT_NAMES, Classifier
from closedloop.records import EVENT, SIGHTING, TRACK, Quality, Rows, TurnDefinition
from closedloop.session import columns
from closedloop.session.outputs import output_folder
from closedloop.session.session import Session

LONGEST_MISTAKE_S = 10.0
"""The tracker undoes a swap within seconds, so its cause lies no further back than this."""


class Scored(NamedTuple):
    tracks: pd.DataFrame
    events: pd.DataFrame
    folder: Path | None = None


def rescore(
    session: Session, turns: TurnDefinition = "closedloop", mend_heads: bool = False, save: bool = False
) -> Scored:
    """Run the live classifier over the tracks. With `save`, the two tables go into the session's `derived/`."""
    is_whole = session.tracks["frame"].isin(session.frames["frame"]).to_numpy()  # a killed run's last may not be
    tracks, sightings, words = session.tracks[is_whole], _sightings(session)[is_whole], columns.vocabulary(session.info)
    if mend_heads:
        for rows in tracks.groupby("animal").indices.values():
            sightings[rows] = _mended(sightings[rows], tracks["t_s"].to_numpy()[rows])
    rescored, events = classify_all(
        sightings,
        tracks["frame"].to_numpy(),
        session.frames["frame"].to_numpy(),
        session.frames["t_s"].to_numpy(),
        turns,
    )
    tables = [columns.to_table(rows, words).to_pandas() for rows in (rescored, events)]
    others = session.events[~session.events["event"].isin(EVENT_NAMES)]
    ends_s = others[others["event"].isin(["end", "left", "empty"])].set_index("arena")["detected_s"]
    in_time = tables[1][~(tables[1]["detected_s"] >= tables[1]["arena"].map(ends_s).astype(float))]
    merged = pd.concat([others, in_time]).sort_values("detected_s", kind="stable", ignore_index=True)
    if not save:
        return Scored(tables[0], merged)
    with output_folder(session.path / "derived" / (turns + "-mended" * mend_heads)) as folder:
        columns.write_frame(tables[0], folder / "tracks.csv")
        columns.write_frame(merged, folder / "events.csv")
    return Scored(tables[0], merged, folder)


def classify_all(
    sightings: Rows, frame_of: Rows, frames: Rows, times_s: Rows, turns: TurnDefinition
) -> tuple[Rows, Rows]:
    """Tracks and events, from sightings that are in order of `frame_of`."""
    tracks, events, bounds = np.zeros(len(sightings), TRACK), [], np.searchsorted(frame_of, [frames, frames + 1])
    classifier = Classifier(np.diff(bounds, axis=0).max(initial=1), turns)
    for frame, t_s, first, last in zip(frames.tolist(), times_s.tolist(), *bounds.tolist(), strict=True):
        tracks[first:last], new = classifier.update(sightings[first:last], frame, t_s)
        events += new
    return tracks, np.array(events, EVENT)


def _sightings(session: Session) -> Rows:
    tracks, events = session.tracks, session.events
    sightings = np.zeros(len(tracks), SIGHTING)
    for name in set(tracks) & set(SIGHTING.names or ()) - {"arena", "quality"}:
        sightings[name] = tracks[name]
    sightings["arena"] = pd.Index([arena["name"] for arena in session.info["arenas"]]).get_indexer(tracks["arena"])
    sightings["quality"] = pd.Index([quality.name.lower() for quality in Quality]).get_indexer(tracks["quality"])
    swaps = events[events["event"] == "head_swap"]
    swapped = list(zip(swaps["animal"], swaps["detected_s"], strict=True))
    sightings["swapped"] = pd.MultiIndex.from_frame(tracks[["animal", "t_s"]]).isin(swapped) if swapped else False
    return sightings


def _mended(sightings: Rows, times_s: Rows) -> Rows:
    """Carry each change of mind back to where the ends were likeliest confused: a gap, or else the tightest curl."""
    for swap in np.flatnonzero(sightings["swapped"]):
        first = int(np.searchsorted(times_s, times_s[swap] - LONGEST_MISTAKE_S))
        before = sightings[first:swap]
        spans = np.hypot(before["head_x_mm"] - before["tail_x_mm"], before["head_y_mm"] - before["tail_y_mm"])
        gaps = np.flatnonzero(before["quality"] != Quality.OK)
        wrong = before[gaps[-1] + 1 if len(gaps) else spans.argmin() if len(spans) else 0 :]
        for axis in "xy":
            head, tail = f"head_{axis}_mm", f"tail_{axis}_mm"
            wrong[head], wrong[tail] = wrong[tail].copy(), wrong[head].copy()
        sightings["swapped"][swap] = False
        sightings["swapped"][swap - len(wrong)] = True
    return sightings
