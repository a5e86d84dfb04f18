"""`tests/format-1` was written by version 0.1.0. Every later version must open it as it is: never write it again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import closedloop
from closedloop.analysis.tta import tta
from closedloop.session.footage import Footage

STORED = Path(__file__).parents[2] / "format-1"
TABLES = ("tracks", "light", "events", "frames")


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "é 1"))


def test_a_session_of_format_1_opens_whole(copy, tmp_path):
    session = closedloop.load_session(copy)
    assert (session.status, session.excluded, session.info["format"]) == ("complete", "", 1)
    for name in TABLES:
        written = pd.read_csv(STORED / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(session, name).iloc[:, :6], written.iloc[:, :6], check_dtype=False)
    assert tta(session).tables["tta"]["mean"].to_numpy() == pytest.approx(pd.read_csv(STORED / "tta.csv")["mean"])
    assert Footage(session).picture(20).max() > 120 and len(closedloop.sensed(session)) == len(session.tracks)
    assert (closedloop.rescore(session).events["event"] == "turn").sum() == session.info["turns"] > 0
    assert "Quality" in closedloop.report(copy, tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "save",
    [
        lambda table: "\ufeff" + table.to_csv(index=False, lineterminator="\r\n"),
        lambda table: table.to_csv(index=False, sep=";", decimal=",") + ";;\n",
        lambda table: "Rig 2\n\n" + table.rename(columns=str.upper).to_csv(index=False, sep="\t"),
        lambda table: table.to_csv(index=False).rstrip(),
        lambda table: table.iloc[:: -1 if "frame" in table else 1].to_csv(index=False),
    ],
)
def test_tables_that_a_spreadsheet_has_saved_read_as_before(copy, save):
    for name in TABLES:
        (copy / f"{name}.csv").write_bytes(save(pd.read_csv(STORED / f"{name}.csv")).encode())
        pd.testing.assert_frame_equal(*(getattr(closedloop.load_session(folder), name) for folder in (copy, STORED)))


def test_a_name_that_a_spreadsheet_has_changed_is_refused(copy):
    (copy / "light.csv").write_text((copy / "light.csv").read_text().replace("dish", "02-Jan"))
    with pytest.raises(closedloop.InputError, match='line 2: arena is "02-Jan"'):
        print(closedloop.load_session(copy).light)
