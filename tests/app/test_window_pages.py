import numpy as np
import pytest
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QAbstractButton, QComboBox, QLabel

import closedloop
from closedloop.protocol import library_names
from closedloop.protocol.library import protocol_path
from closedloop.rig.editing import new_rig
from closedloop.session.session import find_sessions
from closedloop_app.gui.editors import Unclear, parsed, written
from tests.app.operator import pause

FIELD = """name = "f"
duration_s = 3

[cue.odor]  # the only one
kind = "field"
shape = "gaussian"
sigma_mm = 10
peak_w_m2 = 1
"""


@pytest.mark.parametrize("value", [True, 3, 0.5, "text", "True", [1, 2]])
def test_a_scripts_setting_keeps_its_type(value):
    assert repr(parsed(written(value, {}), {})) == repr(value)


@pytest.mark.parametrize(("text", "shape"), [("False", {}), ("1, 3", {}), ("0,5, 1,5", {"type": "array"})])
def test_what_could_be_misread_is_refused(text, shape):
    with pytest.raises(Unclear):
        parsed(text, shape)


def test_every_library_protocol_fills_the_form_and_is_drawn(sit_down):
    operator = sit_down(page=1)
    for name in library_names():
        operator.design.verdict.clear()
        operator.design.open(name)
        operator.wait(operator.design.verdict.text)
        assert operator.design.verdict.text() == "It can run on the simulated rig."
        assert operator.desk.protocol.draft.text == protocol_path(name).read_text(encoding="utf-8")


def test_dragging_a_centre_moves_the_field_and_keeps_the_comments(sit_down, write):
    operator = sit_down(protocol=(path := write("f.toml", FIELD)), page=1)
    view = operator.design.view
    operator.wait(operator.design.verdict.text)
    pause(0.2)
    operator.drag(view, view.space.getViewBox(), (0, 0), (20, -10))
    operator.click(operator.design.save_button)
    assert closedloop.load_protocol(path).cue["odor"].center_mm == pytest.approx((20, -10), abs=0.5)
    assert path.read_text().startswith(FIELD)
    pause(0.5)
    row, column = np.unravel_index(np.nanargmax(view.image.image), view.image.image.shape)
    assert (column * 0.75 - 45, row * 0.75 - 45) == pytest.approx((20, -10), abs=1)


def test_a_cue_is_added_and_changed_in_the_form(sit_down, write):
    operator = sit_down(protocol=write("f.toml", FIELD), page=1)
    form = operator.design.form
    operator.type(form.editors["cue", "+"], "more\r")
    pause(0.05)
    assert form.complaints["cue", "more", "sigma_mm"].text() == "This is missing."
    operator.choose(form.editors["cue", "more", "kind"], "steady")
    pause(0.05)
    operator.type(form.editors["cue", "more", "level_w_m2"], "300")
    operator.wait(lambda: "above the limit" in form.complaints["cue", "odor"].text())
    assert operator.desk.protocol.checked().cue["more"].level_w_m2 == 300


def test_a_file_changed_elsewhere_is_reloaded_and_never_run_stale(sit_down, write):
    operator = sit_down(protocol=write("f.toml", FIELD), page=2)
    operator.wait_until_armed()
    operator.press(Qt.Key_Return)
    write("f.toml", FIELD.replace("= 10", "= 7"))
    operator.press(Qt.Key_Space)
    assert (
        not operator.run.conductor.has_begun and operator.design.form.editors["cue", "odor", "sigma_mm"].text() == "7"
    )
    write("f.toml", FIELD + "[")
    operator.wait(lambda: "not valid TOML" in operator.run.state.text())
    assert not operator.run.main.isEnabled()


def test_saving_a_library_protocol_makes_a_copy(sit_down, tmp_path):
    operator, original = sit_down(page=1), protocol_path("gaussian-gradient").read_text()
    operator.type(operator.design.form.editors["duration_s",], "20")
    operator.name_file(tmp_path / "mine")
    operator.click(operator.design.save_button)
    assert (tmp_path / "mine.toml").read_text() == original.replace("= 300", "= 20")
    assert protocol_path("gaussian-gradient").read_text() == original
    assert operator.desk.recent("protocol") == [str(tmp_path / "mine.toml")]
    operator.click(operator.design.try_button)
    operator.wait(lambda: "10 SIMULATED larvae" in operator.design.outcome.text())


