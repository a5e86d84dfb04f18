"""One dish during a run: when it starts and ends, and the pose that its cues see."""

import math
from collections.abc import Sequence

from closedloop.records import INSTANT_S, NOBODY, Event, Pose, Quality
from closedloop.stimulus.context import Stage

_OK, _LOST = int(Quality.OK), int(Quality.LOST)
LONGEST_WAIT_S = 60.0
"""For a starting pose."""


class Arena:
    def __init__(self, index: int, duration_s: float, alone: bool, left_after_s: float) -> None:
        self.index = index
        self.start_s = self.end_s = math.inf
        self.is_over = False
        self.pose: Pose | None = None
        """Its one animal, with what is unknown filled in from the past. Always None for a group."""
        self.events: Sequence[Event] = ()
        """Those of the last frame."""
        self.news: list[Event] = []
        """Its own events, not yet logged."""
        self.stage = Stage()
        self._duration_s, self._alone, self._left_after_s = duration_s, alone, left_after_s
        self._whole: Pose | None = None
        self._seen_s: float | None = None

    def start(self, t_s: float) -> None:
        self.start_s, self.end_s = t_s, t_s + self._duration_s
        self.news.append(Event(t_s, t_s, self.index, NOBODY, "start"))

    def observe(self, t_s: float, poses: Sequence[Pose], events: Sequence[Event]) -> None:
        if t_s >= self.end_s - INSTANT_S:
            return self._end(self.end_s, t_s, "end")
        self.events = events
        if self.start_s == math.inf:
            self._wait(t_s, poses)
        for pose in poses:
            if pose.quality != _LOST:
                self._seen_s = t_s
                if self._alone:
                    self.pose = pose if pose.quality == _OK else self._with_last_head(pose)
                    self._whole = pose if pose.quality == _OK else self._whole
                return None
        return self._miss(t_s)

    def _wait(self, t_s: float, poses: Sequence[Pose]) -> None:
        """Start with the first whole pose, which places the fields."""
        self.stage.start_pose = next((pose for pose in poses if pose.quality == _OK), None)
        if self.stage.start_pose:
            self.start(t_s)
        elif t_s >= LONGEST_WAIT_S:
            self._end(t_s, t_s, "empty")

    def date_cue_events(self, t_s: float) -> None:
        animal = self.pose.animal if self.pose else NOBODY
        self.news += [Event(t_s, t_s, self.index, animal, *said) for said in self.stage.said]
        self.stage.said.clear()
        if self.stage.is_done:
            self.end_s = min(self.end_s, t_s)

    def _with_last_head(self, pose: Pose) -> Pose:
        """While the head is unknown, each end keeps its last offset from the centroid."""
        x_mm, y_mm, last = pose.centroid_x_mm, pose.centroid_y_mm, self._whole
        if last is None:
            return pose._replace(head_x_mm=x_mm, head_y_mm=y_mm, tail_x_mm=x_mm, tail_y_mm=y_mm)
        x_mm, y_mm = x_mm - last.centroid_x_mm, y_mm - last.centroid_y_mm
        return pose._replace(
            head_x_mm=last.head_x_mm + x_mm,
            head_y_mm=last.head_y_mm + y_mm,
            tail_x_mm=last.tail_x_mm + x_mm,
            tail_y_mm=last.tail_y_mm + y_mm,
        )

    def _miss(self, t_s: float) -> None:
        """A lost animal is not a stimulus, so its pose is held. A group never ends for those that are lost."""
        if self.pose and self.pose.quality != _LOST:
            self.pose = self.pose._replace(quality=_LOST)
        if self._seen_s is None and t_s >= self._left_after_s:
            self._end(t_s, t_s, "empty")
        elif self._seen_s is not None and self._alone and t_s - self._seen_s >= self._left_after_s:
            self._end(t_s, t_s, "left")

    def _end(self, end_s: float, t_s: float, event: str) -> None:
        self.end_s, self.is_over = end_s, True
        self.news.append(Event(end_s, t_s, self.index, NOBODY, event))
