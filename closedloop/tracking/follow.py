"""Find a known larva again, in a window around where it last was."""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import Quality
from closedloop.tracking import head
from closedloop.tracking.body import CONTINUITY, copy_body, measure
from closedloop.tracking.outline import is_cut_off, trace
from closedloop.tracking.patch import cut, place, ranked, value_at
from closedloop.tracking.state import LAST, norm

EDGE = 0.4
"""The outline's level, as a share of the body's contrast. It is under a half because the head is translucent."""
FASTEST_LENGTHS_S = 1.0
"""About the speed of the head in a cast. A faster one costs only a second, wider window."""
MEMORY_S = 5.0


@kernel
def follow(image: Array, background: Array, work: Record, larva: Record, t_s: float) -> bool:
    """Update `larva` from this frame. False if it is not where it was."""
    last, body = larva.body, work.body
    elapsed_s = t_s - larva.seen_s
    margin = 2.5 + larva.usual_length * min(FASTEST_LENGTHS_S * elapsed_s, 0.7)
    for _ in range(2):
        box = last.box
        place(work, box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)
        cut(image, background, work, larva.usual_contrast)
        seed, contrast = _brightest_nodes(work, last)
        if contrast < 0.3 * larva.usual_contrast or not trace(work, seed, EDGE * contrast):
            return False
        if not is_cut_off(work):
            break
        margin += 0.7 * larva.usual_length
    if is_cut_off(work) or not 0.4 < body.area / larva.usual_area < 1.8:
        return False
    shift = body.centroid - last.centroid
    measure(work, last.midline[0] + shift, last.midline[LAST] + shift, CONTINUITY)
    body.contrast = contrast
    accept(larva, body, t_s)
    return True


@kernel
def accept(larva: Record, body: Record, t_s: float) -> None:
    """Take `body` as the larva's shape at `t_s`."""
    share = min((t_s - larva.seen_s) / MEMORY_S, 0.5)
    larva.usual_area += share * (body.area - larva.usual_area)
    larva.usual_length += share * (body.length - larva.usual_length)
    larva.usual_contrast += share * (body.contrast - larva.usual_contrast)
    copy_body(body, larva.body)
    larva.seen_s = t_s
    if not larva.has_moved:
        larva.has_moved = min(_wander(larva, 0), _wander(larva, 1)) > 0.2 * larva.usual_length
    head.weigh(larva, t_s)
    larva.quality = Quality.OK.value if larva.head_known else Quality.NO_HEAD.value


@kernel
def _wander(larva: Record, first: int) -> float:
    """How far either end is from where it was first seen, for one pairing of the ends."""
    midline, ends = larva.body.midline, larva.first_ends
    return max(norm(midline[0] - ends[first]), norm(midline[LAST] - ends[1 - first]))


@kernel
def _brightest_nodes(work: Record, last: Record) -> tuple[complex, float]:
    """A point on the body, and the body's contrast now. A glint or two does not count."""
    samples = work.samples[: LAST - 1]
    seed, brightest = 0j, -1e9
    for node in range(1, LAST):
        value = samples[node - 1] = value_at(work, last.midline[node])
        if value > brightest:
            seed, brightest = last.midline[node], value
    return seed, ranked(samples, len(samples) - 3)
