from contextlib import ExitStack

import pytest
from PyQt5.QtGui import QDesktopServices

from tests.app.operator import Operator


@pytest.fixture
def launched(monkeypatch):
    """What the window asked the system to open."""
    paths = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: paths.append(url.toLocalFile()))
    return paths


@pytest.fixture
def sit_down(qtbot, tmp_path, launched):
    """Opens the window, as it would be with these settings remembered."""
    with ExitStack() as stack:
        yield lambda **remembered: stack.enter_context(Operator(tmp_path, **remembered))
