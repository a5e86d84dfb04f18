"""Hold the preference for two cues together against the models of how they combine."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from closedloop.analysis.combination import MODELS, ROLES, Count, Rule, decide, draws, predictions
from closedloop.analysis.dishes import Result, Sources, Study, Tables, gathered, load_study
from closedloop.analysis.preference import preference
from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.files.tables import read_table

USUAL_AT_S = 180.0


def from_counts(path: str | Path, at_s: float | None = None, rule: Rule = "multiplicative") -> Result:
    """From a table of `condition,t_s,preferred,total`. Rows of one condition and time add up."""
    table = read_table(Path(path), ["condition", "t_s", "preferred", "total"])
    rows = pd.DataFrame({name: table.numbers(name) for name in ("t_s", "preferred", "total")})
    rows["role"] = [role.casefold() for role in table.text("condition")]
    for number, (_, preferred, total, role) in enumerate(rows.itertuples(index=False)):
        if role not in ROLES:
            raise InputError(f'{table.place(number)}: there is no condition "{role}". {suggestion(role, ROLES)}')
        if not 0 <= preferred <= total or preferred % 1 or total % 1:
            raise InputError(f"{table.place(number)}: preferred must be a count of larvae, from 0 to total.")
    tables, notes = Tables(list), list[str]()
    summed = rows.groupby(["role", "t_s"], as_index=False).sum().assign(inflation=1.0)
    _analyse(summed, {role: role for role in ROLES}, {"series": Path(path).name}, at_s, rule, tables, notes)
    return gathered(tables, notes, "There is nothing to compare.")


def integration(sessions: Sources | Study, at_s: float | None = None, rule: Rule = "multiplicative") -> Result:
    """For each series whose protocol names two cues under `[integration]`. The noise enters the first."""
    study = load_study(sessions)
    indices, series = preference(study).tables["preference"], defaultdict(list)
    tables, notes = Tables(list), list(study.notes)
    for cohort in study.cohorts:
        series[cohort.series].append(cohort)
    for key, cohorts in series.items():
        told, name = (
            study.cohorts[cohorts[0]][0].session.info["protocol"]["integration"],
            key._replace(condition="all").title(series),
        )
        if not told or len(told["cues"]) < 2:
            notes.append(f"{name} names no two cues under [integration].")
            continue
        sets = [{told["cues"][0]}, {told["cues"][1]}, set(told["cues"])]
        sets += [cues | {told["noise"]} for cues in sets]
        roles = [
            (ROLES[sets.index(cues)], cohort)
            for cohort in cohorts
            if (cues := set(study.cohorts[cohort][0].cues)) in sets
        ]
        if len(roles) > len(dict(roles)):
            notes.append(f"{name} has two designs for one condition. Give only the sessions of one.")
            continue
        labels = [study.labels(cohort) for _, cohort in roles]
        rows = indices.assign(
            role=indices["cohort"].map({label["cohort"]: role for label, (role, _) in zip(labels, roles, strict=True)})
        )
        rows = rows.assign(inflation=((rows["sem"] / rows["binomial_se"]) ** 2).fillna(1).clip(1, None)).dropna(
            subset="role"
        )
        counts = {count: sum(label[count] for label in labels) for count in ("dishes", "animals", "turns")}
        names = {role: cohort.condition for role, cohort in roles}
        _analyse(rows, names, {"series": name, "simulated": key.simulated, **counts}, at_s, rule, tables, notes)
    return gathered(tables, notes, "There is nothing to compare.")


def _analyse(
    rows: pd.DataFrame,
    names: Mapping[str, str],
    labels: dict[str, Any],
    at_s: float | None,
    rule: Rule,
    tables: dict[str, list[pd.DataFrame]],
    notes: list[str],
) -> None:
    by_time: dict[float, dict[str, Count]] = defaultdict(dict)
    for role, t_s, *count in (
        rows[["role", "t_s", "preferred", "total", "inflation"]].query("total > 0").itertuples(index=False)
    ):
        by_time[t_s][role] = Count(*count)
    whole = {t_s: counts for t_s, counts in sorted(by_time.items()) if set(ROLES[:3]) <= set(counts)}
    if not whole:
        missing = [role for role in ROLES[:3] if role not in set(rows["role"])]
        notes.append(
            f"{labels['series']} lacks "
            + (f"the condition {' and '.join(missing)}." if missing else "a time that a, b and combined share.")
        )
        return
    found = []
    for t_s, counts in whole.items():
        drawn = draws(counts)
        point, spread = (
            predictions({role: count.share for role, count in counts.items()}, rule),
            predictions(drawn, rule),
        )
        for role in filter(counts.__contains__, ROLES):
            row = {"condition": role, "t_s": t_s, "observed": counts[role].preferred / counts[role].total}
            row |= {model: float(point.get((role, model), np.nan)) for model in MODELS}
            bands = {"observed": drawn[role]} | {
                model: spread[role, model] for model in MODELS if (role, model) in spread
            }
            for name, values in bands.items():
                row[f"{name}_low"], row[f"{name}_high"] = np.percentile(values, [2.5, 97.5])
            found.append(row | {"name": names[role], "total": int(counts[role].total)} | labels)
    tables["integration"].append(pd.DataFrame(found))
    fullest = [t_s for t_s in whole if len(whole[t_s]) == max(map(len, whole.values()))]
    chosen_s = min(fullest, key=lambda t_s: abs(t_s - (USUAL_AT_S if at_s is None else at_s)))
    verdict = decide(whole[chosen_s], rule)
    tables["integration-verdict"].append(pd.DataFrame([{"t_s": chosen_s} | verdict | labels]))
    notes.append(f"{labels['series']}, at {chosen_s:g} s: {verdict['statement']}")
