import numpy as np
import pytest

from closedloop import RunFailed
from closedloop.loop.shared import Ring
from closedloop.records import FRAME


def test_rows_come_out_in_order_across_the_wrap_and_an_overflow_fails():
    ring, rows = Ring(np.zeros(4, FRAME), np.zeros(2, np.int64)), np.zeros(3, FRAME)
    for first in (0, 3, 6):
        rows["frame"] = range(first, first + 3)
        ring.extend(rows)
        assert list(ring.unread()["frame"]) == [first, first + 1, first + 2]
        ring.read += 3
    ring.extend(rows)
    with pytest.raises(RunFailed, match="disk"):
        ring.extend(rows)
