"""Larvae that touch: who shares a blob, and what can still be said of each."""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import NODES, Quality
from closedloop.tracking.body import midline_length
from closedloop.tracking.fit import fit, gap_to_others
from closedloop.tracking.geometry import norm
from closedloop.tracking.outline import encloses
from closedloop.tracking.state import FREE, LAST, MID, MOST_IN_CONTACT, copy_box, holds, is_followed

LONGEST_MERGED_S = 10.0
"""A larva that has been part of a larger shape for this long, with no other larva known there, is lost."""
LONGEST_BURIED_S = 3.0


@kernel
def gather(work: Record, larvae: Array, index: int) -> None:
    """List the larvae that lay mostly where the blob is now."""
    work.party[0], work.touching = index, 1
    for other in range(len(larvae)):
        larva = larvae[other]
        if larva.visited or other == index or not is_followed(larva) or work.touching == MOST_IN_CONTACT:
            continue
        if holds(work.body.box, larva.body.midline[MID]):
            within = 0
            for node in range(1, LAST, 2):
                within += encloses(work, larva.body.midline[node])
            if within >= 3:
                work.party[work.touching] = other
                work.touching += 1


@kernel
def share(work: Record, larvae: Array, t_s: float) -> bool:
    """Divide the blob among the party. False if it can no longer be taken to hold them."""
    first = larvae[work.party[0]]
    if work.touching == 1 and t_s - first.alone_s > LONGEST_MERGED_S:
        return False
    fit(work, larvae, t_s)
    for member in range(work.touching):
        larva = larvae[work.party[member]]
        is_buried = _is_buried(work, larvae, member)
        larva.buried_s = larva.buried_s + t_s - larva.seen_s + 1e-9 if is_buried else 0.0
        larva.doubtful |= is_buried and _has_double(work, larvae, member)
        larva.quality, larva.seen_s, larva.visited = Quality.CONTACT.value, t_s, True
        if work.touching > 1:
            larva.alone_s = t_s
        copy_box(work.body.box, larva.blob)
        describe(larva)
    _drop_surplus(work, larvae)
    return True


@kernel
def describe(larva: Record) -> None:
    """Complete a body of which only the midline was found."""
    body, weight = larva.body, 1e-12
    box, body.centroid = body.box, 0j
    box.left, box.top, box.right, box.bottom = 1 << 30, 1 << 30, 0, 0
    for node in range(NODES):
        point, width = body.midline[node], larva.usual_widths[node]
        body.widths[node], body.centroid, weight = width, body.centroid + point * width, weight + width
        box.left, box.top = min(box.left, int(point.real - width / 2)), min(box.top, int(point.imag - width / 2))
        box.right = max(box.right, int(point.real + width / 2) + 2)
        box.bottom = max(box.bottom, int(point.imag + width / 2) + 2)
    body.centroid *= 1 / weight
    body.length, body.area = midline_length(body), larva.usual_area


@kernel
def _is_buried(work: Record, larvae: Array, member: int) -> bool:
    midline = larvae[work.party[member]].body.midline
    for node in range(1, LAST, 2):  # noqa: SIM110  (compiled code has no generators)
        if gap_to_others(work, larvae, member, midline[node]) > 0:
            return False
    return True


@kernel
def _has_double(work: Record, larvae: Array, member: int) -> bool:
    """Whether another lies head on its head and tail on its tail, so that nothing tells them apart."""
    larva = larvae[work.party[member]]
    midline, near = larva.body.midline, 0.08 * larva.usual_length
    for other in range(work.touching):
        twin = larvae[work.party[other]].body.midline
        if other != member and max(norm(twin[0] - midline[0]), norm(twin[LAST] - midline[LAST])) < near:
            return True
    return False


@kernel
def _drop_surplus(work: Record, larvae: Array) -> None:
    """Larvae do not stay wholly on top of each other, so one that seems to is not there."""
    for member in range(work.touching - 1, -1, -1):
        larva = larvae[work.party[member]]
        if larva.buried_s > LONGEST_BURIED_S:
            larva.role = FREE
            for other in range(work.touching):
                larvae[work.party[other]].buried_s = 0.0
            return
