"""Find a known larva again, in a window around where it last was."""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import NODES, Quality
from closedloop.tracking import head
from closedloop.tracking.body import CONTINUITY, copy_body, likeness, measure
from closedloop.tracking.contact import gather, share
from closedloop.tracking.outline import is_cut_off, trace, widen
from closedloop.tracking.patch import cut, place, ranked, value_at
from closedloop.tracking.state import LAST, MID, clamp, copy_box, dot, norm, unit

EDGE = 0.4
"""The outline's level, as a share of the body's contrast. It is under a half because the head is translucent."""
FASTEST_LENGTHS_S = 1.0
"""About the speed of the head in a cast. A faster one costs only a second, wider window."""
MEMORY_S = 5.0
STEADY_CELLS = 0.7
"""A tip that moves by less is only partly followed, since noise in its place would become flicker in the light."""


@kernel
def follow(image: Array, background: Array, work: Record, larvae: Array, index: int, t_s: float) -> bool:
    """Update a larva from this frame, and any that it touches. False if it is not where it was."""
    larva, body = larvae[index], work.body
    last, blob = larva.body, larva.blob
    margin = 2.5 + larva.usual_length * min(FASTEST_LENGTHS_S * (t_s - larva.seen_s), 0.7)
    place(work, blob.left - margin, blob.top - margin, blob.right + margin, blob.bottom + margin)
    cut(image, background, work, larva.usual_contrast)
    seed, contrast = _brightest_nodes(work, last)
    if contrast < 0.3 * larva.usual_contrast or not trace(work, seed, EDGE * contrast):
        return False
    if not widen(image, background, work, seed, larva.usual_contrast) or body.area < 0.35 * larva.usual_area:
        return False
    body.contrast = contrast
    gather(work, larvae, index)
    if work.touching == 1 and not is_cut_off(work):
        shift = body.centroid - last.centroid
        measure(work, last.midline[0] + shift, last.midline[LAST] + shift, CONTINUITY)
        growth = body.area / larva.usual_area
        if growth < 1.4 or (likeness(body, work.scene.body_length) > 0.6 and (growth < 1.7 or larva.measured_s < 3)):
            _accept(work.scene, larva, body, t_s)
            return True
    return share(work, larvae, t_s)


@kernel
def _accept(scene: Record, larva: Record, body: Record, t_s: float) -> None:
    """Take `body` as the larva's shape at `t_s`."""
    last, elapsed_s = larva.body, t_s - larva.seen_s
    if larva.measured_s < 0:  # until now it was only a guess within a clump
        larva.likeness, larva.measured_s = likeness(body, scene.body_length), 0.0
    if larva.doubtful:
        larva.animal, larva.doubtful = scene.next_animal, False
        scene.next_animal += 1
    if larva.quality == Quality.CONTACT.value or larva.quality == Quality.LOST.value:
        head.resume(larva, body, t_s)
    else:
        head.notice_confusion(larva, body)
        ahead = dot(body.centroid - last.centroid, unit(body.midline[MID - 2] - body.midline[MID + 2]))
        larva.speed += (ahead - larva.speed * elapsed_s) / max(elapsed_s, 1.0)
        for tip in (0, LAST):
            moved = body.midline[tip] - last.midline[tip]
            body.midline[tip] -= moved * (1 - clamp(dot(moved, moved) / STEADY_CELLS**2, 0.15, 1.0))
    _learn_shape(larva, body, elapsed_s)
    copy_body(body, last)
    copy_box(body.box, larva.blob)
    larva.seen_s, larva.alone_s, larva.buried_s = t_s, t_s, 0.0
    if not larva.has_moved:
        larva.has_moved = min(_wander(larva, 0), _wander(larva, 1)) > 0.2 * larva.usual_length
    head.weigh(larva, t_s)
    larva.quality = Quality.OK.value if larva.head_known else Quality.NO_HEAD.value


@kernel
def _learn_shape(larva: Record, body: Record, elapsed_s: float) -> None:
    """Quickly at first, since it may have been seen only in part."""
    larva.measured_s += elapsed_s
    share = min(elapsed_s / (min(larva.measured_s / 2, MEMORY_S) + 1e-9), 1.0)
    larva.usual_area += share * (body.area - larva.usual_area)
    larva.usual_length += share * (body.length - larva.usual_length)
    larva.usual_contrast += share * (body.contrast - larva.usual_contrast)
    for node in range(NODES):
        larva.usual_widths[node] += share * (body.widths[node] - larva.usual_widths[node])


@kernel
def _wander(larva: Record, first: int) -> float:
    """How far either end is from where it was first seen, for one pairing of the ends."""
    midline, ends = larva.body.midline, larva.first_ends
    return max(norm(midline[0] - ends[first]), norm(midline[LAST] - ends[1 - first]))


@kernel
def _brightest_nodes(work: Record, last: Record) -> tuple[complex, float]:
    """A point on the body, near its middle if may be, and the body's contrast now. A glint or two does not count."""
    samples = work.samples[: LAST - 1]
    seed, best = 0j, -1e9
    for node in range(1, LAST):
        value = samples[node - 1] = value_at(work, last.midline[node])
        merit = min(value, last.contrast) * (1 - 0.1 * abs(node - MID))
        if merit > best:
            seed, best = last.midline[node], merit
    return seed, ranked(samples, len(samples) - 3)
