"""From an outline to a larva's two ends, its midline and its widths."""

from closedloop.compiled import Record, kernel
from closedloop.records import NODES
from closedloop.tracking.geometry import cross, dot, norm, unit
from closedloop.tracking.outline import index_at, perimeter, point_at, wrapped
from closedloop.tracking.state import LAST, RING, copy_box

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
