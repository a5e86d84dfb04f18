import sys
from contextlib import closing

import pandas as pd
import pytest

import closedloop
from closedloop.stimulus import Steady, Temperature
from closedloop_devices.plates import Tc4820
from closedloop_devices.settings import DeviceError
from tests import stand_ins
from tests.rigs import firmata_light

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins need a pty")


@pytest.fixture
def ends():
    with stand_ins.Tc4820() as left, stand_ins.Tc4820() as right:
        yield left, right


def plate(ends, **settings):
    return Tc4820(left_port=ends[0].port, right_port=ends[1].port, steady_for_s=0, **settings)


def test_it_sends_the_documented_bytes_once_and_retries_a_garbled_request(ends):
    ends[0].garbles = 1
    with closing(plate(ends, min_c=-5).open()) as opened:
        opened.hold(-1.5, 25)
        opened.hold(-1.5, 25)
        assert opened.read_c() == (5.1, 25)
    assert [ends[0].requests.count(request) for request in (b"*1cfff1f7\r", b"*30000124\r", b"*01000021\r")] == [
        1,
        1,
        1,
    ]


def test_set_points_are_those_that_give_the_agar_its_temperature_and_stay_within_the_limits(ends):
    with closing(plate(ends, agar=[(20, 20, 21), (40, 36, 39)]).open()) as opened:
        opened.hold(28, 30)
        assert [end.values[0x50] for end in ends] == [300, 300]
        with pytest.raises(DeviceError, match="beyond its limits"):
            opened.hold(42, 20)


@pytest.mark.parametrize("alarm", [0, 1])
def test_a_run_waits_for_the_plate_logs_it_and_stops_on_an_alarm(ends, board, tmp_path, alarm):
    camera, at_start = {"driver": "simulated", "width_px": 300, "height_px": 300}, []
    rig = closedloop.Rig(
        camera=camera, light={"red": firmata_light(board.port)}, temperature=plate(ends, longest_wait_s=3)
    )
    cues = {"heat": Temperature(left_c=36, right_c=20), "glow": Steady(level_w_m2=1)}

    def run():
        protocol = closedloop.Protocol(name="p", duration_s=60 if alarm else 2.5, cue=cues)
        return closedloop.run(protocol, rig=rig, out=tmp_path, watch=watch)

    def watch(progress):
        if progress.started:
            at_start.append(ends[0].values[0x01])
            ends[0].values[0x03] = alarm

    if alarm:
        with pytest.raises(closedloop.RunFailed, match="too hot"):
            run()
    else:
        log = pd.read_csv(run().path / "temperature.csv")
        assert log[["left_c", "right_c"]].mean().tolist() == pytest.approx([36, 20], abs=0.3)
    board.unplug()
    assert at_start[0] >= 357 and board.level() == 0
    assert [(end.values[0x50], end.values[0x64]) for end in ends] == [(220, 1 - alarm)] * 2
