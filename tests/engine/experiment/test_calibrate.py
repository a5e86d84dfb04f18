import datetime
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

import closedloop
from closedloop.experiment import calibrate, doctor
from closedloop.experiment.workbench import load_draft
from closedloop.files.inputs import Inputs
from tests import stand_ins
from tests.rigs import CALIBRATION, COMMAND, simulated_frames, wait_for

RIG = """# Bench 3
[camera]
driver = "simulated"  # for now
width_px = 600
height_px = 500
leak = 10

[light.red]
driver = "firmata"
port = "PORT"  # the left socket
pin = 9
"""


@pytest.fixture
def rig(write, board):
    return write("rig.toml", RIG.replace("PORT", board.port))


def test_the_scale_comes_from_two_points_or_the_dish_and_comments_stay(rig):
    assert calibrate.scale_from_points(rig, (10, 20), (310, 420), 45) == 0.09
    assert calibrate.scale_from_dish(rig, 43.5) == pytest.approx(0.09, rel=0.01)
    draft = load_draft(rig)
    assert draft.arena["dish"].center_px == pytest.approx((300, 250), abs=0.6)
    assert draft.calibrated["scale"].date == datetime.date.today()
    assert all(comment in rig.read_text() for comment in ("# Bench 3", "# for now", "# the left socket"))


def through_lens(image, distortion):
    rows, columns = np.indices(image.shape, np.float32)
    center = complex(image.shape[1] - 1, image.shape[0] - 1) / 2
    offset = columns + 1j * rows - center
    true = center + offset * (1 + distortion * abs(offset / abs(center)) ** 2)
    return cv2.remap(
        image,
        true.real.astype(np.float32),
        true.imag.astype(np.float32),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )


def test_a_chessboard_gives_the_lens_and_the_tracker_undoes_it(write, tmp_path):
    rig = write("rig.toml", 'camera.driver = "opencv"')
    squares = np.kron(np.indices((8, 10)).sum(axis=0) % 2, np.ones((50, 50))) * 200 + 20
    cv2.imwrite(str(tmp_path / "b.png"), through_lens(np.pad(squares, 50, constant_values=220).astype(np.uint8), 0.15))
    distortion, mm_per_px, _ = calibrate.lens(rig, (9, 7), 4.5, tmp_path / "b.png")
    assert (distortion, mm_per_px) == pytest.approx((0.15, 0.09), rel=0.03)
    tracker = closedloop.Tracker(0.09, distortion=distortion)
    for number, (frame, midline) in enumerate(
        simulated_frames(30, 10, width_px=600, height_px=500, larva={"start_mm": (17, 0), "start_heading_deg": 90})
    ):
        pose, head = tracker.update(through_lens(frame, 0.15), number / 10)[0], midline[0]
    assert abs(complex(pose["head_x_mm"], pose["head_y_mm"]) - head) < 0.12


def test_stepping_through_the_drives_reads_the_meter_in_its_unit_and_ends_dark(rig, board):
    def meter(drive):
        wait_for(lambda: board.level() == round(drive * 255))
        return 0.01 + 0.5 * drive**2

    readings = calibrate.step_through_drives(rig, None, meter, "mW/cm²", 4)
    calibrate.light(rig, None, readings, 625, "3 o'clock")
    wait_for(lambda: board.level() == 0)
    loaded = closedloop.load_rig(rig)
    assert np.array(loaded.light["red"].calibration) == pytest.approx(
        np.array([[d, 5 * d**2] for d in (0, 1 / 3, 2 / 3, 1)]), abs=1e-4
    )
    assert (loaded.calibrated["light-red"].wavelength_nm, loaded.calibrated["light-red"].dial) == (625, "3 o'clock")


def test_calibrating_the_light_learns_its_photodiode(write, uno):
    rig = write(
        "rig.toml", RIG.replace("PORT", uno.port).replace("firmata", "board") + 'photodiode = { input = "A0" }\n'
    )
    calibrate.light(
        rig, "red", calibrate.step_through_drives(rig, "red", lambda drive: time.sleep(0.3) or 5 * drive, "µW/mm2", 3)
    )
    diode = closedloop.load_rig(rig).light["red"].photodiode
    assert (diode.dark_counts, diode.counts_per_w_m2) == pytest.approx((20, 163.7), rel=0.03)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("drive,w_m2\n0,0\n0.5,3\n1,2\n", "fell from 3"),
        ("drive,power\n1,2\n", "one column named"),
        ("drive,w_m2\n100,2\n", "above 1"),
    ],
)
def test_bad_readings_leave_the_rig_as_it_was(rig, write, table, complaint):
    before = rig.read_bytes()
    with pytest.raises(closedloop.InputError, match=complaint):
        calibrate.light(rig, None, calibrate.light_from_table(write("m.csv", table)))
    assert rig.read_bytes() == before


