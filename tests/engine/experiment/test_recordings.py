import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import closedloop
from closedloop.experiment.tracking import track_all
from closedloop.loop.film import Reel
from closedloop.loop.shared import Shared
from closedloop.records import TRACK
from closedloop.session.writer import conclude
from closedloop_devices.cameras import Frame
from closedloop_devices.cameras.recordings import open_recording
from tests.rigs import firmata_light, simulated_frames, write_video
from tests.stand_ins import PWM_PINS, FirmataBoard


@pytest.fixture(scope="module")
def film():
    frames, midlines = zip(
        *((f.copy(), m) for f, m in simulated_frames(60, 10, width_px=300, height_px=280)), strict=True
    )
    return np.array(frames), np.array(midlines)


def write_stack(path, frames, **settings):
    pages = [Image.fromarray(frame) for frame in frames]
    pages[0].save(path, save_all=True, append_images=pages[1:], **settings)
    return path


def decoded(path):
    recording = open_recording(path, preload=False)
    return np.array([recording.image() for _ in recording.advance()])


def test_every_kind_of_recording_gives_the_same_track_and_a_bad_one_stops_no_other(film, tmp_path):
    frames, midlines = film
    (folder := tmp_path / "é pictures").mkdir()
    for number, frame in enumerate(frames):
        cv2.imencode(".png", frame.astype(np.uint16) * 16)[1].tofile(folder / f"f{number}.png")
    videos = [
        write_video(tmp_path / "a.mp4", frames, 10, "mp4v"),
        write_video(tmp_path / "b.mkv", frames, 10, "FFV1"),
        write_stack(tmp_path / "c.tif", frames.astype(np.uint16) * 257, compression="tiff_lzw"),
        folder,
    ]
    missing, *sessions = track_all([tmp_path / "gone.avi", *videos], 0.09, tmp_path / "out", fps=10)
    assert isinstance(missing, closedloop.InputError)
    for session in sessions:
        heads = session.tracks["head_x_mm"] + 1j * session.tracks["head_y_mm"]
        assert abs(heads - midlines[:, 0])[30:].max() < 0.2


def test_a_stack_that_is_cut_short_names_its_frame_and_keeps_the_rest(film, tmp_path):
    path = write_stack(tmp_path / "c.tif", film[0])
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * 30.5 / 60)])
    with pytest.raises(closedloop.RunFailed, match=r"c\.tif is cut short or damaged at frame 30") as failure:
        closedloop.track(path, 0.09, tmp_path, fps=10)
    assert len(closedloop.load_session(failure.value.path).tracks) == 30
    with pytest.raises(closedloop.InputError, match="--fps"):
        closedloop.track(path, 0.09, tmp_path)


def test_the_overlay_marks_the_head(film, tmp_path):
    session = closedloop.track(write_video(tmp_path / "a.avi", film[0], 10), 0.09, tmp_path, overlay=True)
    capture, head = cv2.VideoCapture(str(session.path / "derived" / "overlay.avi")), film[1][-1, 0] / 0.09
    blue, _, red = [capture.read()[1] for _ in film[0]][-1][round(139.5 - head.imag), round(149.5 + head.real)]
    assert int(red) - int(blue) > 100


@pytest.mark.parametrize("record", ["frames", "crops"])
@pytest.mark.parametrize("gain", [1, 200])
def test_each_picture_of_the_video_is_tied_to_its_frame(film, tmp_path, record, gain):
    frames = film[0] if gain == 1 else film[0].astype(np.uint16) * gain
    camera = {"driver": "video", "path": write_stack(tmp_path / "a.tif", frames), "fps": 10, "mm_per_px": 0.09}
    rig = closedloop.Rig(camera=camera, video={"record": record, "lossless": True})
    session = closedloop.run(closedloop.Protocol(name="p", duration_s=5), rig=rig, out=tmp_path, fast=True)
    table, pictures = pd.read_csv(session.path / "video.csv"), decoded(session.path / "video.mkv")
    assert session.info["video"] == {"frames": 50, "lacking": 0, "lacks": []} and list(table["frame"]) == list(
        range(50)
    )
    for row, picture in zip(table.itertuples(), pictures, strict=True):
        assert np.array_equal(
            picture, frames[row.frame, row.top_px :, row.left_px :][: len(picture), : picture.shape[1]]
        )
        assert picture.max() > 120 * gain


def test_a_full_reel_drops_pictures_at_once_and_the_session_says_which(noise_session, tmp_path):
    image, shared = np.zeros((6000, 6000), np.uint8), Shared()
    reel = Reel(closedloop.Rig(camera={"driver": "simulated"}, video={"record": "frames"}), image, shared)
    for number in range(6):
        reel.keep(Frame(number, image, 0, 0), np.zeros(0, TRACK))
    assert list(shared.film().unread()["frame"]) == [0, 1, 2]
    shared.close()
    folder = shutil.copytree(noise_session.path, tmp_path / "copy")
    (folder / "video.csv").write_text("video_frame,frame\n0,0\n1,1\n2,5\n")
    conclude(folder, "complete", "")
    assert closedloop.load_session(folder).info["video"]["lacks"] == [[2, 4], [6, 35_999]]


def test_twelve_arenas_on_two_boards_each_get_their_own_light_and_condition(board, tmp_path):
    field = {"kind": "field", "shape": "linear", "length_mm": 20, "peak_w_m2": 4}
    cues, conditions = {"x": field, "y": field | {"direction_deg": 90}}, {"x": ["x"], "y": ["y"]}
    protocol = closedloop.Protocol(name="p", duration_s=4, cue=cues, conditions=conditions)
    with FirmataBoard() as second:
        sockets = {f"a{n}": ((board, second)[n // 6], PWM_PINS[n % 6]) for n in range(12)}
        rig = closedloop.Rig(
            camera={"driver": "simulated", "width_px": 1000, "height_px": 750, "fps": 15},
            light={name: firmata_light(on.port, pin) for name, (on, pin) in sockets.items()},
            arena={
                name: {
                    "center_px": (125 + n % 4 * 250, 125 + n // 4 * 250),
                    "diameter_mm": 20,
                    "channels": {"red": name},
                }
                for n, name in enumerate(sockets)
            },
        )
        session = closedloop.run(protocol, rig=rig, out=tmp_path, seed=1)
    board.unplug()
    assert sorted(arena["condition"] for arena in session.info["arenas"]) == ["x"] * 6 + ["y"] * 6
    for arena in session.info["arenas"]:
        (on, pin), here = sockets[arena["name"]], f"arena == '{arena['name']}'"
        light, head_mm = session.light.query(here), session.tracks.query(here)[f"head_{arena['condition']}_mm"].iloc[-1]
        assert [value for _, value in on.changes(pin)][-5:] == list((light["drive"] * 255).round())[-5:]
        assert light["w_m2"].iloc[-2] == pytest.approx(2 + head_mm / 5, abs=0.05)
