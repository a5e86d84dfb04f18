"""The loop's process. A frame thread and an edge thread do the work, and the main thread sees that it ends dark."""

import gc
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from closedloop.errors import InputError, RunFailed
from closedloop.loop.family import Parent, leave, raise_priority
from closedloop.loop.shared import Phase, Shared
from closedloop_devices.clock import RealClock

if TYPE_CHECKING:
    from closedloop.loop.plan import Plan
    from closedloop.loop.step import Step
    from closedloop_devices.cameras import Camera, Image

BEAT_S, LOOK_S = 0.05, 0.04
STUCK_BEATS = 6
"""A cue that has not answered after this many has hung."""
STALLED_S = 3.0
"""A camera has stopped once it is this late."""


class Loop:
    def __init__(self, shared: Shared) -> None:
        self._shared, self._status, self._rings = shared, shared.loop, dict(shared.rings)
        self._status["pid"] = os.getpid()
        self._go, self._ending = threading.Event(), threading.Event()
        self._first_word = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._requests: dict[str, Callable[[str], None]] = {"go": lambda detail: self._go.set()}

    def obey(self, order: str, detail: str) -> None:
        if order in self._requests:
            self._requests[order](detail)
            return
        if order == "gone":
            self._end("failed", "The supervisor's process died.")
        else:
            self._end("aborted", detail)
        if self._status["phase"] == Phase.STARTING:  # nothing is lit, and compiling may take a while yet
            leave()

    def _end(self, status: str, reason: str, trace: str = "") -> None:
        """The first cause is the one recorded."""
        with self._first_word:
            if not self._ending.is_set():
                self._status["reason"], self._status["trace"], self._status["status"] = (
                    reason,
                    trace[-8000:],
                    status,
                )
                self._ending.set()
        self._go.set()

    def _fail(self, error: BaseException, status: str = "failed") -> None:
        from closedloop_devices.settings import DeviceError

        if isinstance(error, InputError | DeviceError):
            self._end(status, str(error), "".join(traceback.format_exception(error.__cause__ or error)))
        else:
            reason = str(error) if isinstance(error, RunFailed) else f"The loop raised {error!r}."
            self._end("failed", reason, "".join(traceback.format_exception(error)))

    def run(self, load_plan: Callable[[], "Plan"], when_ready: Callable[[], object] | None = None) -> None:
        """Once all is open and dark, it calls `when_ready`, or else waits to be told to go."""
        with ExitStack() as stack:
            try:
                step, begin = self._prepare(load_plan(), stack)
            except BaseException as error:
                return self._fail(error, "refused")
            self._status["phase"] = Phase.READY
            try:
                (when_ready or self._go.wait)()
                if not self._ending.is_set():
                    begin()
            except BaseException as error:
                self._fail(error)
            self._darken(step)
            if any(thread.name != "edges" and thread.is_alive() for thread in self._threads):
                stack.pop_all()  # the camera may be in use, so let the system close it
        return None

    def _prepare(self, plan: "Plan", stack: ExitStack) -> tuple["Step", Callable[[], None]]:
        # These load or compile the kernels, which takes seconds, so they wait until orders are being heard.
        from closedloop.loop import assembly
        from closedloop.loop.edges import EdgeTimer, VirtualClock
        from closedloop_devices.ports import Ports

        clock = VirtualClock(plan.drawn and not plan.job) if plan.fast else RealClock()
        ports = stack.enter_context(Ports())
        camera, step = assembly.assemble(plan, stack, ports, self._rings, clock)
        trigger = plan.rig.start_trigger.open(ports) if plan.rig.start_trigger and not plan.fast else None
        step.warm_up(image := camera.snapshot())
        self._status["image_px"] = image.shape[1::-1] if plan.drawn else 0
        timer = EdgeTimer(step)
        self._status["duration_s"] = min(plan.protocol.duration_s, camera.duration_s)
        self._status["period_s"] = camera.period_s
        if plan.rig.video.record != "none":
            from closedloop.loop.film import Reel

            reel = Reel(plan.rig, image, self._shared)
            step.keep_picture, self._rings["film"] = reel.keep, reel.ring
        for ring in self._rings.values():
            ring.patient = plan.fast
        if isinstance(clock, VirtualClock):
            clock.step = step
        else:
            self._tune_for_latency()
        show = self._open_to_caller(plan, camera, step) if plan.watched else None
        lookouts = list(self._threads)

        def announce(origin_s: float) -> None:
            self._status["origin_s"], self._status["started_unix_s"] = origin_s, time.time() + origin_s - clock.now()

        def watch_frames() -> None:
            for thread in lookouts:
                thread.join()
            step.warm_up(camera.snapshot())  # again, since the dish may have been put in only now
            triggered_s = step.await_trigger(trigger) if trigger else None
            start_s = clock.now() + (0.0 if plan.fast else 0.005)  # time for both threads to settle
            step.start(start_s, plan.waits_for_pose, announce, triggered_s)
            if plan.fast:
                clock.sleep_until(start_s)
            else:
                self._spawn("edges", timer.run)
            for frame in camera.frames(clock, start_s):
                if self._ending.is_set() or not step.on_frame(frame):
                    return self._end("complete", "")
                if not plan.fast:
                    timer.notice_frame()
                if show:
                    show(frame.image)
            return self._end("complete", "The recording ended.")

        def tend() -> None:
            step.tend(BEAT_S / 10)
            timer.notice_frame()

        def begin() -> None:
            self._spawn("frames", watch_frames)
            self._guard(step, camera, None if plan.fast else tend)

        return step, begin

    def _open_to_caller(self, plan: "Plan", camera: "Camera", step: "Step") -> Callable[["Image"], None]:
        """Take the operator's requests, and show the dish until the start. Gives what shows each frame after it."""
        from closedloop.loop.view import Lookout, View
        from closedloop.tracking import Tracker

        view, tracker = View(self._shared), step.eyes
        assert isinstance(tracker, Tracker)
        lookout = Lookout(tracker, plan.rig.tracking.animals * len(plan.arenas))
        self._requests["swap"] = lambda animal: tracker.swap(int(animal))
        self._requests["note"] = lambda detail: step.note(float(detail.split()[0]), detail.partition(" ")[2])

        def look_out() -> None:
            while not self._go.wait(LOOK_S):
                if view.is_wanted:
                    view.give(image := camera.snapshot(), lookout.look(image))

        self._spawn("lookout", look_out)
        return lambda image: view.give(image, tracker.bodies()) if view.is_wanted else None

    def _tune_for_latency(self) -> None:
        for ring in self._rings.values():
            ring.touch()
        gc.collect()
        gc.freeze()  # so that no collection during the run has much to look through
        sys.setswitchinterval(0.0005)
        self._status["priority"] = raise_priority()

    def _spawn(self, name: str, work: Callable[[], None]) -> None:
        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._fail(error)

        self._threads.append(thread := threading.Thread(target=guarded, name=name, daemon=True))
        thread.start()

    def _guard(self, step: "Step", camera: "Camera", tend: Callable[[], None] | None) -> None:
        """Beat for the supervisor, and end a run that has stopped moving. Counting beats forgives a paused machine."""
        last_updates = last_frames = stuck = stalled = 0
        while not self._ending.wait(BEAT_S):
            self._status["beats"] += 1
            if tend:
                tend()
            waits = sum(ring.waits for ring in self._rings.values())
            stuck = stuck + 1 if step.lock.locked() and step.updates + waits == last_updates else 0
            stalled = stalled + 1 if step.frames + waits == last_frames else 0
            last_updates, last_frames = step.updates + waits, step.frames + waits
            if self._status["halt"]:
                self._end("aborted", str(self._status["halt"]))
            elif stuck >= STUCK_BEATS:
                self._end("failed", f"A cue or a light gave no answer for {stuck * BEAT_S:.1f} s.", self._stacks())
            elif stalled * BEAT_S > STALLED_S + camera.period_s:
                self._end("failed", f"The camera gave no frame for {stalled * BEAT_S:.0f} s.", self._stacks())

    def _stacks(self) -> str:
        frames = sys._current_frames()
        return "\n".join(
            f"The {thread.name} thread was here:\n" + "".join(traceback.format_stack(frames[thread.ident]))
            for thread in self._threads
            if thread.ident in frames
        )

    def _darken(self, step: "Step") -> None:
        """Only if this goes cleanly does it say so. Otherwise the supervisor forces the lights dark as well."""
        had_lock = step.lock.acquire(timeout=0.1)  # and keeps it, so that no frame follows
        try:
            step.lighting.close()
            if had_lock:
                step.log_changes()
                self._status["phase"] = Phase.ENDED
        except Exception as error:
            if self._status["status"] == "complete":
                self._status["status"], self._status["reason"] = "failed", str(error)


def main() -> None:
    parent = Parent()
    loop, job = Loop(parent.shared), parent.job()
    parent.listen(loop.obey)
    try:
        loop.run(lambda: pickle.loads(job))
    finally:
        leave()


if __name__ == "__main__":
    main()