def test_the_command_imports_a_meters_table(rig, write):
    table = write("m.csv", "Meter 2\nDrive;mW/cm²\n0,5;0,27\n1;0,5\n")
    subprocess.run([*COMMAND, "calibrate", "light", "--rig", rig, "--readings", table], check=True)
    assert [list(point) for point in closedloop.load_rig(rig).light["red"].calibration] == CALIBRATION


def test_a_profile_comes_from_a_grid_or_from_images_without_their_vignetting(rig, write):
    def profile_at(*points):
        profile = load_draft(rig).profile_of("dish", "red", Inputs())
        return [profile(*point) for point in points]

    rows = "".join(f"{x},{y},{100 + x - y}\n" for x in (-50, 0, 50) for y in (-50, 0, 50))
    calibrate.profile_from_table(rig, None, write("g.csv", "x_mm,y_mm,reading\n" + rows))
    assert profile_at((0, 0), (10, -20)) == pytest.approx(np.array([100, 130]) / (100 + 45 * 2**0.5), rel=0.005)
    y_mm, x_mm = (np.indices((500, 600)) - [[[249.5]], [[299.5]]]) * [[[-0.09]], [[0.09]]]
    vignette, spot = 1 - (x_mm**2 + y_mm**2) / 2500, np.exp(-((x_mm - 10) ** 2 + (y_mm - 5) ** 2) / 200)
    assert calibrate.profile_from_images(rig, None, 9 + 200 * spot * vignette, 9 + 150 * vignette, 9 + 0 * spot) == (
        10,
        5,
    )
    assert profile_at((0, 5), (10, -15)) == pytest.approx(np.exp([-0.5, -2]), rel=0.03)


def test_the_hot_side_exchanges_crossed_controllers_with_their_agar(rig):
    with stand_ins.Tc4820() as left, stand_ins.Tc4820() as right:
        plate = f'[temperature]\ndriver = "tc-48-20"\nleft_port = "{left.port}"\nright_port = "{right.port}"\n'
        rig.write_text(rig.read_text() + plate + "steady_for_s = 0\nlongest_wait_s = 2\n")
        calibrate.agar(rig, calibrate.step_through_set_points(rig, lambda set_c: (set_c - 1, set_c - 2), 2))
        side = calibrate.warm_one_end(rig, lambda: "right" if left.values[0x01] > right.values[0x01] + 50 else "")
    assert calibrate.hot_side(rig, side)
    plate = load_draft(rig).temperature
    assert (plate.left_port, plate.agar) == (right.port, ((16, 14, 15), (40, 38, 39)))


def test_the_doctor_measures_the_rig_and_says_what_to_mend(rig, board, tmp_path, monkeypatch):
    rig.write_text(rig.read_text() + f"calibration = {CALIBRATION}\n")
    (timer := tmp_path / board.port.rsplit("/", 1)[1]).mkdir()
    (timer / "latency_timer").write_text("16\n")
    monkeypatch.setattr(doctor, "LATENCY_TIMERS", tmp_path)
    text = "\n".join(" ".join(finding) for finding in doctor.examine(rig))
    for words in (
        "600×500 at",
        "round trip",
        "latency timer is at 16 ms",
        "leaks 50.0 grey",
        "light to camera to light",
    ):
        assert words in text
    wait_for(lambda: board.level() == 0)


def test_a_light_that_is_being_measured_goes_dark_if_its_program_is_killed(write, board):
    rig = write(
        "r.toml", f'[camera]\ndriver = "simulated"\n[light.red]\ndriver = "firmata"\nport = "{board.port}"\npin = 9'
    )
    code = (
        "import sys, time, pathlib; from closedloop.experiment import calibrate; "
        "calibrate.step_through_drives(pathlib.Path(sys.argv[1]), None, lambda at: time.sleep(99 * at) or 0, 'W/m2')"
    )
    with subprocess.Popen([sys.executable, "-c", code, rig]) as process:
        wait_for(board.level)
        process.kill()
    wait_for(lambda: board.level() == 0, 30)
