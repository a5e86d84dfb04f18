import json
import shutil

import numpy as np
import pandas as pd
import pytest

from closedloop import InputError, load_session
from closedloop.analysis import tta
from closedloop.simulation.senses import true_filter


def altered(session, folder, change):
    shutil.copytree(session.path, folder)
    info = json.loads(json.dumps(session.info))
    change(info)
    (folder / "session.json").write_text(json.dumps(info))
    return load_session(folder)


def test_it_recovers_the_simulated_larvas_filter(noise_session):
    average = tta.from_sessions([noise_session]).curves[0].average
    before = (average.lags_s >= -2.5) & (average.lags_s <= 0)
    assert np.corrcoef(average.mean[before], true_filter(average.lags_s)[before])[0, 1] > 0.9


def test_the_online_average_equals_the_offline_one(noise_session):
    columns = ["lag_s", "mean", "low", "high", "turns"]
    online, offline = pd.read_csv(noise_session.path / "tta.csv"), tta.from_sessions([noise_session]).table()
    assert online[columns].to_numpy() == pytest.approx(offline[columns].to_numpy(), abs=1e-12)


def test_plain_tables_give_what_numpy_does(write):
    stimulus, events = write("s.csv", "t_s,w_m2\n0,0\n9,2\n29.5,1\n40,0\n"), write("e.csv", "t_s\n10\n30\n1\n")
    result = tta.from_tables(stimulus, events)
    lags_s = np.arange(-30, 11) / 10
    assert result.curves[0].average.mean == pytest.approx((2 * (lags_s >= -1) + np.where(lags_s >= -0.5, 1, 2)) / 2)
    assert result.curves[0].left_out == 1


@pytest.mark.parametrize(
    "change",
    [lambda info: info.update(simulated=False), lambda info: info["arenas"][0].update(design="other")],
)
def test_sessions_that_differ_are_not_pooled(noise_session, tmp_path, change):
    assert len(tta.from_sessions([noise_session, altered(noise_session, tmp_path / "b", change)]).curves) == 2


def test_an_aborted_session_is_left_out_and_named(noise_session, tmp_path):
    aborted = altered(noise_session, tmp_path / "b", lambda info: info.update(status="aborted"))
    with pytest.raises(InputError, match="b is left out: its status is aborted"):
        tta.from_sessions([aborted])
    assert tta.from_sessions([aborted], unfinished=True).curves
