"""Frozen randomness.

NumPy promises that a bit generator's raw output never changes, and promises nothing for its distributions. So every
sequence here is made from raw output, one draw for each value, and does not depend on how many are asked for.
"""

import hashlib

import numpy as np

from closedloop.records import Floats


def derive(seed: int, *names: object) -> int:
    """An independent seed for one named use. It is below 2**53, so that R and MATLAB read it exactly from JSON."""
    digest = hashlib.sha256("/".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:6], "big")


def draw(seed: int, *names: object) -> float:
    """One number strictly between 0 and 1, for one named use."""
    return (derive(seed, *names) + 0.5) / 2**48


def uniform(seed: int, count: int) -> Floats:
    """The first values of the seed's sequence, strictly between 0 and 1."""
    raw = np.random.PCG64(seed).random_raw(count)
    return ((raw >> np.uint64(12)).astype(np.float64) + 0.5) / 2.0**52


def normal(seed: int, count: int) -> Floats:
    """Standard normal values, by Box and Muller. Rounding hides the last bit, in which maths libraries differ."""
    pairs = uniform(seed, 2 * count)
    values: Floats = np.sqrt(-2 * np.log(pairs[::2])) * np.cos(2 * np.pi * pairs[1::2])
    return values.round(6)
