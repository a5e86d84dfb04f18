import signal
import threading
import time

import numpy as np
import psutil
import pytest

import closedloop
from closedloop.stimulus import Flashes, Gaussian, Steady, Ttl
from closedloop_devices.lights import Board, BoardLine, board_link
from closedloop_devices.lights.board_link import BAUD, SET, command
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceError
from tests.rigs import LitRun, wait_for

CAMERA = {"driver": "simulated", "width_px": 400, "height_px": 400}
DIODE = {"dark_counts": 20.5, "counts_per_w_m2": 163.7}
"""The harness gives 100 mV in the dark and 4 V more at full drive, on a 5 V scale of 1023."""


def light(uno, **settings):
    return {"driver": "board", "port": uno.port, "calibration": [[1, 5]], **settings}


def test_the_registers_follow_the_log_of_a_whole_session(uno, tmp_path):
    lights = {"red": light(uno, pin=9, photodiode=DIODE), "blue": light(uno, pin=10), "dac": light(uno, dac=0x60)}
    rig = closedloop.Rig(camera=CAMERA, light=lights, ttl={"valve": {"driver": "board", "port": uno.port, "pin": 8}})
    cues = {
        "odor": Gaussian(channel="red", sigma_mm=9, peak_w_m2=4),
        "noise": Flashes(channel="blue", rate_hz=4, level_w_m2=5, seed=1),
        "glow": Steady(channel="dac", level_w_m2=2, start_s=1),
        "puff": Ttl(start_s=1, end_s=2),
    }
    session = closedloop.run(closedloop.Protocol(name="p", duration_s=4, cue=cues), rig=rig, out=tmp_path)
    for channel, pin, before in [("red", 9, 0), ("blue", 10, 0), ("dac", "dac", 2)]:
        codes = (session.light.query(f"channel == '{channel}'")["drive"] * 4095).round().to_numpy()
        assert [value for _, value in uno.changes(pin)[before:]] == list(codes[np.argmax(codes > 0) :])
    assert [value for _, value in uno.changes(8)] == [4095, 0]
    last = uno.history[-1]
    assert (last.icr1, last.tccr1b & 0x1F, last.tccr1a & 3) == (4095, 0b11001, 2)  # mode 14, undivided: 3.9 kHz
    assert (session.light["t_s"] - session.light["sent_s"]).median() > 0
    assert session.light.groupby("channel")["confirmed"].mean().round().to_dict() == {"red": 1, "blue": 0, "dac": 0}
    assert np.median(session.photodiode["w_m2"] / session.photodiode["expected_w_m2"]) == pytest.approx(1, abs=0.03)


def test_it_powers_up_dark_and_an_active_low_pin_is_never_driven_low_until_lit(uno):
    wait_for(lambda: uno.history and uno.history[-1].dac == 0)
    assert {uno.history[-1].high_share(pin) for pin in range(3, 11)} == {None}
    with Ports() as ports:
        BoardLine(port=uno.port, pin=3, active_low=True).open(ports)
        Board(port=uno.port, pin=10, active_low=True).open(ports).write(1000)
        wait_for(lambda: len(uno.changes(10)) == 3)
    assert [value for _, value in uno.changes(10)] == [4095, 3095, 4095]  # the last is the watchdog's
    assert {registers.high_share(3) for registers in uno.history} == {None, 4095}


@pytest.mark.parametrize("sent", ["SIGKILL", "SIGSTOP"])
def test_it_goes_dark_with_every_host_process_killed_or_frozen(uno, tmp_path, sent):
    run = LitRun(tmp_path, uno, "board")
    for name in ("SIGSTOP", sent):
        for process in run.family.values():
            process.send_signal(getattr(signal, name))
    wait_for(lambda: uno.level() == 0)
    changes = uno.changes()
    if sent == "SIGSTOP":
        for process in run.family.values():
            process.resume()
    run.wait_until_all_are_gone()
    session = closedloop.load_session(run.session_path)
    assert uno.changes() == changes and len(session.frames) > 0
    if sent == "SIGSTOP":
        assert (session.status, "went dark" in session.info["reason"]) == ("failed", True)
        assert list((session.light["drive"] * 4095).round()) == [value for _, value in changes]


