import pytest

from closedloop.rig import Levels
from closedloop_devices.lights import SimulatedLight


def levels(calibration, **settings):
    return Levels(SimulatedLight(calibration=calibration, **settings), 255)


@pytest.mark.parametrize(("w_m2", "code"), [(0, 0), (1.35, 64), (3.85, 191), (5, 255), (99, 255), (-1, 0)])
def test_a_level_takes_the_nearest_code(w_m2, code):
    assert levels([[0, 0], [0.5, 2.7], [1, 5]]).code_for(w_m2) == code


def test_rounding_never_passes_the_limit():
    limited = levels([[1, 5]], max_w_m2=2.015)
    assert 1.99 < limited.w_m2[limited.code_for(2.015)] <= 2.015


def test_dark_is_no_drive_even_where_the_led_has_a_threshold():
    assert levels([[0, 0], [0.2, 0], [1, 5]]).code_for(0) == 0


def test_no_drive_goes_beyond_what_was_measured():
    assert levels([[0.4, 2]]).code_for(5) == 102
