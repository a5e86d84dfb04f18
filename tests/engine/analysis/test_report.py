import json

import pandas as pd
import pytest

import closedloop
from closedloop.analysis.figures import publish
from closedloop.analysis.ln import ln
from closedloop.analysis.preference import preference


def test_the_report_has_quality_then_what_fits_then_methods_and_text_stays_text(tmp_path):
    groups = {"g": {"genotype": "=SUM(1)<script>$\\x$"}}
    protocol = closedloop.load_protocol("thesis-37-light-heat").vary({"duration_s": 40, "groups": groups})
    sessions = closedloop.simulate(protocol, 2, 1, tmp_path / "data")
    for session, change in zip(sessions, [{"notes": "<script>alert(1)</script>"}, {"status": "aborted"}], strict=False):
        (session.path / "session.json").write_text(json.dumps(session.info | change))
    page = closedloop.report(tmp_path / "data", tmp_path / "r.html").read_text(encoding="utf-8")
    places = [
        page.index(f">{title}</h2>") for title in ("Quality", "Preference", "Integration", "Navigation", "Methods")
    ]
    assert places == sorted(places) and "its status is aborted" in page and "left_c 36" in page
    assert "<script>" not in page and "&lt;script&gt;alert" in page and 'src="http' not in page
    written = publish(preference(tmp_path / "data"), tmp_path)
    assert [path.name for path in written] == ["preference.csv", "preference.png", "preference.pdf"]
    assert pd.read_csv(written[0])["genotype"][0].startswith("'=SUM(")


def test_too_few_turns_give_a_sentence_and_no_figure(tmp_path):
    sessions = closedloop.simulate(closedloop.load_protocol("white-noise").vary({"duration_s": 2}), out=tmp_path)
    with pytest.raises(closedloop.InputError, match="nothing to fit"):
        ln(sessions)
    page = closedloop.report(sessions, tmp_path / "r.html").read_text(encoding="utf-8")
    assert "There is no turn to average" in page and "<img" not in page
