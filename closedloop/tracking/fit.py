"""Fit the bodies of touching larvae to the one outline that they share.

Each is a midline with its usual widths. The outline pulls it sideways, and its tips slide it along. A part that lies
within another larva feels nothing, and follows the rest.
"""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import NODES
from closedloop.tracking.body import midline_length
from closedloop.tracking.geometry import clamp, cross, dot, norm, unit
from closedloop.tracking.patch import value_at
from closedloop.tracking.state import LAST, MID

ROUNDS = 4
POINTS_A_LARVA = 40
UNSEEN = 1e9


@kernel
def nearest(larva: Record, point: complex) -> tuple[float, int, float, complex]:
    """How far a point is outside the body; and the segment, the share along it and the offset from it."""
    midline, least, best, best_share, best_offset = larva.body.midline, 1e18, 0, 0.0, 0j
    for node in range(LAST):
        along, offset = midline[node + 1] - midline[node], point - midline[node]
        share = clamp(dot(offset, along) / (dot(along, along) + 1e-12), 0.0, 1.0)
        offset -= along * share
        if dot(offset, offset) < least:
            least, best, best_share, best_offset = dot(offset, offset), node, share, offset
    widths = larva.usual_widths
    return (
        least**0.5 - (widths[best] + (widths[best + 1] - widths[best]) * best_share) / 2,
        best,
        best_share,
        best_offset,
    )


@kernel
def gap_to_others(work: Record, larvae: Array, member: int, point: complex) -> float:
    least = UNSEEN
    for other in range(work.touching):
        if other != member:
            least = min(least, nearest(larvae[work.party[other]], point)[0])
    return least


@kernel
def fit(work: Record, larvae: Array, t_s: float) -> None:
    for member in range(work.touching):
        larva = larvae[work.party[member]]
        ahead = larva.speed * min(t_s - larva.seen_s, 1.0)
        _slide(work, larva.body, ahead, ahead)
    for _ in range(ROUNDS):
        _feel_outline(work, larvae)
        for member in range(work.touching):
            _bend(work, larvae[work.party[member]])
        for member in range(work.touching):
            _meet_tips(work, larvae, member)


@kernel
def _feel_outline(work: Record, larvae: Array) -> None:
    """Each point of the outline draws the nearest body to it, and pushes away any that reaches past it."""
    for member in range(work.touching):
        larva = larvae[work.party[member]]
        larva.pull[:], larva.grip[:] = 0, 0
    for index in range(0, work.points, max(work.points // (POINTS_A_LARVA * work.touching), 1)):
        point, least = work.outline[index], UNSEEN
        for member in range(work.touching):
            larva = larvae[work.party[member]]
            is_near = norm(point - larva.body.midline[MID]) < larva.usual_length
            work.gaps[member] = nearest(larva, point)[0] if is_near else UNSEEN
            least = min(least, work.gaps[member])
        for member in range(work.touching):
            if work.gaps[member] <= max(least, 0.0) < UNSEEN:
                _feel_point(larvae[work.party[member]], point)


@kernel
def _feel_point(larva: Record, point: complex) -> None:
    gap, node, share, offset = nearest(larva, point)
    midline, radius = larva.body.midline, larva.usual_widths[MID] / 2
    side = cross(unit(midline[node + 1] - midline[node]), unit(offset))
    weight = 1 / (1 + (gap / radius) ** 2) if gap > 0 else 1.0  # what is far off may be something else
    for near, part in ((node, 1 - share), (node + 1, share)):
        larva.pull[near] += part * weight * side * gap
        larva.grip[near] += part * weight * side * side


@kernel
def _bend(work: Record, larva: Record) -> None:
    """Move each node as its own and its neighbours' pulls say, and ease the kinks where nothing grips it."""
    midline, moved = larva.body.midline, work.nodes
    for node in range(NODES):
        pull, grip = 0.0, 0.02
        for other in range(NODES):
            weight = 1 / (1 + (other - node) ** 2) ** 2
            pull, grip = pull + weight * larva.pull[other], grip + weight * larva.grip[other]
        tangent = unit(midline[min(node + 1, LAST)] - midline[max(node - 1, 0)])
        moved[node] = midline[node] + 1j * tangent * (pull / grip)
    for node in range(1, LAST):
        midline[node] = moved[node] + ((moved[node - 1] + moved[node + 1]) * 0.5 - moved[node]) * (
            0.3 / (1 + larva.grip[node])
        )
    for tip, inward in ((0, 1), (LAST, -1)):
        straight = 2 * midline[tip + inward] - midline[tip + 2 * inward]
        midline[tip] = moved[tip] + (straight - moved[tip]) * 0.4


@kernel
def _meet_tips(work: Record, larvae: Array, member: int) -> None:
    larva = larvae[work.party[member]]
    front, back = _room(work, larvae, member, 0, 1), _room(work, larvae, member, LAST, -1)
    shortfall = larva.usual_length - midline_length(larva.body)
    if front == UNSEEN and back == UNSEEN:
        front = back = shortfall / 2
    elif front == UNSEEN:
        front = shortfall - back
    elif back == UNSEEN:
        back = shortfall - front
    excess = front + back - shortfall
    excess -= clamp(excess, -0.2 * larva.usual_length, 0.12 * larva.usual_length)
    if excess > 0 and front > back:
        front -= excess
    elif excess > 0:
        back -= excess
    else:
        front, back = front - excess / 2, back - excess / 2
    _slide(work, larva.body, front, -back)


@kernel
def _room(work: Record, larvae: Array, member: int, tip: int, inward: int) -> float:
    """How far beyond a tip the blob ends, or UNSEEN if what ends there is another larva."""
    larva = larvae[work.party[member]]
    midline, step = larva.body.midline, larva.usual_length / 40
    outward, room = unit(midline[tip] - midline[tip + inward]), 0.0
    if value_at(work, midline[tip]) <= work.level:
        while room > -8 * step and value_at(work, midline[tip] + outward * (room - step)) <= work.level:
            room -= step
        return float(room - step / 2)
    while value_at(work, midline[tip] + outward * (room + step)) > work.level:
        room += step
        if room > 8 * step:
            return UNSEEN
    is_anothers = gap_to_others(work, larvae, member, midline[tip] + outward * room) < step
    return UNSEEN if is_anothers else room + step / 2


@kernel
def _slide(work: Record, body: Record, front: float, back: float) -> None:
    """Move each end forwards along the midline by so much, and space the nodes evenly again."""
    midline, length = body.midline, midline_length(body)
    segment, passed = 0, 0.0
    for node in range(NODES):
        wanted = -front + (length + front - back) * node / LAST
        while segment < LAST - 1 and passed + norm(midline[segment + 1] - midline[segment]) < wanted:
            passed += norm(midline[segment + 1] - midline[segment])
            segment += 1
        work.nodes[node] = midline[segment] + unit(midline[segment + 1] - midline[segment]) * (wanted - passed)
    for node in range(NODES):
        midline[node] = work.nodes[node]
