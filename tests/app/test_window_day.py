import itertools
from pathlib import Path

import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtTest import QTest

import closedloop
from closedloop.analysis.tta import tta
from closedloop.experiment.schedule import order
from closedloop.session.session import find_sessions

PROTOCOL = """# Three kinds of flicker.
name = "day"
duration_s = 300  # too long for a test

[cue]
slow = { kind = "white_noise", rate_hz = 2, high_w_m2 = 1 }
fast = { kind = "white_noise", rate_hz = 8, high_w_m2 = 1 }
odor = { kind = "manual", instruction = "The odor is on the lid." }

[conditions]
slow = ["slow"]
fast = ["fast"]
both = ["slow", "fast", "odor"]

[schedule]
repeats = 2
"""


def calibrate(operator, path):
    setup, steps = operator.setup, operator.setup.steps
    operator.name_file(path)
    operator.click(setup.new)
    for key, text in {("width_px",): "500", ("height_px",): "500", ("larva", "turn_rate_hz"): "9"}.items():
        operator.type(setup.form.editors["camera", *key], text)
    operator.wait(lambda: "sees 1 of 1" in setup.seen.text())
    operator.type(steps.length, "43,5")
    operator.click(steps.measure_scale)
    operator.wait(lambda: "The scale is" in operator.news)
    operator.click(steps.measure_light)
    for step in range(11):
        operator.wait(lambda step=step: steps.reading.isEnabled() and f"At {10 * step}%" in steps.question.text())
        operator.type(steps.reading, f"{0.1 + 0.4 * step:.2f}")
        QTest.keyClick(steps.reading, Qt.Key_Return)
    operator.wait(lambda: "reaches 4 W/m²" in operator.news)
    operator.click(steps.check)
    operator.wait(lambda: "The check found" in operator.news and not operator.window.cancel.isVisible())
    rig = closedloop.load_rig(path)
    assert rig.mm_per_px == pytest.approx(0.09, rel=0.03) and rig.light["red"].calibration[5] == (0.5, 2.0)
    assert "500×500" in steps.findings.text()


def edit(operator, path):
    design = operator.design
    operator.go_to("design")
    operator.name_file(path)
    operator.press("o", Qt.ControlModifier)
    operator.type(design.form.editors["duration_s",], "-1")
    assert "greater than 0" in design.form.complaints["duration_s",].text()
    operator.type(design.form.editors["duration_s",], "9")
    operator.press("s", Qt.ControlModifier)
    assert path.read_text() == PROTOCOL.replace("= 300", "= 9")


def test_a_whole_day_by_clicks_and_keys(sit_down, write, tmp_path, launched):
    operator, path, data = sit_down(), write("day.toml", PROTOCOL), tmp_path / "data"
    run, review = operator.run, operator.review
    assert operator.window.simulated.isVisible()
    calibrate(operator, tmp_path / "bench.toml")
    edit(operator, path)
    due = [turn.condition for turn in itertools.islice(order(closedloop.load_protocol(path)), 3)]

    operator.go_to("run")
    operator.type(run.launch.lines["genotype"], "Or42a>Chrimson")
    for number, condition in enumerate(due):
        operator.wait_until_armed()
        assert run.launch.due.text() == condition and run.launch.progress.text() == f"{number} of 6 dishes done"
        assert not run.main.isEnabled()
        operator.start()
        assert not operator.design.isEnabled() and not run.launch.isEnabled()
        if number == 2:
            operator.wait_until(3)
            operator.press("s")
            operator.press("n")
            operator.type(run.note, "=it sat on a speck")
            operator.press(Qt.Key_Return)
            operator.wait_until(run.conductor.run.now_s() + 0.3)
            operator.press("x")
        operator.wait_for_the_end()
    operator.wait_until_armed()
    assert run.launch.due.text() == due[2]  # it was stopped early, so it is still due
    operator.choose(run.launch.condition, due[0])
    operator.start()
    operator.wait_for_the_end()

    sessions = find_sessions([data])
    assert [session.info["arenas"][0]["condition"] for session in sessions] == [*due, due[0]]
    assert [session.status for session in sessions] == ["complete", "complete", "aborted", "complete"]
    assert {session.info["arenas"][0]["animal"]["genotype"] for session in sessions} == {"Or42a>Chrimson"}
    assert sessions[due.index("both")].info["confirmed"][1] == "The odor is on the lid."
    events = sessions[2].events
    assert list(events["detail"][events["event"] == "note"]) == ["=it sat on a speck"]
    assert (events["event"] == "head_swap").any()
    offline, live = tta(data).tables["tta"].query("condition == @due[0]"), run.live.average.shown
    assert live.turns == offline["turns"].iloc[0] > tta(sessions[3]).tables["tta"]["turns"][0]
    assert live.curve == pytest.approx(offline[["lag_s", "mean", "low", "high"]].to_numpy().T, abs=1e-12)

    operator.go_to("review")
    operator.wait(lambda: review.table.topLevelItemCount() == 4 and review.player.recording)
    oldest = review.table.visualItemRect(review.table.topLevelItem(3)).center()
    QTest.mouseClick(review.table.viewport(), Qt.LeftButton, pos=oldest)
    operator.wait(lambda: review.player.recording)
    for turn_s in sessions[0].events.query("event == 'turn'")["t_s"][:2]:
        operator.press(".")
        assert float(review.player.clock.text().split()[0]) == pytest.approx(turn_s, abs=0.2)
    before = {file: file.read_bytes() for file in sessions[0].path.iterdir()}
    operator.type(review.reason, "the lid was off")
    operator.click(review.exclude)
    assert all(file.read_bytes() == content for file, content in before.items())
    operator.wait(lambda: review.table.topLevelItem(3).text(9) == "the lid was off")
    QTest.keyClick(review.table, "a", Qt.ControlModifier)
    operator.click(review.report)
    operator.wait(lambda: launched)
    page = Path(launched[0]).read_text(encoding="utf-8")
    assert "it was excluded (the lid was off)" in page and "Light before turns" in page
    operator.go_to("run")
    operator.wait(lambda: run.launch.progress.text() == "2 of 6 dishes done")
