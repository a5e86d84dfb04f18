import pytest
from pydantic import ValidationError

from closedloop_devices.lights import Firmata, firmata
from closedloop_devices.ports import Ports
from closedloop_devices.settings import DeviceError
from tests.rigs import wait_for
from tests.stand_ins import FirmataBoard


def test_it_opens_dark_and_sends_levels(board):
    with Ports() as ports:
        light = Firmata(port=board.port, pin=9).open(ports)
        light.write(200)
        wait_for(lambda: board.level() == 200)
    assert light.steps == 255
    assert [value for *_, value in board.writes] == [0, 200]


def test_it_waits_out_the_reset_and_takes_the_boards_own_resolution(board):
    with FirmataBoard(boot_s=0.7, pwm_bits=10) as slow, Ports() as ports:
        assert Firmata(port=slow.port, pin=9).open(ports).steps == 1023


def test_a_pin_without_pwm_is_refused_with_those_that_have_it(board):
    with Ports() as ports, pytest.raises(DeviceError, match=r"Pin 4 .* no PWM.* 3, 5, 6, 9, 10, 11"):
        Firmata(port=board.port, pin=4).open(ports)


def test_a_silent_board_is_refused(board, monkeypatch):
    monkeypatch.setattr(firmata, "BOOT_S", 0.2)
    with FirmataBoard(boot_s=1e6) as mute, Ports() as ports, pytest.raises(DeviceError, match="StandardFirmata"):
        Firmata(port=mute.port, pin=9).open(ports)


def test_a_port_in_use_is_refused_without_a_byte_sent(board):
    with Ports() as first, Ports() as second:
        first.open(board.port, 57_600)
        with pytest.raises(DeviceError, match="no other program or run"):
            Firmata(port=board.port, pin=9).open(second)
    assert board.writes == []


def test_forcing_dark_works_after_half_a_message(board):
    settings = Firmata(port=board.port, pin=9)
    with Ports() as ports:
        settings.open(ports).write(255)
        ports.open(board.port, 57_600).send(b"\xe9\x7f")
    with Ports() as ports:
        settings.force_dark(ports)
    wait_for(lambda: len(board.changes()) == 2)
    assert [value for _, value in board.changes()] == [255, 0]


@pytest.mark.parametrize(
    ("points", "complaint"),
    [
        ([[0, 0], [0.5, 3], [1, 2]], "must rise"),
        ([[0, 0], [255, 5]], "above 1"),
        ([[0, 0.2], [1, 5]], "drive 0 must give 0"),
        ([], "needs a level"),
    ],
)
def test_an_impossible_calibration_is_refused(points, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Firmata(port="x", pin=9, calibration=points)
