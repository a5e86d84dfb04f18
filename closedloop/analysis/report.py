"""One self-contained page about a session or an experiment: quality first, then the analyses that fit, then methods."""

import base64
import io
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from closedloop.analysis import figures
from closedloop.analysis.crossings import crossings
from closedloop.analysis.dishes import Result, Sources, Study, load_study
from closedloop.analysis.figures.style import save
from closedloop.analysis.integration import integration
from closedloop.analysis.learning import learning
from closedloop.analysis.ln import ln
from closedloop.analysis.methods import methods
from closedloop.analysis.navigation import navigation
from closedloop.analysis.preference import preference
from closedloop.analysis.quality import quality
from closedloop.analysis.response import response
from closedloop.analysis.syntax import syntax
from closedloop.analysis.thresholds import thresholds
from closedloop.analysis.tta import tta
from closedloop.errors import InputError
from closedloop.session.cohort import Cohort
from closedloop.session.outputs import output_folder

NOISE = {"white_noise", "brownian", "m_sequence"}
SECTIONS: dict[str, tuple[Callable[[Study], Result], Callable[[set[Any], dict[str, Any]], object]]] = {
    "Preference": (preference, lambda kinds, protocol: protocol["integration"]),
    "Integration": (integration, lambda kinds, protocol: len((protocol["integration"] or {}).get("cues", ())) == 2),
    "Navigation": (
        navigation,
        lambda kinds, protocol: kinds & {"field", "temperature", "manual"} or protocol["profile"],
    ),
    "Light before turns": (
        tta,
        lambda kinds, protocol: kinds & {*NOISE, "flashes", "replay", "script"} and "field" not in kinds,
    ),
    "Linear-nonlinear model": (ln, lambda kinds, protocol: kinds & NOISE),
    "Response to the light": (response, lambda kinds, protocol: kinds & {"steps", "pulses", "waveform", "triggered"}),
    "Crossings": (crossings, lambda kinds, protocol: kinds & {"plume", "puffs"}),
    "Learning": (learning, lambda kinds, protocol: protocol.get("trials")),
    "Thresholds": (thresholds, lambda kinds, protocol: "quest" in kinds),
    "Syntax": (syntax, lambda kinds, protocol: protocol["turns"] != "braun"),
}
"""Each with whether it fits a condition, from the kinds and shapes of its cues and its protocol."""
SHOWN: tuple[str, ...] = ("quality", "quality-sessions", "integration-verdict", "ln-models", "tta-controls")
SHOWN += ("crossings-tests", "learning", "learning-tests", "thresholds", "syntax-models")
HIDDEN = {*Cohort._fields, "statement"} - {"genotype", "group"}


def report(sessions: Sources | Study, out: str | Path, watch: Callable[[int, int], None] | None = None) -> Path:
    """`watch` is told how many of its parts are done, and of how many."""
    study, out = load_study(sessions), Path(out)
    sections = [_section("Quality", quality, study)]
    for done, (title, (analysis, fits)) in enumerate(SECTIONS.items(), 1):
        if watch:
            watch(done, len(SECTIONS) + 1)
        fitting = {
            cohort: dishes
            for cohort, dishes in study.cohorts.items()
            if fits(
                {cue.get(tag) for cue in dishes[0].cues.values() for tag in ("kind", "shape")},
                dishes[0].session.info["protocol"],
            )
        }
        sections += [_section(title, analysis, Study(fitting, []))] if fitting else []
    template = jinja2.Environment(autoescape=True).from_string(
        resources.files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    )
    page = template.render(
        title=", ".join(dict.fromkeys(cohort.protocol for cohort in study.cohorts)),
        simulated=any(cohort.simulated for cohort in study.cohorts),
        sections=sections,
        methods=methods(study),
    )
    with output_folder(out.parent) as folder:
        (folder / out.name).write_text(page, encoding="utf-8")
    return folder / out.name


def _section(title: str, analysis: Callable[[Study], Result], study: Study) -> dict[str, Any]:
    try:
        result = analysis(study)
    except InputError as nothing:
        result = Result({}, [str(nothing)])
    pictures = [
        (name, base64.b64encode(save(figure, io.BytesIO(), 130).getvalue()).decode())
        for name, figure in figures.draw(result)
    ]
    tables = [_cells(result.tables[name]) for name in SHOWN if name in result.tables]
    return {"title": title, "notes": result.notes, "tables": tables, "pictures": pictures}


def _cells(table: pd.DataFrame) -> dict[str, Any]:
    table = table.drop(columns=[name for name in table if name in HIDDEN]).replace("", None).dropna(axis=1, how="all")
    table = table[sorted(table, key=lambda name: name not in ("cohort", "series"))]
    header = [
        name.replace("_percent", " (%)").replace("_ms", " (ms)").replace("_w_m2", " (W/m²)").replace("_", " ")
        for name in table
    ]
    return {"header": header, "rows": [list(map(_cell, row)) for row in table.itertuples(index=False)]}


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return (f"{value:.3g}" if abs(value) < 1000 else f"{value:,.0f}") if isinstance(value, float) else str(value)
