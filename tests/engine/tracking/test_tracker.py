import cv2
import numpy as np
import pytest

from closedloop import InputError, Tracker
from tests.rigs import simulated_frames

FPS = 20
SMALL = {"width_px": 400, "height_px": 400}


@pytest.fixture(scope="module")
def film():
    return [(frame.copy(), midline) for frame, midline in simulated_frames(300, FPS, **SMALL)]


def point(poses, name):
    return poses[f"{name}_x_mm"] + 1j * poses[f"{name}_y_mm"]


def follow(frames, **settings):
    tracker = Tracker(**{"mm_per_px": 0.09} | settings)
    return np.concatenate([tracker.update(frame, number / FPS) for number, frame in enumerate(frames)])


@pytest.mark.parametrize(
    ("convert", "settings"),
    [
        (lambda frame: frame, {}),
        (lambda frame: 255 - frame, {"polarity": "dark"}),
        (lambda frame: frame.astype(np.uint16) * 16, {}),
        (lambda frame: frame.astype(np.uint16) * 257, {}),
        (lambda frame: np.dstack([frame] * 3), {}),
        (lambda frame: frame[:, ::-1], {"mirrored": True}),
        (lambda frame: frame.repeat(3, 0).repeat(3, 1), {"mm_per_px": 0.03}),
        (lambda frame: np.broadcast_to(frame, frame.shape), {}),
    ],
    ids=["plain", "dark", "12 bits", "16 bits", "colour", "mirrored", "close-up", "read-only"],
)
def test_it_finds_both_ends_to_within_a_pixel(film, convert, settings):
    poses, truth = follow((convert(frame) for frame, _ in film), **settings), np.array([line for _, line in film])
    assert len(poses) == len(film)
    for name, node in [("head", 0), ("tail", -1)]:
        assert np.median(abs(point(poses, name) - truth[:, node])[3 * FPS :]) < 0.09
    assert abs(point(poses, "head") - truth[:, 0])[3 * FPS :].max() < 0.3


def test_the_head_is_empty_until_it_is_known(film):
    poses = follow(frame for frame, _ in film[:60])
    assert np.isnan(poses["head_x_mm"][0]) and np.isfinite(poses["centroid_x_mm"][0])
    assert np.isfinite(poses["head_x_mm"][-1])


def test_a_lost_larva_keeps_its_row_and_is_found_again_elsewhere(film):
    empty = np.min([frame for frame, _ in film[::40]], axis=0) + 4
    frames = [frame for frame, _ in film[:80]] + [empty] * 40 + [frame for frame, _ in film[200:]]
    poses = follow(frames)
    assert np.isnan(poses["centroid_x_mm"][80:120]).all()
    assert np.isfinite(poses["centroid_x_mm"][120:]).all()
    assert abs(point(poses, "head")[-1] - film[-1][1][0]) < 0.2
    assert set(poses["animal"]) == {0}


def test_a_drop_that_it_has_slipped_onto_is_given_up_for_the_larva(film):
    x_px, y_px = film[79][1].mean().real / 0.09 + 200, 200 - film[79][1].mean().imag / 0.09
    wet = [cv2.circle(frame.copy(), (int(x_px), int(y_px)), 9, int(frame.max()), -1) for frame, _ in film[160:]]
    poses = follow([frame for frame, _ in film[:80]] + wet)
    assert abs(point(poses, "head")[-1] - film[-1][1][0]) < 0.2


def test_a_larva_that_rests_keeps_its_identity_and_its_head(film):
    frames = [frame for frame, _ in film]
    poses = follow(frames[:80] + frames[79:80] * 20 * FPS + frames[80:])
    assert set(poses["animal"]) == {0} and not poses["swapped"].any()
    assert abs(point(poses, "head")[80 : 80 + 20 * FPS] - film[79][1][0]).max() < 0.2


def test_a_leak_of_the_stimulus_does_not_move_the_head(film):
    steady = follow(frame for frame, _ in film)
    leaky = follow((frame * 1.3 + 30).astype(np.uint8) if n % 7 < 3 else frame for n, (frame, _) in enumerate(film))
    assert np.nanmax(abs(point(steady, "head") - point(leaky, "head"))) < 0.03


def test_an_empty_dish_gives_no_animal():
    noise = np.random.default_rng(0).normal(40, 5, (30, 300, 300)).astype(np.uint8)
    assert len(follow(noise)) == 0


@pytest.mark.parametrize(
    ("settings", "image", "complaint"),
    [
        ({"mm_per_px": 11}, None, "Check mm_per_px"),
        ({"mm_per_px": 0.1, "polarity": "white"}, None, "polarity"),
        ({"mm_per_px": 0.1}, np.zeros((99, 99)), "uint8 or uint16"),
    ],
)
def test_bad_input_is_named(settings, image, complaint):
    with pytest.raises(InputError, match=complaint):
        Tracker(**settings).update(image, 0)
