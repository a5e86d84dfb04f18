import numpy as np
import pytest

from closedloop_devices.cameras import Video
from closedloop_devices.cameras.playback import play
from closedloop_devices.settings import DeviceError
from tests.rigs import write_video


class SteppedClock:
    def __init__(self):
        self.t_s = 0.0

    def now(self):
        return self.t_s

    def sleep_until(self, due_s):
        self.t_s = max(self.t_s, due_s)


def ramp(count):
    noise = np.random.default_rng(0).integers(0, 5, (64, 64), np.uint8)
    return [noise + 5 * number for number in range(count)]


def test_a_slow_reader_gets_the_newest_frame_and_never_a_queue():
    clock, seen = SteppedClock(), []
    for number, _ in play(range(10), 1, clock, 0):
        seen.append(number)
        clock.t_s += 3.5 if number == 2 else 0
    assert seen == [0, 1, 2, 5, 6, 7, 8, 9]


@pytest.mark.parametrize(("fps", "period_s"), [(None, 0.04), (10, 0.1)])
@pytest.mark.parametrize("preload", [False, True])
def test_a_video_plays_every_frame_at_its_own_rate_or_the_one_given(tmp_path, fps, period_s, preload):
    camera = Video(path=write_video(tmp_path / "v.avi", ramp(20), 25, "FFV1"), fps=fps, preload=preload).open()
    frames = list(camera.frames(SteppedClock(), 0.0))
    assert [frame.exposed_s for frame in frames] == pytest.approx(np.arange(20) * period_s)
    assert np.array_equal([frame.image for frame in frames], ramp(20))


def test_a_truncated_video_names_the_frame(tmp_path):
    path = write_video(tmp_path / "v.avi", ramp(50), 25, "FFV1")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(DeviceError, match=r"v\.avi is cut short or damaged at frame 2\d of 50"):
        list(Video(path=path).open().frames(SteppedClock(), 0.0))


def test_a_file_that_is_no_video_is_refused(write):
    with pytest.raises(DeviceError, match=r"notes\.avi cannot be read"):
        Video(path=write("notes.avi", "hello")).open()
