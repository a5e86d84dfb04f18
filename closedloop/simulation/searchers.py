"""The three searchers of Pang et al. (2018), in their wind tunnel. Inside, lengths are in metres; the wind blows to +x.

The plume is the one that the authors' code gives for their 0.3 m/s experiment.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d

from closedloop.records import Floats, Rows
from closedloop.simulation import infotaxis

Flight = tuple[Rows, Rows, Rows]
"""Times, places in millimetres, and concentrations."""

LOW, HIGH = np.array([-0.3, -0.15, -0.15]), np.array([1.0, 0.15, 0.15])
PEAK, THRESHOLD, MIDDLE, SIGMA = 194.4, 10.0, np.array([-0.0169, -0.0244]), np.array([0.0139, 0.0241])
FLIGHTS, FLIGHT_S = 3000, 10.0
"""Each starts at a random place. The paper took starts and lengths from real flights."""
STEP_S, TURNING_S, NOISE, CASTING = 0.01, 0.42, 1.9, 0.25
SURGE, SURGE_S = 0.8, 0.07
PRIOR, CROSSING, MEMORY_S = 5.0**2, 2.0**2, 10.0
CONFIDENCE = 3.0
"""k*, which the paper does not give. This makes the first turn about as large as the surge-cast searcher's."""
SMOOTH_STEPS = 3
"""Of a path on the lattice, as in the authors' code."""


def concentration(places: Floats) -> Floats:
    return np.asarray(PEAK * np.exp(-0.5 * (((places[..., 1:] - MIDDLE) / SIGMA) ** 2).sum(axis=-1)))


def _walk(seed: int, infers: bool) -> Iterator[Flight]:
    """A correlated random walk that casts about a line. At each peak of odor it surges, or else updates that line."""
    random, steps = np.random.default_rng(seed), round(FLIGHT_S / STEP_S)
    place, velocity, path = (
        random.uniform(LOW, HIGH, (FLIGHTS, 3)),
        np.zeros((FLIGHTS, 3)),
        np.empty((steps, FLIGHTS, 3)),
    )
    line, variance = np.zeros((FLIGHTS, 2)), np.full(FLIGHTS, PRIOR)
    (rise, surge, last), has_peaked = np.zeros((3, FLIGHTS)), np.zeros(FLIGHTS, bool)
    for row in path:
        toward = line - place[:, 1:]
        upwind = CONFIDENCE / variance**2 if infers else surge
        force = np.c_[-upwind, CASTING * toward / np.linalg.norm(toward, axis=1, keepdims=True)]
        velocity += STEP_S / TURNING_S * (random.normal(0, NOISE, place.shape) + force - velocity)
        place = place + STEP_S * velocity
        inside = place.clip(LOW, HIGH)
        row[:], velocity = 2 * inside - place, np.where(inside == place, velocity, -velocity)
        place, odor = row, concentration(row)
        is_peak = (odor > THRESHOLD) & (odor <= last) & ~has_peaked
        last, has_peaked = odor, (odor > THRESHOLD) & (has_peaked | is_peak)
        fade = np.exp(-STEP_S / SURGE_S)  # two equal stages make the alpha function
        rise = rise + is_peak * SURGE * np.e
        rise, surge = fade * rise, fade * (surge + rise * STEP_S / SURGE_S)
        if infers:
            gain = is_peak * variance / (variance + CROSSING)
            line = (line + gain[:, None] * (place[:, 1:] - line)) * (1 - STEP_S / MEMORY_S)
            variance = variance * (1 - gain) + (PRIOR - variance) * STEP_S / MEMORY_S
    for own in path.swapaxes(0, 1):
        yield np.arange(steps) * STEP_S, 1000 * own, concentration(own)


def _seek(seed: int) -> Iterator[Flight]:
    shape, steps = np.round((HIGH - LOW) / infotaxis.CELL).astype(int), round(FLIGHT_S / infotaxis.STEP_S)
    cells = LOW + infotaxis.CELL * (np.moveaxis(np.indices(shape), 0, -1) + 0.5)
    search = partial(infotaxis.search, concentration(cells) > THRESHOLD, steps=steps)
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        visits = list(threads.map(search, np.random.default_rng(seed).integers(shape, size=(FLIGHTS, 3))))
    for path in (cells[*visited.T] for visited in visits):
        smooth = gaussian_filter1d(path, SMOOTH_STEPS, axis=0, mode="nearest")
        yield np.arange(steps) * infotaxis.STEP_S, 1000 * smooth, concentration(path)


SEARCHERS: dict[str, Callable[[int], Iterator[Flight]]] = {
    "surge-cast": partial(_walk, infers=False),
    "centerline-inferring": partial(_walk, infers=True),
    "infotaxis": _seek,
}
