import math

import pytest

from closedloop.loop.arena import Arena
from closedloop.records import Pose, Quality


def pose(x_mm, quality=Quality.OK):
    head = (x_mm + 2, 1.0) if quality == Quality.OK else (math.nan, math.nan)
    return Pose(0, 0, 0, 0, x_mm, 0, *head, x_mm, 0, x_mm - 2, 0, 0, 0, 0, 0, quality)


@pytest.fixture
def arena():
    arena = Arena(0, 100, True, 10)
    arena.start(0)
    arena.observe(1, [pose(5)], [])
    return arena


def test_an_unknown_head_keeps_its_last_offset_from_the_centroid(arena):
    arena.observe(2, [pose(8, Quality.NO_HEAD)], [])
    assert (arena.pose.head_x_mm, arena.pose.head_y_mm) == (10, 1)


def test_a_lost_animal_holds_its_pose_until_it_has_left(arena):
    arena.observe(10.9, [pose(math.nan, Quality.LOST)], [])
    assert (arena.pose.head_x_mm, arena.is_over) == (7, False)
    arena.observe(11, [pose(math.nan, Quality.LOST)], [])
    assert arena.is_over and arena.news[-1].event == "left"
