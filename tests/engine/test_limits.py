import cv2
import numpy as np
import pytest

import closedloop
from closedloop.files import grids

HEAD = 'name = "p"\nduration_s = 1000\n'
NOISE = '[cue.a]\nkind = "white_noise"\nhigh_w_m2 = 1\n'


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (HEAD.replace("1000", "1e9"), "172800"),
        (HEAD + "animals = 51", "50"),
        (HEAD + NOISE + "rate_hz = 1e9", "20,000,000"),
        (HEAD + NOISE + "rate_hz = 1\nrepeat_s = 1e-7", "20,000,000"),
        (HEAD + "x = " + "[" * 40 + "]" * 40, "nested"),
        (HEAD + "x = " + "[" * 9999 + "]" * 9999, "nested"),
        (HEAD + "[schedule]\nrepeats = 9999\n[conditions]\n" + "".join(f"c{n} = []\n" for n in range(11)), "100,000"),
        (HEAD + '[cue.a]\nkind = "field"\nshape = "map"\npeak_w_m2 = 1\nfile = "m.png"', "cells"),
    ],
    ids=range(8),
)
def test_a_protocol_past_a_limit_is_refused(write, monkeypatch, text, limit):
    monkeypatch.setattr(grids, "MOST_CELLS", 99)
    write("m.png", cv2.imencode(".png", np.zeros((10, 10), np.uint8))[1].tobytes())
    with pytest.raises(closedloop.InputError, match=limit):
        closedloop.load_protocol(write("p.toml", text))


def test_a_tracker_for_too_many_larvae_is_refused():
    with pytest.raises(closedloop.InputError, match="1000"):
        closedloop.Tracker(0.09, animals=10**9)
