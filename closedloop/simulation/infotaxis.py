"""Infotaxis (Vergassola et al. 2007) on a lattice: step to where most is expected to be learnt about the source.

The searcher believes in a turbulent plume, with the parameters of Pang et al. (2018) and of their code.
"""

import math
from functools import cache
from typing import Any

import numba
import numpy as np
from scipy.special import entr

from closedloop.compiled import Array, entry, kernel
from closedloop.records import Rows

CELL, STEP_S = 0.02, 0.06
WIND, DIFFUSIVITY, EMISSION_HZ, SIZE, LIFETIME_S = 0.3, 0.09, 1000.0, 0.002, 10_000.0
MOVES = np.r_[np.eye(3, dtype=np.int64), -np.eye(3, dtype=np.int64)]


@cache
def _tables(shape: tuple[int, ...]) -> Any:
    """The chance of a hit and its entropy, by the searcher's y and z, and flat over the source's offset, y and z."""
    along = np.arange(1 - shape[0], shape[0])[:, None, None] * CELL
    own_y, own_z, _, y, z = np.ogrid[: shape[1], : shape[2], :1, : shape[1], : shape[2]]
    apart = np.sqrt(along**2 + CELL**2 * ((y - own_y) ** 2 + (z - own_z) ** 2))
    reach = math.sqrt(DIFFUSIVITY * LIFETIME_S / (1 + WIND**2 * LIFETIME_S / (4 * DIFFUSIVITY)))
    rate_hz = (
        SIZE * EMISSION_HZ / np.where(apart, apart, np.inf) * np.exp(-along * WIND / (2 * DIFFUSIVITY) - apart / reach)
    )
    chance = -np.expm1(-rate_hz * STEP_S)
    return np.array([chance, entr(chance) + entr(1 - chance)], np.float32).reshape(2, *shape[1:], -1)


def search(is_hit: Rows, start: Rows, steps: int) -> Rows:
    """The cells that it visits."""
    path = np.tile(start, (steps, 1))
    _search(is_hit, _tables(is_hit.shape), np.full(is_hit.size, 1 / is_hit.size, np.float32), MOVES, path)
    return path


@kernel
def _entropy(chance: float) -> float:
    return -chance * math.log(chance) - (1 - chance) * math.log(1 - chance) if 0 < chance < 1 else 0.0


@kernel
def _first(shape: Any, x: int) -> int:
    """Where in a table the sources begin, for a searcher at `x`."""
    return int((shape[0] - 1 - x) * shape[1] * shape[2])


@kernel
def _expected(belief: Array, values: Array) -> float:
    total = np.float32(0)
    for cell in range(len(belief)):
        total += belief[cell] * values[cell]
    return float(total)


@kernel
def _information(tables: Array, belief: Array, shape: Any, x: int, y: int, z: int) -> float:
    """From finding the source there or not, and then from a hit or a miss."""
    here = float(belief[(x * shape[1] + y) * shape[2] + z])
    hit = _expected(belief, tables[0, y, z, _first(shape, x) :]) / (1 - here)
    return _entropy(here) + (1 - here) * _entropy(hit) - _expected(belief, tables[1, y, z, _first(shape, x) :])


@kernel
def _believe(belief: Array, chances: Array, is_hit: bool) -> None:
    base, sign, total = np.float32(not is_hit), np.float32(2 * is_hit - 1), np.float32(0)
    for cell in range(len(belief)):
        belief[cell] = max(belief[cell] * (base + sign * chances[cell]), np.float32(1e-20))
        total += belief[cell]
    for cell in range(len(belief)):
        belief[cell] *= np.float32(1) / total


@entry(
    numba.bool_[:, :, ::1], numba.float32[:, :, :, ::1], numba.float32[::1], numba.int64[:, ::1], numba.int64[:, ::1]
)
def _search(is_hit: Array, tables: Array, belief: Array, moves: Array, path: Array) -> None:
    shape = is_hit.shape
    for step in range(1, len(path)):
        (x, y, z), most = path[step - 1], -math.inf
        belief[(x * shape[1] + y) * shape[2] + z] = 0  # the source is never there
        _believe(belief, tables[0, y, z, _first(shape, x) :], is_hit[x, y, z])
        for move in moves:
            to = x + move[0], y + move[1], z + move[2]
            if min(to) >= 0 and to[0] < shape[0] and to[1] < shape[1] and to[2] < shape[2]:
                gain = _information(tables, belief, shape, to[0], to[1], to[2])
                if gain > most:
                    most, path[step, 0], path[step, 1], path[step, 2] = gain, to[0], to[1], to[2]
