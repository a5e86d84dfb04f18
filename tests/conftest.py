import os
import sys

import pytest

from tests import rigs
from tests.firmware import emulated
from tests.stand_ins import FirmataBoard

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture
def board():
    if sys.platform == "win32":
        pytest.skip("the stand-in board needs a pty")
    with FirmataBoard() as board:
        yield board


@pytest.fixture(scope="session")
def shared():
    if not rigs.SHARED.is_dir():
        pytest.skip("the folder of real recordings and examples, ../shared, is missing")
    return rigs.SHARED


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def noise_session(tmp_path_factory):
    """Twenty minutes of white noise, through drawn frames and the real tracker."""
    import closedloop

    return closedloop.run("white-noise", out=tmp_path_factory.mktemp("noise"), seed=3, fast=True)


@pytest.fixture(scope="session")
def firmware(tmp_path_factory):
    if not emulated.can_build():
        pytest.skip("compiling and running the firmware needs Debian's Arduino and simavr packages")
    return emulated.build(tmp_path_factory.mktemp("firmware"))


@pytest.fixture
def uno(firmware):
    with emulated.EmulatedBoard(firmware) as uno:
        yield uno
