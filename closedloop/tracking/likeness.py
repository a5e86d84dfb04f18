"""How much a shape looks like a larva."""

from closedloop.compiled import Record, kernel
from closedloop.tracking.geometry import clamp, norm, unit
from closedloop.tracking.state import LAST


@kernel
def likeness(body: Record, body_length: float) -> float:
    """From 0 to 1, how much a shape is a larva: about the right length, and a spindle a fifth as wide as long."""
    middle = (body.widths[4] + body.widths[5] + body.widths[6]) / 3
    stretched = max(body.length, (body.area / 0.17) ** 0.5)  # one that contracts keeps its area
    size = _plateau(min(stretched, max(body.length, body_length)) / body_length, 0.45, 0.8, 1.25, 1.9)
    stoutest = 0.42 if body.length < 0.85 * body_length else 0.3
    slender = _plateau(middle / body.length, 0.07, 0.14, stoutest, 0.55)
    filled = _plateau(body.area / (body.length * middle), 0.45, 0.65, 0.9, 1.25)
    return size * slender * filled * (0.35 + 0.65 * _grace(body, middle))


@kernel
def _grace(body: Record, middle: float) -> float:
    """Unlike a scratch or a letter, a larva tapers, and neither its width nor its course changes abruptly."""
    widths, midline, rough, wiggle = body.widths, body.midline, 0.0, 0.0
    for node in range(2, LAST - 1):
        rough += abs(widths[node - 1] - 2 * widths[node] + widths[node + 1]) / middle
        wiggle += norm(unit(midline[node + 1] - midline[node]) - unit(midline[node] - midline[node - 1]))
    blur = clamp(25 / body.length - 1, 0.0, 1.0)  # a few cells give a coarser shape
    tapered = _plateau((widths[2] + widths[LAST - 2]) / (2 * middle) - 0.08 * blur, 0.5, 0.68, 0.92, 0.99)
    return tapered * _plateau(rough - blur, -2, -1, 0.8, 1.4) * _plateau(wiggle - blur, -2, -1, 2.0, 3.5)


@kernel
def _plateau(value: float, none_below: float, full_from: float, full_to: float, none_above: float) -> float:
    rising = (value - none_below) / (full_from - none_below)
    falling = (none_above - value) / (none_above - full_to)
    return clamp(min(rising, falling), 0.0, 1.0)
