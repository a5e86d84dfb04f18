import json

import numpy as np
import pandas as pd
import pytest

import closedloop
from closedloop.analysis.tta import tta
from closedloop.session.export import to_deeplabcut, to_nwb

NAMES = {
    "centroid": ("Centroid", "mom"),
    "head": ("Head", "head"),
    "tail": ("Tail", "tail"),
    "mid": ("Midpoint", "spinepoint_2"),
}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    protocol = closedloop.load_protocol("white-noise").vary({"duration_s": 200})
    return closedloop.simulate(protocol, seed=1, out=tmp_path_factory.mktemp("source"), animals=2, fps=20)[0]


def pixels(track, part):
    return 499.5 + 10 * track[f"{part}_x_mm"].to_numpy(), 499.5 - 10 * track[f"{part}_y_mm"].to_numpy()


def turns_s(session, animal=0):
    return session.events.query(f"event == 'turn' and animal == {animal}")["t_s"].to_numpy()


def test_a_pivr_track_comes_in_with_its_scale_turns_and_light(source, tmp_path):
    track = source.tracks.query("animal == 0")
    columns = {"Frame": track["frame"].to_numpy(), "Time": track["t_s"].to_numpy()}
    for part, (name, _) in NAMES.items():
        columns[f"X-{name}"], columns[f"Y-{name}"] = pixels(track, part)
    columns["stimulation"] = closedloop.sensed(source).query("animal == 0")["red_w_m2"].to_numpy() / 1.9 * 100
    pd.DataFrame(columns).to_csv(tmp_path / "a_data.csv", index=False)
    (tmp_path / "experiment_settings.json").write_text(json.dumps({"Pixel per mm": 10, "Resolution": "1000x1000"}))
    session = closedloop.import_tracks(tmp_path / "a_data.csv", tmp_path, full_scale_w_m2=1.9)
    assert session.tracks["head_y_mm"].to_numpy() == pytest.approx(track["head_y_mm"].to_numpy(), abs=1e-4)
    assert turns_s(session) == pytest.approx(turns_s(source), abs=0.01) and not session.simulated
    assert tta([session]).tables["tta"]["mean"].max() > 1


def test_fimtrack_columns_become_larvae_and_need_a_scale(source, tmp_path):
    larvae = {}
    for animal, track in source.tracks.groupby("animal"):
        rows = {
            f"{name}_{axis}({frame})": value
            for part, (_, name) in NAMES.items()
            for axis, values in zip("xy", pixels(track, part), strict=True)
            for frame, value in enumerate(values)
            if animal == 0 or frame >= 5
        }
        larvae[f"larva({3 * animal})"] = rows
    pd.DataFrame(larvae).to_csv(tmp_path / "table.csv")
    with pytest.raises(closedloop.InputError, match="--mm-per-px and --fps"):
        closedloop.import_tracks(tmp_path / "table.csv", tmp_path)
    session = closedloop.import_tracks(
        tmp_path / "table.csv", tmp_path, mm_per_px=0.1, fps=20, center_px=(499.5, 499.5)
    )
    assert len(session.tracks) == len(source.tracks) - 5
    assert turns_s(session, 1) == pytest.approx(turns_s(source, 1), abs=0.05)


def test_the_deeplabcut_export_comes_back_in(source, tmp_path):
    session = closedloop.import_tracks(to_deeplabcut(source, tmp_path), tmp_path, mm_per_px=1, fps=20)
    assert session.tracks["tail_x_mm"].equals(source.tracks["tail_x_mm"])
    assert turns_s(session, 1) == pytest.approx(turns_s(source, 1), abs=0.01)


def test_the_nwb_export_holds_the_tracks_and_the_light(source, tmp_path):
    with pytest.importorskip("pynwb").NWBHDF5IO(to_nwb(source, tmp_path)) as io:
        file = io.read()
        head = file.processing["behavior"]["larva1"]["head"]
        assert (
            np.array_equal(head.data[:, 0], source.tracks.query("animal == 1")["head_x_mm"])
            and head.conversion == 0.001
        )
        assert np.array_equal(file.stimulus["dish-red"].data, source.light["w_m2"])
