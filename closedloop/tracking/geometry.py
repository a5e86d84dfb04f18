"""Points and vectors as complex numbers, for compiled code."""

import math

from closedloop.compiled import kernel


@kernel
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@kernel
def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@kernel
def norm(a: complex) -> float:
    return math.sqrt(dot(a, a))


@kernel
def unit(a: complex) -> complex:
    return a * (1 / (norm(a) + 1e-12))


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
