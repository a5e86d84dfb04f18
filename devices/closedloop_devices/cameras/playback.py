"""Deliver frames that exist ahead of time as a camera would: each at its moment, and never a stale one."""

from collections.abc import Callable, Iterable, Iterator

from closedloop_devices.clock import Clock


def play(
    times_s: Iterable[float],
    period_s: float,
    clock: Clock,
    start_s: float,
    prepare: Callable[[], None] | None = None,
) -> Iterator[tuple[int, float]]:
    """Yield each frame's number and time when it is due. `prepare` is called first, for those not skipped."""
    asked_s = due_s = start_s
    for number, time_s in enumerate(times_s):
        due_s = start_s + time_s
        if due_s + period_s <= asked_s:
            continue
        if prepare:
            prepare()
        if clock.now() < due_s:
            clock.sleep_until(due_s)
            asked_s = clock.now()
            if due_s + period_s <= asked_s:
                continue
        yield number, due_s
        asked_s = clock.now()
    clock.sleep_until(due_s + period_s)
