"""The loop's step: camera -> tracking -> behavior -> stimulus -> calibration -> light."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from closedloop.behavior import Classifier
from closedloop.errors import RunFailed
from closedloop.loop.arena import LONGEST_WAIT_S, Arena
from closedloop.loop.lighting import Lighting
from closedloop.records import NOBODY, Event, Pose, Quality, Rows
from closedloop_devices.cameras import Frame, Image
from closedloop_devices.clock import Clock

_new_pose = tuple.__new__


class Log(Protocol):
    """Where the rows of one table go."""

    def append(self, row: tuple[Any, ...]) -> None: ...

    def extend(self, rows: Rows) -> None: ...


class Eyes(Protocol):
    """The tracker, or what stands in for it."""

    def look(self, image: Image, t_s: float) -> Rows: ...

    def reset(self) -> None: ...


class Step:
    def __init__(
        self,
        eyes: Eyes,
        classifier: Classifier,
        arenas: Sequence[Arena],
        lighting: Lighting,
        logs: Mapping[str, Log],
        clock: Clock,
    ) -> None:
        self.lighting = lighting
        self.lock = threading.Lock()
        """Held while the lights and the logs are in use."""
        self.frames = self.updates = 0
        self.has_frame = False
        """One has come, and its light is not yet set."""
        self.keep_picture: Callable[[Frame, Rows], None] | None = None
        self.eyes, self._classifier, self._clock, self._logs = eyes, classifier, clock, logs
        self._arenas, self._playing = arenas, list(arenas)
        self._last_frame, self._first_frame_s = -1, 0.0
        self._on_start: Callable[[float], None] | None = None

    def warm_up(self, image: Image) -> None:
        """Find the animals afresh before the start, so that the first frame is as quick as the rest."""
        self.eyes.reset()
        for _ in range(2):
            sightings = self.eyes.look(image, 0.0)
        self._classifier.update(sightings[:0], 0, 0.0)

    def await_trigger(self, edge_s: Callable[[], float | None]) -> float:
        while True:
            with self.lock:
                self.frames += 1  # no frame is due yet
                self.updates += 1
                if (found_s := edge_s()) is not None:
                    return found_s
            time.sleep(0.001)

    def start(
        self,
        first_frame_s: float,
        waits_for_pose: bool,
        on_start: Callable[[float], None],
        triggered_s: float | None = None,
    ) -> None:
        """Begin the stimulus at this reading of the clock, or with the first whole pose. `on_start` is told which."""
        self.lighting.origin_s = self._first_frame_s = first_frame_s

        def announce(origin_s: float) -> None:
            if triggered_s is not None:
                self._arenas[0].news.append(Event(triggered_s - origin_s, 0.0, NOBODY, NOBODY, "start_trigger"))
            on_start(origin_s)

        if waits_for_pose:
            self._on_start = announce
            return
        for arena in self._arenas:
            arena.start(0.0)
        self.lighting.next_s = 0.0
        announce(first_frame_s)

    def _still_waiting(self, frame: Frame, sightings: Rows) -> bool:
        if self._on_start and (sightings["quality"] == Quality.OK).any():
            self.lighting.origin_s = frame.exposed_s
            self._on_start(frame.exposed_s)
            self._on_start = None
            return False
        if frame.exposed_s - self._first_frame_s > LONGEST_WAIT_S:
            raise RunFailed(f"The field is placed by the larva, and none showed its head in {LONGEST_WAIT_S:g} s.")
        self._last_frame = frame.number
        self.frames += 1
        return True

    def on_frame(self, frame: Frame) -> bool:
        """False once every arena is over."""
        self.has_frame = True
        sightings = self.eyes.look(frame.image, frame.exposed_s - self._first_frame_s)
        if self._on_start and self._still_waiting(frame, sightings):
            return True
        t_s = frame.exposed_s - self.lighting.origin_s
        tracks, events = self._classifier.update(sightings, frame.number, t_s)
        with self.lock:
            self._observe(t_s, [_new_pose(Pose, row) for row in tracks.tolist()], events)
            self.lighting.update(True)
            latency_s, self.has_frame = self._clock.since(frame.ready_s), False
            self._log_frame(frame.number, t_s, latency_s, tracks, events)
        if self.keep_picture and self._playing:
            self.keep_picture(frame, tracks)
        return bool(self._playing)

    def on_edge(self) -> None:
        with self.lock:
            self.lighting.update(False)
            self.log_changes()

    def tend(self, patience_s: float) -> None:
        """While a cue hangs this does nothing, so a board with a watchdog goes dark."""
        if self.lock.acquire(timeout=patience_s):
            try:
                self.lighting.tend()
            finally:
                self.log_changes()
                self.lock.release()

    def note(self, t_s: float, text: str) -> None:
        """From any thread. It is logged with the next frame."""
        now_s = self._clock.now() - self.lighting.origin_s
        self._arenas[0].news.append(Event(t_s, now_s, NOBODY, NOBODY, "note", detail=text))

    def _observe(self, t_s: float, poses: list[Pose], events: list[Event]) -> None:
        if len(self._arenas) == 1:
            return self._arenas[0].observe(t_s, poses, events)
        poses_in: list[list[Pose]] = [[] for _ in self._arenas]
        for pose in poses:
            poses_in[pose.arena].append(pose)
        for arena in self._playing:
            here = [event for event in events if event.arena == arena.index] if events else events
            arena.observe(t_s, poses_in[arena.index], here)
        return None

    def _log_frame(self, number: int, t_s: float, latency_s: float, tracks: Rows, events: list[Event]) -> None:
        self._playing = [arena for arena in self._playing if not arena.is_over]
        for event in events:
            if not self._arenas[event.arena].is_over:
                self._logs["events"].append(event)
        self.log_changes()
        if len(self._playing) < len(self._arenas):
            tracks = tracks[[not self._arenas[arena].is_over for arena in tracks["arena"]]]
        if self._playing:
            self._logs["tracks"].extend(tracks)
            self._logs["frames"].append((number, t_s, latency_s * 1000, number - self._last_frame - 1))
        self._last_frame = number
        self.frames += 1

    def log_changes(self) -> None:
        """Log what was sent to the lights, and what the arenas and their cues have to say."""
        self.updates += 1
        sent = self.lighting.sent
        while sent:
            self._logs["light"].append(sent.pop(0))
        while self.lighting.readings:
            self._logs["photodiode"].append(self.lighting.readings.pop(0))
        for arena in self._arenas:
            while arena.news:
                self._logs["events"].append(arena.news.pop(0))
