"""Crossings of a plume, cut from trajectories, with the heading around each (Pang et al. 2018)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.ndimage import uniform_filter1d

from closedloop.description import Description, NonNegative, Positive
from closedloop.records import Floats

STEPS, STEPS_BEFORE = 50, 15
MARGIN_SHARE, THRESHOLD_SHARE = 0.3 / 1.3, 0.05


class Settings(Description):
    """The defaults are the paper's, for flies."""

    threshold: Positive | None = None
    """Of concentration. By default a twentieth of the highest."""
    heading_deg: tuple[NonNegative, NonNegative] = (60, 120)
    """The headings from upwind at which a crossing counts."""
    margin_mm: NonNegative | None = None
    """Left out at the upwind and downwind ends of the tracks. By default 23% of their span, as 30 cm were of 130."""
    after_s: Positive = 1.0
    """The models are fitted at 0.3 of this, and early and late are compared from 0.3 to 0.8 of it."""
    smooth_s: NonNegative = 0.0
    """Positions are averaged over this long."""
    early: int = Field(2, ge=1)
    """How many of a trajectory's crossings are early."""


class Trajectory(NamedTuple):
    name: str
    times_s: Floats
    places_mm: Floats
    """A row for each time: downwind, and then one or two axes across."""
    concentrations: Floats


class Crossings(NamedTuple):
    table: pd.DataFrame
    """Those that count."""
    lags_s: Floats
    headings_deg: Floats
    """For each, at each lag. NaN outside the track, and once the animal is in the plume again."""
    found: int


def downwind(places_mm: Floats, wind_deg: float) -> Floats:
    turned = (places_mm[:, 0] + 1j * places_mm[:, 1]) * np.exp(-1j * np.radians(wind_deg))
    return np.column_stack([turned.real, turned.imag, places_mm[:, 2:]])


def _headings_deg(path: Trajectory, smooth_s: float) -> Floats:
    """Between the velocity and upwind. NaN where the animal is unseen or still."""
    is_seen, headings = np.isfinite(path.places_mm).all(axis=1), np.full(len(path.times_s), np.nan)
    if is_seen.sum() > 2:
        times_s, places_mm = path.times_s[is_seen], path.places_mm[is_seen]
        width = 1 + 2 * int(smooth_s / np.median(np.diff(times_s)) / 2)
        velocity = np.gradient(uniform_filter1d(places_mm, width, axis=0, mode="nearest"), times_s, axis=0)
        angles = np.degrees(np.arctan2(np.linalg.norm(velocity[:, 1:], axis=1), -velocity[:, 0]))
        headings[is_seen] = np.where(velocity.any(axis=1), angles, np.nan)
    return headings


def find_crossings(paths: Iterable[Trajectory], settings: Settings) -> Crossings:
    """Each is timed at its peak, and numbered among all of its trajectory's, whether or not those count."""
    paths = [path for path in paths if np.isfinite(path.places_mm).any()]
    lags_s, rows, curves = np.arange(-STEPS_BEFORE, STEPS + 1) * settings.after_s / STEPS, [], []
    highest = max((np.nan_to_num(path.concentrations).max() for path in paths), default=0)
    for path in paths:
        times_s, concentrations = path.times_s, np.nan_to_num(path.concentrations)
        is_in = concentrations > (settings.threshold or THRESHOLD_SHARE * highest)
        entries, exits = np.flatnonzero(np.diff(is_in, prepend=False, append=False)).reshape(-1, 2).T
        headings = _headings_deg(path, settings.smooth_s) if len(entries) else times_s
        for number, (entry, leaving, again_s) in enumerate(
            zip(entries, exits, np.r_[times_s[entries[1:]], np.inf], strict=False), 1
        ):
            peak = entry + concentrations[entry:leaving].argmax()
            at_s = times_s[peak] + lags_s
            curves.append(np.where(at_s < again_s, np.interp(at_s, times_s, headings, np.nan, np.nan), np.nan))
            rows.append(
                (
                    path.name,
                    number,
                    times_s[peak] - times_s[0],
                    path.places_mm[peak, 0],
                    concentrations[peak],
                    headings[peak],
                )
            )
    table = pd.DataFrame(rows, columns=["trajectory", "number", "t_s", "downwind_mm", "peak", "heading_deg"])
    ends_mm = np.array([end(path.places_mm[:, 0]) for path in paths for end in (np.nanmin, np.nanmax)])
    ends_mm = ends_mm if paths else np.zeros(1)
    margin_mm = MARGIN_SHARE * np.ptp(ends_mm) if settings.margin_mm is None else settings.margin_mm
    is_inside = table["downwind_mm"].between(ends_mm.min() + margin_mm, ends_mm.max() - margin_mm)
    counts = (is_inside & table["heading_deg"].between(*settings.heading_deg)).to_numpy()
    table = table[counts].assign(is_late=lambda kept: kept["number"] > settings.early).reset_index(drop=True)
    return Crossings(table, lags_s.round(9), np.reshape(curves, (-1, len(lags_s)))[counts], len(rows))
