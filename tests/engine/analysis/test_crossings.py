import numpy as np
import pandas as pd
import pytest
from scipy import stats

import closedloop
from closedloop.analysis import surges
from closedloop.analysis.crossings import crossings, from_tracks, searchers
from closedloop.simulation import searchers as flights


def tracks(turn_deg, animals=40, wind_deg=0):
    """Each flies across the wind and meets odor every 2 s, then turns upwind for 0.9 s by turn_deg(peak, number)."""
    random, times_s, tables = np.random.default_rng(0), np.arange(800) / 100, []
    for animal in range(animals):
        peaks, numbers, lags_s = random.uniform(1, 10, 4), times_s.astype(int) // 2, times_s % 2 - 1
        turns = np.array([turn_deg(peak, number + 1) + random.normal(0, 3) for number, peak in enumerate(peaks)])
        steps = np.exp(1j * np.radians(90 + wind_deg + turns[numbers] * ((lags_s > 0.05) & (lags_s < 0.95))))
        places = steps.cumsum() + random.uniform(-3000, 3000) * np.exp(1j * np.radians(wind_deg))
        odor = peaks[numbers] * np.exp(-((lags_s / 0.05) ** 2))
        tables.append(
            pd.DataFrame(
                {"animal": animal, "t_s": times_s, "x_mm": places.real, "y_mm": places.imag, "concentration": odor}
            )
        )
    return pd.concat(tables)


def test_crossings_are_timed_at_their_peak_in_two_dimensions_or_three(write):
    flat = tracks(lambda peak, number: 30, wind_deg=120)
    tilted = tracks(lambda peak, number: 30).eval("z_mm = 0.6 * y_mm").eval("y_mm = 0.8 * y_mm")
    for table, wind_deg in ((flat, 120), (tilted, 0)):
        result = from_tracks(write("t.csv", table.to_csv(index=False)), wind_deg, margin_mm=0)
        found, curve = result.tables["crossings"], result.tables["crossings-heading"].set_index("lag_s")["heading_deg"]
        assert list(found["t_s"]) == pytest.approx([1, 3, 5, 7] * 40) and list(found["is_late"][:4]) == [0, 0, 1, 1]
        assert [curve[0], curve[0.3]] == pytest.approx([90, 60], abs=0.7)
    assert 40 < len(from_tracks(write("t.csv", tilted.to_csv(index=False))).tables["crossings"]) < 120


@pytest.mark.parametrize(
    ("turn_deg", "is_graded", "late_deg"),
    [
        (lambda peak, n: 4 * peak, True, 0),
        (lambda peak, n: 30 * (peak > 5), False, 0),
        (lambda peak, n: 30 - 9 * (n > 2), False, 9),
    ],
)
def test_a_graded_response_and_a_weaker_late_one_are_found(write, turn_deg, is_graded, late_deg):
    result = from_tracks(write("t.csv", tracks(turn_deg).to_csv(index=False)), margin_mm=0)
    tests = result.tables["crossings-tests"].iloc[0]
    assert (tests["f_p"] < 0.01) == is_graded and tests["f_p"] == stats.f.sf(tests["f"], 1, 40 - 6)
    assert tests["plain_late_less_early"] == pytest.approx(late_deg, abs=2 * tests["plain_late_less_early_sem"])
    assert (result.tables["crossings-heading"].set_index("lag_s")["r"][0.3] < -0.9) == is_graded


def test_too_few_trajectories_or_none_are_said_plainly(write):
    table = tracks(lambda peak, number: 30, animals=2)
    assert "too few" in from_tracks(write("t.csv", table.to_csv(index=False)), margin_mm=0).notes[1]
    with pytest.raises(closedloop.InputError, match="0 of 0 crossings"):
        from_tracks(write("t.csv", table.assign(concentration=0).to_csv(index=False)))


def test_the_searchers_give_the_signs_of_the_paper(monkeypatch):
    monkeypatch.setattr(flights, "FLIGHTS", 1000)
    found = searchers.__wrapped__(0)
    surge, centerline, infotaxis = (surges.history_tests(one) for one in found.values())
    assert surge["plain_late_less_early_p"] > 0.05
    assert centerline["plain_late_less_early"] < -3 and infotaxis["plain_late_less_early"] > 10
    ends = [surges.surge_cast_share(found[name], found["surge-cast"], found["infotaxis"]) for name in found]
    assert [ends[0], ends[2]] == pytest.approx([1, 0], abs=0.15)


def test_larvae_in_both_plumes_are_analysed_and_reported(tmp_path):
    sessions = closedloop.simulate(closedloop.load_protocol("pang-plumes").vary({"duration_s": 200}), 1, 1, tmp_path)
    found = crossings(sessions, heading_deg=(0, 180), margin_mm=0).tables["crossings"]
    assert set(found["cohort"]) == {"laminar", "puffs"} and found["peak"].between(0.069, 1.39).all()
    assert "crossings count" in closedloop.report(sessions, tmp_path / "r.html").read_text(encoding="utf-8")
