import re
import subprocess
import sys
import tomllib

import pytest

import closedloop
from scripts import reference

DOCS = reference.PAGE.parent


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_reference_is_that_of_the_schema():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page()


@pytest.mark.parametrize("text", blocks("protocols.md", "toml") + blocks("pivr.md", "toml"))
def test_the_protocols_in_the_manual_are_valid(text):
    assert closedloop.Protocol(**{"name": "p", "duration_s": 300} | tomllib.loads(text))


@pytest.mark.parametrize("text", blocks("rigs.md", "toml"))
def test_the_rigs_in_the_manual_are_valid(text):
    assert closedloop.Rig(**{"camera": {"driver": "simulated"}} | tomllib.loads(text))


def test_the_scripting_page_runs_as_one_script(write):
    script = write("page.py", "\n".join(blocks("scripting.md", "python")))
    result = subprocess.run([sys.executable, script], cwd=script.parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_every_link_in_the_manual_leads_to_a_page_and_a_heading():
    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]:
        for file, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if heading else []
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert target.exists() and heading in ["", *anchors], (page, file, heading)
