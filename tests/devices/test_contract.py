"""What every light's driver must do, against a stand-in for its instrument."""

import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import closedloop
from closedloop.stimulus import Linear
from closedloop_devices import lights, ports
from closedloop_devices.lights import firmata, silence
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceError
from tests import stand_ins
from tests.rigs import wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins need a pty")
KINDS = {
    "firmata": (stand_ins.FirmataBoard, lights.Firmata, "pin", (9, 10), {}, 255),
    "pulse-pal": (stand_ins.PulsePal, lights.PulsePal, "channel", (1, 4), {}, 5),
    "mightex": (stand_ins.Mightex, lights.Mightex, "channel", (1, 2), {"model": "SA", "full_ma": 700}, 700),
    "mightex in tenths": (stand_ins.Mightex, lights.Mightex, "channel", (1, 2), {"model": "FA", "full_ma": 30}, 300),
}


@pytest.fixture(params=KINDS)
def bench(request):
    stand_in, kind, key, channels, settings, full = KINDS[request.param]
    with stand_in() as device:
        both = [kind(port=device.port, calibration=[[1, 5]], **{key: channel}, **settings) for channel in channels]
        yield SimpleNamespace(device=device, settings=both, channels=channels, full=full)


def test_it_opens_dark_sets_each_channel_apart_and_is_forced_dark_without_a_handshake(bench):
    device, (first, second) = bench.device, bench.channels
    with Ports() as opened:
        one, other = (settings.open(opened) for settings in bench.settings)
        assert device.changes(first) == device.changes(second) == []
        one.ping()
        one.write(one.steps)
        other.write(other.steps // 5)
        wait_for(lambda: device.level(second))
        assert not one.tend().fault
    assert (device.level(first), device.level(second)) == pytest.approx((bench.full, bench.full / 5), rel=0.001)
    with Ports() as opened:
        for settings in bench.settings:
            settings.force_dark(opened)
        wait_for(lambda: device.level(first) == device.level(second) == 0)
    assert min(value for *_, value in device.writes) == 0


def test_a_session_logs_what_arrived_and_a_slow_link_drops_levels_and_does_not_queue_them(bench, tmp_path):
    camera = {
        "driver": "simulated",
        "fps": 200,
        "width_px": 300,
        "height_px": 300,
        "larva": {"start_mm": (0, 0), "start_heading_deg": 0},
    }
    rig = closedloop.Rig(camera=camera, light={"red": bench.settings[0]})
    protocol = closedloop.Protocol(
        name="p", duration_s=2, cue={"odor": Linear(length_mm=8, peak_w_m2=5, at="centroid")}
    )
    light = closedloop.run(protocol, rig=rig, out=tmp_path, seed=1).light
    wait_for(lambda: bench.device.level(bench.channels[0]) == 0)
    heard = [value / bench.full for _, value in bench.device.changes(bench.channels[0])]
    assert heard == pytest.approx(list(light["drive"][np.argmax(light["drive"] > 0) :]), abs=1e-4)
    assert 20 < len(heard) <= 2 / bench.settings[0].cycle_s + 10


@pytest.mark.parametrize("fault", ["unplugged", "stalled"])
def test_a_device_that_is_gone_or_silent_is_named(bench, fault, monkeypatch):
    monkeypatch.setattr(silence, "PATIENCE_S", 0.1)
    with Ports() as opened, pytest.raises(DeviceError, match=bench.device.port):
        light, bench.device.is_stalled = bench.settings[0].open(opened), True
        time.sleep(0.1)
        if fault == "unplugged":
            bench.device.unplug()
        light.write(1)
        wait_for(lambda: light.tend().fault)


def test_a_busy_port_or_another_instrument_is_refused(bench, monkeypatch):
    monkeypatch.setattr(firmata, "BOOT_S", 0.2)
    with Ports() as first, Ports() as second, pytest.raises(DeviceError, match="no other program or run"):
        first.open(bench.device.port, 9600)
        bench.settings[0].open(second)
    with stand_ins.Tc4820() as other, Ports() as opened, pytest.raises(DeviceError, match="Nothing on"):
        bench.settings[0].model_copy(update={"port": other.port}).open(opened)


def test_a_port_can_be_named_by_its_usb_serial_number(bench, monkeypatch):
    present = [SimpleNamespace(device=bench.device.port, serial_number="A50285BI", description="FT232R")]
    monkeypatch.setattr(ports.list_ports, "comports", lambda: present)
    with Ports() as opened:
        assert bench.settings[0].model_copy(update={"port": "usb:a50285bi"}).open(opened).steps > 1
        with pytest.raises(DeviceError, match="usb:A50285BI"):
            bench.settings[0].model_copy(update={"port": "usb:other"}).open(opened)


def test_a_mightex_that_clamps_its_limit_and_a_pulse_pal_1_are_refused():
    with stand_ins.Mightex() as device, Ports() as opened, pytest.raises(DeviceError, match="did not keep a limit"):
        lights.Mightex(port=device.port, channel=1, model="HA", full_ma=1500).open(opened)
    with stand_ins.PulsePal() as device, Ports() as opened, pytest.raises(DeviceError, match="Pulse Pal 2"):
        device.version = 5
        lights.PulsePal(port=device.port, channel=1).open(opened)
