from types import SimpleNamespace

import numpy as np

from closedloop.loop.arena import Arena
from closedloop.loop.lighting import Lighting, Link, Output
from closedloop.rig import Levels
from closedloop_devices.lights import SimulatedLight


def test_a_slow_link_gets_the_newest_level_and_never_a_backlog():
    arena, clock, codes = Arena(0, 10, True, 10), SimpleNamespace(t_s=0.0), []
    arena.start(0)
    rising = SimpleNamespace(mix=lambda t_s, pose, events: (t_s, np.inf))
    levels, light = (
        Levels(SimulatedLight(calibration=[[1, 1]]), 1000),
        SimpleNamespace(write=codes.append, is_busy=bool, gives_receipts=False),
    )
    lighting = Lighting([Output(arena, 0, rising, levels, light, Link(), 0.02)], lambda: clock.t_s)
    for millisecond in range(1000):
        clock.t_s = millisecond / 1000
        lighting.update(True)
    arrives_s, _, _, w_m2, *_ = np.array(lighting.sent).T
    assert 45 < len(codes) <= 51
    assert (arrives_s - w_m2).max() < 2 * 0.021
