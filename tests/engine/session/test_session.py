import json
import shutil

import numpy as np
import pytest

from closedloop import InputError, load_session
from closedloop.records import EVENT, Event
from closedloop.session.writer import Writer, create

HEADERS = {
    "frames": "frame,t_s,latency_ms,skipped",
    "tracks": "frame,t_s,arena,animal,centroid_x_mm,centroid_y_mm,head_x_mm,head_y_mm,mid_x_mm,mid_y_mm,"
    "tail_x_mm,tail_y_mm,heading_deg,bend_deg,speed_mm_s,state,quality",
    "light": "t_s,arena,channel,w_m2,drive,sent_s,confirmed",
    "events": "t_s,detected_s,arena,animal,event,value",
}


@pytest.fixture
def folder(noise_session, tmp_path):
    return shutil.copytree(noise_session.path, tmp_path / "copy")


def test_the_tables_have_the_documented_columns_and_empty_cells_for_the_unknown(noise_session):
    for name, header in HEADERS.items():
        assert (noise_session.path / f"{name}.csv").read_text().startswith(header)
    first = (noise_session.path / "tracks.csv").read_text().splitlines()[1].split(",")
    assert (first[2], first[6], first[-1]) == ("dish", "", "no_head")


def test_a_row_that_was_cut_short_is_dropped_and_no_other(folder, noise_session):
    (folder / "tracks.csv").write_bytes((folder / "tracks.csv").read_bytes()[:-20])
    assert load_session(folder).tracks.equals(noise_session.tracks[:-1])


def test_a_newer_format_is_refused_clearly(folder):
    (folder / "session.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="Upgrade closedloop"):
        load_session(folder)


def test_sessions_started_in_one_second_never_share_a_folder(noise_session, tmp_path):
    assert len({create(tmp_path, noise_session.info, {}) for _ in range(3)}) == 3


def test_text_stays_text_in_a_spreadsheet_and_reads_back_as_written(folder):
    note, writer = '=SUM(1, "é")', Writer(folder)
    writer.append("events", np.array([Event(1, 1, -1, -1, "note", detail=note)], EVENT))
    writer.close()
    assert "\"'=SUM(" in (folder / "events.csv").read_text(encoding="utf-8")
    assert load_session(folder).events["detail"].iloc[-1] == note
