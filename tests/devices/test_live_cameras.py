import time
import tomllib

import cv2
import numpy as np
import pytest

import closedloop
from closedloop.stimulus import Script
from closedloop_devices.cameras import OpenCv
from closedloop_devices.clock import RealClock
from closedloop_devices.settings import DeviceError
from tests.rigs import python_camera, simulated_frames

DEMO = "Device,Camera,DemoCamera,DCam\nProperty,Core,Initialize,1\nProperty,Core,Camera,Camera\n"


def test_a_session_runs_on_the_demo_camera_and_an_overflow_shows_in_its_frames(write, tmp_path):
    def dawdle(t_s, pose, events, tools):
        time.sleep(0.2 if 0.5 < t_s < 0.6 else 0)
        return 0

    camera = {"driver": "micro-manager", "config": write("demo.cfg", DEMO), "mm_per_px": 0.1}
    camera |= {"exposure_ms": 5, "gain": 1, "binning": 1, "region_px": (8, 8, 500, 400), "buffer_mb": 2}
    rig = closedloop.Rig(
        camera=camera, light={"red": {"driver": "simulated", "calibration": [[1, 1]]}}, video={"record": "frames"}
    )
    cue = Script(function=dawdle, max_w_m2=1, follows_animal=False)
    session = closedloop.run(closedloop.Protocol(name="p", duration_s=2, cue={"slow": cue}), rig=rig, out=tmp_path)
    frames, capacity = session.frames, 2 * 2**20 // (500 * 400 * 2)
    assert frames["skipped"].max() > capacity and (np.diff(frames["t_s"]) > 0).all()
    assert len(frames) + frames["skipped"].sum() == frames["frame"].iloc[-1] + 1
    assert cv2.VideoCapture(str(next(session.path.glob("video.[am]*")))).read()[1].shape[:2] == (400, 500)


def test_the_simulated_larva_is_tracked_through_pymmcore_plus(tmp_path):
    rig = closedloop.Rig(camera=tomllib.loads(python_camera(tmp_path)))
    tracks = closedloop.run(closedloop.Protocol(name="p", duration_s=4), rig=rig, out=tmp_path).tracks.query("t_s > 3")
    truth = np.array([midline[0] for _, midline in simulated_frames(300, 30, width_px=400, height_px=400)])
    assert abs(tracks["head_x_mm"] + 1j * tracks["head_y_mm"] - truth[tracks["frame"]]).max() < 0.15


@pytest.mark.parametrize(("config", "complaint"), [(DEMO.replace("DemoCamera", "Nil"), "Nil"), ("", "names no camera")])
def test_a_configuration_that_gives_no_camera_is_refused(write, tmp_path, config, complaint):
    rig = closedloop.Rig(camera={"driver": "micro-manager", "config": write("c.cfg", config), "mm_per_px": 0.1})
    with pytest.raises(closedloop.InputError, match=complaint):
        closedloop.run(closedloop.Protocol(name="p", duration_s=1), rig=rig, out=tmp_path)


class Webcam(RealClock):
    """As V4L2 behaves: it fills four buffers, drops frames until one is taken, and stamps each. It is its own clock."""

    def __init__(self, has_stamps):
        self.t_s, self.queue, self.made, self.has_stamps, self.is_plugged = 0.0, [], 0, has_stamps, True

    def now(self):
        return self.t_s

    def sleep_until(self, due_s):
        self.t_s = max(self.t_s, due_s)
        while self.made / 20 <= self.t_s:
            self.queue, self.made = [*self.queue, self.made][:4], self.made + 1

    def grab(self):
        self.sleep_until(self.t_s if self.queue else self.made / 20)
        self.taken = self.queue.pop(0)
        return self.is_plugged

    def retrieve(self):
        return True, np.full((48, 64), self.taken, np.uint8)

    def get(self, key):
        return {
            cv2.CAP_PROP_FPS: 20,
            cv2.CAP_PROP_POS_MSEC: (7000 + self.taken * 50) if self.has_stamps and self.made else 0,
        }[key]

    taken = 0
    isOpened = set = release = staticmethod(lambda *_: True)


@pytest.mark.parametrize("has_stamps", [True, False])
def test_a_usb_camera_gives_its_newest_frame_counts_the_missed_and_says_when_it_is_gone(monkeypatch, has_stamps):
    webcam, seen = Webcam(has_stamps), []
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: webcam)
    with pytest.raises(DeviceError, match="stopped giving frames"):
        for frame in OpenCv(size_px=(64, 48)).open().frames(webcam, 1.01):
            seen.append((frame.number, frame.image[0, 0], webcam.t_s * 20))
            webcam.sleep_until(webcam.t_s + (0.52 if len(seen) == 3 else 0))
            webcam.is_plugged = len(seen) < 6
    numbers, contents, ages = np.transpose(seen)
    assert list(numbers) == list(contents - contents[0]) == [0, 1, 2, 13, 14, 15] and contents == pytest.approx(ages)
    webcam.is_plugged = True
    with pytest.raises(DeviceError, match="and not"):
        OpenCv(size_px=(640, 480)).open()