def test_an_arena_is_dragged_and_another_camera_forgets_the_scale(sit_down, tmp_path):
    operator = sit_down(rig=(path := new_rig(tmp_path / "bench.toml")))
    setup = operator.setup
    operator.wait(lambda: setup.camera.glimpse)
    operator.click(setup.add_arena)
    operator.wait(lambda: setup.camera.shape)
    operator.drag(setup.camera, setup.camera.box, (512, 512), (412, 562))
    assert operator.desk.rig.checked().arena["dish-1"].center_px == pytest.approx((412, 562), abs=4)
    operator.type(setup.form.editors["camera", "mm_per_px"], "0.1")
    assert "mm_per_px = 0.1" in path.read_text()
    operator.choose(setup.form.editors["camera", "driver"], "video")
    assert operator.desk.rig.draft.get(("camera",)) == {"driver": "video"}


def test_blind_mode_shows_the_condition_nowhere(sit_down, write, tmp_path):
    manual = '[cue.drop]\nkind = "manual"\ninstruction = "The secret odor is there."\n'
    path = write("f.toml", f'{FIELD}{manual}[conditions]\nsecret = ["odor", "drop"]\n')
    operator = sit_down(protocol=path, page=2, blind="true")
    run = operator.run

    def is_shown():
        widgets = [one for one in operator.window.findChildren((QLabel, QAbstractButton, QComboBox)) if one.isVisible()]
        return any("secret" in (one.currentText() if isinstance(one, QComboBox) else one.text()) for one in widgets)

    operator.wait_until_armed()
    assert not is_shown()
    operator.click(run.launch.reveal)
    assert is_shown()
    operator.start()
    operator.wait_for_the_end()
    assert not is_shown() and run.live.average.shown is None
    assert find_sessions([tmp_path / "data"])[0].info["blind"]
    operator.go_to("review")
    operator.wait(lambda: operator.review.player.recording)
    assert operator.review.table.isColumnHidden(2) and not operator.review.report.isEnabled()


@pytest.mark.parametrize("video", ["frames", "crops"])
def test_review_lays_the_track_on_the_filmed_larva(sit_down, write, tmp_path, video):
    closedloop.run(write("f.toml", FIELD), out=tmp_path / "data", fast=True, seed=1, video=video)
    operator = sit_down(page=3)
    player = operator.review.player
    operator.wait(lambda: player.recording)
    for frame in (80, 20):
        player.slider.setValue(frame)
        image, bodies, _ = player.camera.glimpse
        rows, columns = np.nonzero(image > 125)
        assert abs(complex(columns.mean(), rows.mean()) - bodies["midline_px"].mean()) < 3


def test_a_search_for_a_threshold_draws_its_curve(sit_down, write):
    quest = "kind = 'quest'\nlow_w_m2 = 0.1\nhigh_w_m2 = 5\nwindow_s = 0.5\nevery_s = 1.5\nrun_s = 0.2\n"
    operator = sit_down(protocol=write("q.toml", f"name = 'q'\nduration_s = 99\n[cue.q]\n{quest}"), page=2)
    operator.start()
    plot = operator.run.live.threshold
    operator.wait(lambda: "Threshold" in plot.getPlotItem().titleLabel.text)
    assert plot.isVisible()


def test_another_protocol_clears_the_last_run_from_the_page(sit_down):
    operator = sit_down(protocol="white-noise", page=2)
    operator.start()
    operator.wait_until(0.5)
    operator.press("x")
    operator.wait_for_the_end()
    left = operator.run.live.readouts["Time left"]
    operator.wait_until_armed()
    assert left.text().startswith(("19:", "20:"))
    operator.desk.open("protocol", "gaussian-gradient")
    operator.wait_until_armed()
    assert left.text() == "—"
