"""Which end is the head. Continuity carries the belief from frame to frame; travel, shape and casts move it."""

from closedloop.compiled import Record, kernel
from closedloop.tracking.body import copy_body, reverse
from closedloop.tracking.geometry import clamp, cross, dot, norm, unit
from closedloop.tracking.state import LAST, MID

INTERVAL_S = 0.1
"""Evidence is weighed no more often than this, so that it counts the same at every frame rate."""
SURE = 1.5
CERTAIN = 24.0
"""Belief stops here, which outlasts backing up by two body lengths."""
SHAKEN = 4.0
"""It falls to this whenever the ends may have been confused, so that a mistake is undone within a stride or two."""
PER_BODY_LENGTH = 12.0
PER_RADIAN = 2.0
PER_TAPER_S = 10.0
PER_CROOK_S = 3.0


@kernel
def begin(larva: Record, t_s: float) -> None:
    larva.belief, larva.head_known = 0.0, False
    resume(larva, larva.body, t_s)


@kernel
def resume(larva: Record, body: Record, t_s: float) -> None:
    """After a contact or a loss."""
    larva.belief, larva.weighed_s = min(larva.belief, SHAKEN), t_s
    copy_body(body, larva.weighed)


@kernel
def notice_confusion(larva: Record, body: Record) -> None:
    """In a tight curl the ends meet, and after a jump either could be the other."""
    now, before = body.midline, larva.body.midline
    kept = norm(now[0] - before[0]) + norm(now[LAST] - before[LAST])
    exchanged = norm(now[0] - before[LAST]) + norm(now[LAST] - before[0])
    if exchanged < 3 * kept or body.length < 0.65 * larva.usual_length:
        larva.belief = min(larva.belief, SHAKEN)


@kernel
def turn_round(larva: Record) -> None:
    reverse(larva.body)
    reverse(larva.weighed)
    larva.belief, larva.speed, widths = -larva.belief, -larva.speed, larva.usual_widths
    for node in range(MID):
        widths[node], widths[LAST - node] = widths[LAST - node], widths[node]


@kernel
def obey_operator(larva: Record) -> None:
    """Not if it has just changed its mind by itself."""
    if larva.overruled and larva.head_known and not larva.swapped:
        turn_round(larva)
        larva.belief, larva.swapped = CERTAIN, True
    larva.overruled = False


@kernel
def weigh(larva: Record, t_s: float) -> None:
    elapsed_s = t_s - larva.weighed_s
    if elapsed_s < INTERVAL_S - 1e-3:
        return
    body, before = larva.body, larva.weighed
    travel, casting = _travel(body, before), _casting(body, before)
    is_bending = _bend(body, 0, MID, LAST) > _bend(before, 0, MID, LAST)  # either end can be the one that straightens
    evidence = (
        PER_BODY_LENGTH * travel
        + PER_RADIAN * casting * (1.3 if is_bending else 0.6)
        + (PER_TAPER_S * _taper(body) + PER_CROOK_S * _crook(body)) * min(elapsed_s, 1.0)
    )
    larva.belief = clamp(larva.belief + evidence, -CERTAIN, CERTAIN)
    if larva.belief < -SURE:
        turn_round(larva)
        larva.swapped = larva.head_known
    larva.head_known = larva.head_known or larva.belief > SURE
    larva.weighed_s = t_s
    copy_body(body, before)


@kernel
def _travel(body: Record, before: Record) -> float:
    """Body lengths crawled towards the first node."""
    axis = unit(body.midline[MID - 2] - body.midline[MID + 2])
    return clamp(dot(body.centroid - before.centroid, axis) / body.length, -0.3, 0.3)


@kernel
def _casting(body: Record, before: Record) -> float:
    """How much further the first end has swung than the last, in radians."""
    return _swing(body, before, 0, MID - 1) - _swing(body, before, LAST, MID + 1)


@kernel
def _swing(body: Record, before: Record, tip: int, root: int) -> float:
    now, then = body.midline[tip] - body.midline[root], before.midline[tip] - before.midline[root]
    return min(abs(cross(unit(then), unit(now))), 0.5)


@kernel
def _taper(body: Record) -> float:
    """How much narrower the first end is than the last."""
    front = body.widths[1] + body.widths[2] + body.widths[3]
    back = body.widths[LAST - 1] + body.widths[LAST - 2] + body.widths[LAST - 3]
    return clamp((back - front) / (back + front + 1e-12), -0.15, 0.15)


@kernel
def _crook(body: Record) -> float:
    """How much more the first half is bent than the last, in radians. A larva bends its front more often."""
    return clamp(_bend(body, 0, 2, MID) - _bend(body, LAST, LAST - 2, MID), -0.6, 0.6)


@kernel
def _bend(body: Record, tip: int, joint: int, root: int) -> float:
    midline = body.midline
    return norm(unit(midline[tip] - midline[joint]) - unit(midline[joint] - midline[root]))
