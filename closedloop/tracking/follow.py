"""Find a known larva again, in a window around where it last was."""

from closedloop.compiled import Array, Record, kernel
from closedloop.records import NODES, Quality
from closedloop.tracking import head
from closedloop.tracking.body import CONTINUITY, copy_body, measure
from closedloop.tracking.contact import gather, share
from closedloop.tracking.geometry import clamp, dot, unit
from closedloop.tracking.likeness import likeness
from closedloop.tracking.outline import is_cut_off, trace, widen
from closedloop.tracking.patch import cut_around, is_in_glare, ranked, value_at
from closedloop.tracking.state import LAST, MID, copy_box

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
    cut_around(image, background, work, blob, margin, larva.usual_contrast)
    seed, contrast = _brightest_nodes(work, last)
    if contrast < 0.3 * larva.usual_contrast or not trace(work, seed, EDGE * contrast):
        return False
    if not widen(image, background, work, seed, larva.usual_contrast) or body.area < 0.35 * larva.usual_area:
        return False
    body.contrast = contrast
    gather(work, larvae, index)
    if work.touching == 1 and not is_cut_off(work):
        shift = body.centroid - last.centroid
        measure_shaved(work, seed, last.midline[0] + shift, last.midline[LAST] + shift, CONTINUITY)
        is_whole = not (work.glare and _extend_hidden_tips(background, work, larva))
        if _is_one_larva(work.scene, larva, body):
            _accept(work.scene, larva, body, is_whole, t_s)
            return True
    return share(work, larvae, t_s)


@kernel
def measure_shaved(work: Record, seed: complex, head: complex, tail: complex, continuity: float) -> None:
    """A faint line that it touches drops away at a higher level. A pointed head is hardly shortened, and is kept."""
    body, level, length = work.body, work.level, 0.0
    for attempt in range(3):
        measure(work, head, tail, continuity)
        if attempt == 0 and min(body.widths[1], body.widths[LAST - 1]) < 0.4 * body.widths[MID]:
            length = body.length
            trace(work, seed, 1.55 * level)
        elif attempt == 1 and not 0.6 * length < body.length < 0.92 * length:
            trace(work, seed, level)
        else:
            return


@kernel
def _is_one_larva(scene: Record, larva: Record, body: Record) -> bool:
    growth = body.area / larva.usual_area
    if growth < 1.4:
        return True
    like = likeness(body, scene.body_length)
    if like > 0.85:  # so what was seen before was only a part of it
        larva.measured_s = min(larva.measured_s, 0.0)
    return bool(like > 0.6 and (growth < 1.7 or larva.measured_s < 3))


@kernel
def _accept(scene: Record, larva: Record, body: Record, is_whole: bool, t_s: float) -> None:
    """Take `body` as the larva's shape at `t_s`."""
    last, elapsed_s = larva.body, t_s - larva.seen_s
    if larva.measured_s < 0:  # until now it was only a guess within a clump
        larva.likeness, larva.measured_s = likeness(body, scene.body_length), 0.0
    elif larva.measured_s < MEMORY_S:
        larva.likeness += (likeness(body, scene.body_length) - larva.likeness) * elapsed_s / (elapsed_s + 0.5)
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
    if is_whole:
        _learn_shape(larva, body, elapsed_s)
    copy_body(body, last)
    copy_box(body.box, larva.blob)
    larva.seen_s, larva.alone_s, larva.buried_s = t_s, t_s, 0.0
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
def _extend_hidden_tips(background: Array, work: Record, larva: Record) -> bool:
    """A tip that ends at a bright mark goes on under it, nearly to the body's usual length. True if one does."""
    body, any_hidden = work.body, False
    for tip, inward in ((0, 1), (LAST, -1)):
        outward, hidden = unit(body.midline[tip] - body.midline[tip + 2 * inward]), 0.0
        while is_in_glare(background, work, body.midline[tip] + outward * (hidden + 1.5), larva.usual_contrast):
            any_hidden = True
            if hidden + 1 > 0.97 * larva.usual_length - body.length:
                break
            hidden += 1
        body.midline[tip] += outward * hidden
        body.length += hidden
    return any_hidden and larva.measured_s > 1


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
