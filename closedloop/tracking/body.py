"""From an outline to a larva's two ends, its midline and its widths."""

from closedloop.compiled import Record, kernel
from closedloop.records import NODES
from closedloop.tracking.outline import index_at, perimeter, point_at, wrapped
from closedloop.tracking.state import LAST, RING, clamp, copy_box, cross, dot, norm, unit

REACH = 5
"""Ring points to each side over which a corner is judged: a quarter of the body's length."""
LOPSIDED = 10
"""How many ring points the ends may be from opposite. A curl makes the inner side less than half the outer."""
BLUNTING = 0.25
"""Cells by which the blur of a sharp image draws a tip's outline inwards."""
CONTINUITY = 0.6
"""The most that an end's last place counts for, against a sharpness of 2 for a needle and 1 for a right angle."""


@kernel
def measure(work: Record, head: complex, tail: complex, continuity: float) -> None:
    """Complete `work.body`. With `continuity`, its ends are drawn to where `head` and `tail` are expected."""
    body = work.body
    _score_ring(work, head, tail, continuity)
    head_index, tail_index = _best_pair(work)
    spacing = perimeter(work) / RING
    head_at, head_tip = _tip(work, head_index * spacing)
    tail_at, tail_tip = _tip(work, tail_index * spacing)
    one_side = wrapped(work, tail_at - head_at)
    other_side = perimeter(work) - one_side
    for node in range(1, LAST):
        here = point_at(work, head_at + one_side * node / LAST)
        opposite = point_at(work, head_at - other_side * node / LAST)
        body.midline[node] = (here + opposite) * 0.5
        body.widths[node] = norm(here - opposite)
    body.midline[0], body.midline[LAST] = head_tip, tail_tip
    body.length = midline_length(body)


@kernel
def midline_length(body: Record) -> float:
    length = 0.0
    for node in range(LAST):
        length += norm(body.midline[node + 1] - body.midline[node])
    return length


@kernel
def _score_ring(work: Record, head: complex, tail: complex, continuity: float) -> None:
    ring = work.ring
    for i in range(RING):
        ring[i] = point_at(work, perimeter(work) * i / RING)
    near = (0.12 * perimeter(work)) ** 2
    for i in range(RING):
        arriving = ring[i] - ring[i - REACH]
        leaving = ring[i + REACH - RING] - ring[i]
        turn = 1 - dot(arriving, leaving) / ((dot(arriving, arriving) * dot(leaving, leaving)) ** 0.5 + 1e-12)
        sharpness = turn if cross(arriving, leaving) > 0 else -turn
        to_head, to_tail = ring[i] - head, ring[i] - tail
        work.head_score[i] = sharpness + continuity * near / (near + dot(to_head, to_head))
        work.tail_score[i] = sharpness + continuity * near / (near + dot(to_tail, to_tail))
        work.tail_score[i + RING] = work.tail_score[i]


@kernel
def _best_pair(work: Record) -> tuple[int, int]:
    """The two sharpest places that are roughly opposite."""
    best, best_head, best_tail = -1e9, 0, 0
    scores = work.head_score
    for head in range(RING):
        if scores[head] < scores[head - 1] or scores[head] < scores[head + 1 - RING]:
            continue
        for offset in range(-LOPSIDED, LOPSIDED + 1):
            tail = head + RING // 2 + offset
            score = scores[head] + work.tail_score[tail] - 0.5 * (offset / LOPSIDED) ** 2
            if score > best:
                best, best_head, best_tail = score, head, tail
    return best_head, best_tail


@kernel
def _tip(work: Record, distance: float) -> tuple[float, complex]:
    """Refine an end: the middle of the part of the outline that reaches furthest out. Also how far along it lies."""
    reach = perimeter(work) * REACH / RING
    depth = max(0.02 * perimeter(work), 0.8)
    tip, outward = point_at(work, distance), 0j
    for _ in range(2):
        distance = wrapped(work, distance)
        outward = unit(2 * tip - point_at(work, distance - reach) - point_at(work, distance + reach))
        first = index_at(work, wrapped(work, distance - reach / 2))
        count = max(int(work.points * REACH / RING), 2) + 2
        furthest = -1e9
        for step in range(count):
            furthest = max(furthest, dot(work.outline[(first + step) % work.points] - tip, outward))
        total, middle, along = 1e-12, 0j, 0.0
        for step in range(count):
            index = (first + step) % work.points
            point = work.outline[index] - tip
            stretch = work.arc[index + 1] - work.arc[index - 1] if index else 2 * work.arc[1]
            weight = max(dot(point, outward) - furthest + depth, 0.0) * stretch
            total += weight
            middle += point * weight
            along += weight * (wrapped(work, work.arc[index] - distance + reach) - reach)
        middle *= 1 / total
        tip += middle + outward * (furthest - dot(middle, outward))
        distance += along / total
    return distance, tip + outward * BLUNTING


@kernel
def reverse(body: Record) -> None:
    for node in range(NODES // 2):
        other = LAST - node
        body.midline[node], body.midline[other] = body.midline[other], body.midline[node]
        body.widths[node], body.widths[other] = body.widths[other], body.widths[node]


@kernel
def copy_body(source: Record, target: Record) -> None:
    for node in range(NODES):
        target.midline[node], target.widths[node] = source.midline[node], source.widths[node]
    target.centroid, target.area, target.length = source.centroid, source.area, source.length
    target.contrast = source.contrast
    copy_box(source.box, target.box)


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
