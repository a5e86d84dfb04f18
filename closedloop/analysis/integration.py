"""Whether two cues combine by their reliability or by fixed weights (Braun 2015, chapter 2)."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln, ndtr, ndtri, xlog1py, xlogy

from closedloop.analysis.dishes import Result, Sources, Study, gathered, load_study
from closedloop.analysis.preference import preference
from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.files.tables import read_table
from closedloop.records import Floats

Rule = Literal["multiplicative", "probit"]
ROLES = ("a", "b", "combined", "a_noise", "b_noise", "combined_noise")
MODELS = ("rule", "bayesian", "fixed_weight")
DRAWS, USUAL_AT_S = 2000, 180.0


class Count(NamedTuple):
    preferred: float
    total: float
    inflation: float = 1.0
    """How much more the dishes vary than independent larvae would."""

    @property
    def share(self) -> float:
        """Half a larva inside 0 and 1, so that its probit is finite."""
        return min(max(self.preferred, 0.5), self.total - 0.5) / self.total


def combine(one: Any, other: Any, rule: Rule = "multiplicative") -> Any:
    """The thesis's equation 19, or with "probit", 18."""
    if rule == "probit":
        return ndtr(ndtri(one) + ndtri(other))
    return one * other / (one * other + (1 - one) * (1 - other))


def _kept(clean: Any, noisy: Any) -> Any:
    """1 / η (26): the share of the probit that the noise leaves. Unknown for a cue that does not attract."""
    return ndtri(noisy) / np.where(clean == 0.5, np.nan, ndtri(clean))


def predictions(index: Mapping[str, Any], rule: Rule = "multiplicative") -> dict[tuple[str, str], Any]:
    """By condition and model, as far as the indices allow."""
    found = {("combined", model): combine(index["a"], index["b"], rule) for model in MODELS}
    if "a_noise" in index:
        kept = _kept(index["a"], index["a_noise"])
        found["b_noise", "bayesian"] = index["b"]  # 27
        found["b_noise", "fixed_weight"] = ndtr(ndtri(index["b"]) * kept)  # 28
        found["combined_noise", "bayesian"] = combine(index["a_noise"], index["b"], rule)
        found["combined_noise", "fixed_weight"] = ndtr(ndtri(index["combined"]) * kept)  # 29
        if "b_noise" in index:
            found["combined_noise", "rule"] = combine(index["a_noise"], index["b_noise"], rule)  # 33
    return found


def likelihood(count: Count, index: float) -> float:
    """Equation 38."""
    hits, total = count.preferred, count.total
    ways = gammaln(total + 1) - gammaln(hits + 1) - gammaln(total - hits + 1)
    return float(np.exp(ways + xlogy(hits, index) + xlog1py(total - hits, -index)))


def _draws(counts: Mapping[str, Count]) -> dict[str, Floats]:
    """Indices that the counts could have come from, by Jeffreys' prior."""
    random = np.random.default_rng(0)
    return {
        role: random.beta(hits / inflation + 0.5, (total - hits) / inflation + 0.5, DRAWS).clip(1e-9, 1 - 1e-9)
        for role, (hits, total, inflation) in counts.items()
    }


def decide(counts: Mapping[str, Count], rule: Rule = "multiplicative") -> dict[str, Any]:
    """At one time: η for each cue with its interval, the verdict, and the thesis's likelihoods."""
    if missing := [role for role in ("a_noise", "b_noise") if role not in counts]:
        return {"verdict": "none", "statement": f"The models cannot be told apart without {' and '.join(missing)}."}
    index, drawn, row = {role: count.share for role, count in counts.items()}, _draws(counts), dict[str, Any]()
    for cue in "ab":
        low, high = np.percentile(_kept(drawn[cue], drawn[f"{cue}_noise"]), [2.5, 97.5])
        bounds = {"": float(_kept(index[cue], index[f"{cue}_noise"])), "_low": high, "_high": low}
        row |= {f"eta_{cue}{end}": 1 / kept if kept > 0 else np.nan for end, kept in bounds.items()}
    expected, probits = predictions(drawn, rule), {role: ndtri(values) for role, values in drawn.items()}
    fits = [model for model in MODELS[1:] if _spans_zero(drawn["b_noise"] - expected["b_noise", model])]
    if _spans_zero(probits["a"]) or _spans_zero(probits["b"]):
        verdict, statement = "none", "The data cannot tell the models apart: a cue alone does not move the larvae."
    elif np.percentile(abs(probits["a"]) - probits["a_noise"] * np.sign(probits["a"]), 2.5) <= 0:
        verdict, statement = "none", "The data cannot tell the models apart: the noise does not clearly weaken its cue."
    elif len(fits) == 1:
        verdict, statement = (
            fits[0],
            f"The second cue under noise fits the {fits[0].replace('_', '-')} model, and not the other.",
        )
    elif fits:
        verdict, statement = "none", "The data cannot tell the models apart: both fit. It needs more larvae."
    else:
        verdict, statement = "none", "Neither model fits the second cue under noise. That is a cross-modal interaction."
    for model in MODELS[1:] if "combined_noise" in counts else ():
        row[f"thesis_likelihood_{model}"] = likelihood(
            counts["combined_noise"], predictions(index, rule)["combined_noise", model]
        )
    return {"verdict": verdict, "statement": statement.replace("bayesian", "Bayesian")} | row


def _spans_zero(draws: Floats) -> bool:
    low, high = np.percentile(draws, [2.5, 97.5])
    return bool(low <= 0 <= high)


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
    tables, notes = defaultdict[str, list[pd.DataFrame]](list), list[str]()
    summed = rows.groupby(["role", "t_s"], as_index=False).sum().assign(inflation=1.0)
    _analyse(summed, {role: role for role in ROLES}, {"series": Path(path).name}, at_s, rule, tables, notes)
    return gathered(tables, notes, "There is nothing to compare.")


def integration(sessions: Sources | Study, at_s: float | None = None, rule: Rule = "multiplicative") -> Result:
    """For each series whose protocol names two cues under `[integration]`. The noise enters the first."""
    study = load_study(sessions)
    indices, series = preference(study).tables["preference"], defaultdict(list)
    tables, notes = defaultdict[str, list[pd.DataFrame]](list), list(study.notes)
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
        drawn = _draws(counts)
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