def test_corrupt_cut_and_random_bytes_change_no_level_and_the_link_recovers(uno):
    random, good = np.random.default_rng(0), command(SET, 7, 1234)
    flipped = [bytes(b ^ (1 << bit % 8) * (i == bit // 8) for i, b in enumerate(good)) for bit in range(72)]
    noise = [*flipped, *(good[:cut] + b"\0" for cut in range(9)), *(random.bytes(50) for _ in range(200))]
    with Ports() as ports:
        channel = Board(port=uno.port, pin=9).open(ports)
        for junk in noise:
            ports.open(uno.port, BAUD).send(junk)
            time.sleep(len(junk) * 10 / BAUD)
        ports.open(uno.port, BAUD).send(good[:4])
        channel.write(77)
        wait_for(lambda: channel.tend().receipts)
    assert [value for _, value in uno.changes()][:1] == [77]


def test_a_level_that_was_corrupted_on_the_way_gets_a_receipt_that_says_so(uno, monkeypatch):
    with Ports() as ports:
        channel, receipts = Board(port=uno.port, pin=9).open(ports), []
        with monkeypatch.context() as patch:
            patch.setattr(board_link, "command", lambda *words: command(*words)[:-1] + b"?")
            channel.write(5)
        channel.write(6)
        wait_for(lambda: receipts.extend(channel.tend().receipts) or len(receipts) == 2)
    assert receipts[0].took_effect_s is None and receipts[1].took_effect_s > 0


def test_a_board_that_takes_no_levels_is_a_fault(uno):
    with Ports() as ports:
        channel = Board(port=uno.port, pin=9).open(ports)
        for _ in range(10):
            channel.link.send(SET | 1, 5, channel)  # to an output that is not open, as after a restart
        wait_for(lambda: "takes no levels" in channel.tend().fault)


def test_the_wrong_firmware_or_a_missing_dac_is_refused(uno, board, monkeypatch):
    with Ports() as ports, pytest.raises(DeviceError, match="No DAC answers"):
        Board(port=uno.port, dac=0x61).open(ports)
    monkeypatch.setattr(board_link, "VERSION", 2)
    with Ports() as ports, pytest.raises(DeviceError, match="has firmware 1, and this needs 2"):
        Board(port=uno.port, pin=9).open(ports)
    monkeypatch.setattr(board_link, "BOOT_S", 0.2)
    with Ports() as ports, pytest.raises(DeviceError, match="closedloop firmware"):
        Board(port=board.port, pin=9).open(ports)


def test_the_handshake_outlasts_a_reset(uno):
    emulator = next(child for child in psutil.Process().children() if child.name() == "harness")
    emulator.suspend()
    threading.Timer(1.2, emulator.resume).start()
    with Ports() as ports:
        Board(port=uno.port, pin=9).open(ports).write(9)
        wait_for(uno.changes)
    assert uno.changes()[0][1] == 9


@pytest.mark.parametrize("gain_mv", [0, 2800])
def test_an_unplugged_led_or_a_moved_dial_fails_the_run(uno, tmp_path, gain_mv):
    uno.tell(f"gain {gain_mv}")
    rig = closedloop.Rig(camera=CAMERA, light={"red": light(uno, pin=9, photodiode=DIODE)})
    protocol = closedloop.Protocol(name="p", duration_s=30, cue={"noise": Flashes(rate_hz=2, level_w_m2=3)})
    with pytest.raises(closedloop.RunFailed, match="The photodiode saw") as failure:
        closedloop.run(protocol, rig=rig, out=tmp_path)
    assert not closedloop.load_session(failure.value.path).light.query("w_m2 > 0")["confirmed"].any()
    wait_for(lambda: uno.level() == 0)


def test_a_run_waits_in_the_dark_for_its_start_trigger(uno, tmp_path):
    rig = closedloop.Rig(camera=CAMERA, light={"red": light(uno, pin=9)}, start_trigger={"port": uno.port})
    waited = []

    def watch(progress):
        if progress.armed and not progress.started:
            waited.append(uno.changes())
            if len(waited) >= 15:
                uno.tell("trigger")

    protocol = closedloop.Protocol(name="p", duration_s=0.5, cue={"glow": Steady(level_w_m2=1)})
    events = closedloop.run(protocol, rig=rig, out=tmp_path, watch=watch).events
    assert waited[:15] == [[]] * 15 and len(uno.changes()) == 2
    assert -1 < events.query("event == 'start_trigger'")["t_s"].item() < 0
