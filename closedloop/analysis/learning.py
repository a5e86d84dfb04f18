"""Whether responses grow with training."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from scipy import special, stats

from closedloop.analysis import gee
from closedloop.analysis.dishes import Dish, Result, Sources, Study, Tables, gathered, load_study
from closedloop.description import suggestion
from closedloop.errors import InputError
from closedloop.files.tables import TRUTHS, Table, read_table
from closedloop.protocol import Trials
from closedloop.records import Floats
from closedloop.stimulus.timed_kinds import TimedKinds

FEWEST_ANIMALS, MOST_GROUPS, MOST_TRIALS = 5, 100, 1000
COLUMNS = ["animal", "group", "trial", "response", "is_test"]
NOTHING = "There is nothing to fit."


def learning(sessions: Sources | Study) -> Result:
    """For each series whose protocol has `[trials]`. Its conditions are the groups."""
    study, tables, series = load_study(sessions), Tables(list), defaultdict(list)
    notes = list(study.notes)
    for cohort, dishes in study.cohorts.items():
        if dishes[0].session.info["protocol"].get("trials"):
            series[cohort.series].append(cohort)
    for key, cohorts in series.items():
        dishes = [dish for cohort in cohorts for dish in study.cohorts[cohort]]
        settings = Trials(
            **max(dishes, key=lambda dish: dish.session.info["started"]).session.info["protocol"]["trials"]
        )
        name = key._replace(condition="all").title([other._replace(condition="all") for other in series])
        if len({cohort.condition for cohort in cohorts}) < len(cohorts):
            notes.append(f"{name}: a condition was edited between its runs. Analyse each version alone.")
            continue
        trials = pd.DataFrame([row for dish in dishes for row in _scored(dish, settings)], columns=COLUMNS)
        labels = {"series": name, "simulated": key.simulated}
        tables["learning-trials"].append(trials.assign(**labels))
        _analyse(trials, settings.paired, settings.control, labels, tables, notes)
    return gathered(tables, notes, "No session's protocol has [trials]." if not series else NOTHING, "learning")


def from_trials(trials: str | Path, paired: str | None = None, control: str | None = None) -> Result:
    """From `animal,group,trial,response`. Trials named T1, T2 and so on are tests. An empty response is left out."""
    table = read_table(Path(trials), COLUMNS[:4])
    (animals, _), (groups, names) = table.codes("animal"), table.codes("group")
    spelt = {name.casefold(): name for name in names}
    for given in filter(None, (paired, control)):
        if given.casefold() not in spelt:
            raise InputError(f'{table.path} has no group "{given}". {suggestion(given, names)}')
    written = pd.Series(table.text("trial"), dtype=str)
    is_test = written.str.fullmatch(r"(?i)t(est)? ?\d+").to_numpy()
    numbers = table.with_column("trial", written.str.replace(r"(?i)^t(est)? ?", "", regex=True)).numbers("trial")
    is_test = is_test & ~is_test.all()
    numbers = numbers - np.where(is_test, 1, numbers[~is_test].min(initial=np.inf))
    columns = [animals, np.take(names, groups), numbers, _responses(table), is_test]
    rows = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
    if (twice := np.flatnonzero(rows.drop(columns="response").duplicated())).size:
        raise InputError(f"{table.place(twice[0])}: this animal has this trial twice. Give each animal its own name.")
    tables, notes = Tables(list), list[str]()
    chosen = (
        spelt.get((given or usual).casefold(), usual) for given, usual in ((paired, "paired"), (control, "unpaired"))
    )
    _analyse(rows.dropna(), next(chosen), next(chosen), {"series": table.path.name}, tables, notes)
    return gathered(tables, notes, NOTHING, "learning")


def _responses(table: Table) -> Floats:
    codes, words = table.codes("response", with_gaps=True)
    values = [TRUTHS.get(word.casefold(), np.nan if word.casefold() in ("na", "nan") else -1) for word in words]
    responses: Floats = np.array([*values, np.nan])[codes]
    if (wrong := np.flatnonzero(responses < 0)).size:
        raise InputError(f'{table.place(wrong[0])}: response is "{words[codes[wrong[0]]]}". Give 1 or 0.')
    return responses


def _scored(dish: Dish, settings: Trials) -> Iterator[tuple[Any, ...]]:
    """A trial is left out if the larva was hidden for over half its window, or the run had ended."""
    duration_s, starts = dish.session.info["protocol"]["duration_s"], {}
    if settings.every_s:
        starts[False] = np.arange(0, duration_s, settings.every_s)
    for is_test, name in {False: settings.cue, True: settings.test_cue}.items():
        if name in dish.cues:
            starts[is_test] = TypeAdapter(TimedKinds).validate_python(dish.cues[name]).starts_s(duration_s)
    event, _, side = settings.response.partition("_") if "turn" in settings.response else (settings.response, "", "")
    for animal, track in dish.tracks.groupby("animal"):
        own, times_s = dish.events[dish.events["animal"] == animal], track["t_s"].to_numpy()
        onsets_s = np.sort(own["t_s"][own["event"] == event].to_numpy())
        is_side = np.isin(onsets_s, own["t_s"][own["event"] == f"cast_{side}"])
        seen = np.r_[0, np.cumsum(track["quality"] == "ok")]
        for is_test, starts_s in starts.items():
            for trial, window_s in enumerate(starts_s[:, None] + settings.window_s):
                (first, last), (before, after) = np.searchsorted(onsets_s, window_s), np.searchsorted(times_s, window_s)
                is_whole = window_s[1] <= dish.end_s + 1 and seen[after] - seen[before] > (after - before) / 2
                if first < last if side else is_whole:
                    name = f"{dish.session.path.name} {animal}"
                    yield name, dish.cohort.condition, trial, int(is_side[first] if side else first < last), is_test


def _analyse(
    trials: pd.DataFrame, paired: str, control: str, labels: dict[str, Any], tables: Tables, notes: list[str]
) -> None:
    name, training, fit_groups = labels["series"], trials[~trials["is_test"].astype(bool)], []
    if trials["group"].nunique() > MOST_GROUPS or trials["trial"].nunique() > MOST_TRIALS:
        raise InputError(f"{name} is over the limit of {MOST_GROUPS} groups or {MOST_TRIALS:,} trials.")
    for group, own in training.groupby("group", sort=False):
        if own["animal"].nunique() < FEWEST_ANIMALS or own["trial"].nunique() < 2:
            notes.append(f"{name}: {group} has no slope, which takes {FEWEST_ANIMALS} animals and two trials.")
        elif own["response"].nunique() < 2:
            notes.append(
                f"{name}: {group} {'always' if own['response'].iloc[0] else 'never'} responds, so it has no slope."
            )
        else:
            fit_groups.append(group)
    if not fit_groups:
        return None
    fitted = gee.slopes(training[training["group"].isin(fit_groups)])
    if fitted["slope"].isna().any():
        return notes.append(f"{name}: the responses change too abruptly for a logistic curve to be fitted.")
    alone = pd.concat(
        [gee.slopes(training[training["group"] == group]) for group in fitted["group"]], ignore_index=True
    )
    more = {
        "own_slope": alone["slope"],
        "own_se": alone["se"],
        "animals": fitted["group"].map(training.groupby("group")["animal"].nunique()),
    }
    tables["learning"].append(fitted.assign(**more, **labels))
    tables["learning-curves"].append(_curves(trials, fitted).assign(**labels))
    if {paired, control} <= set(fit_groups):
        return _test(trials, training, fitted, paired, control, labels, tables, notes)
    return notes.append(f'{name}: the three tests need slopes for "{paired}" and "{control}" (--paired and --control).')


def _curves(trials: pd.DataFrame, fitted: pd.DataFrame) -> pd.DataFrame:
    """With Jeffreys's 95% intervals."""
    curves = (
        trials.groupby(["group", "is_test", "trial"])["response"].agg(responded="sum", animals="size").reset_index()
    )
    yes, no, line = (
        curves["responded"],
        curves["animals"] - curves["responded"],
        fitted.set_index("group").reindex(curves["group"]),
    )
    low, high = stats.beta.interval(0.95, yes + 0.5, no + 0.5)
    model = special.expit(line["intercept"].to_numpy() + line["slope"].to_numpy() * curves["trial"]).mask(
        curves["is_test"]
    )
    return curves.assign(
        share=yes / curves["animals"], low=low * (yes > 0), high=np.where(no > 0, high, 1), fitted=model
    )


def _test(
    trials: pd.DataFrame,
    training: pd.DataFrame,
    fitted: pd.DataFrame,
    paired: str,
    control: str,
    labels: dict[str, Any],
    tables: Tables,
    notes: list[str],
) -> None:
    three = gee.three_tests(training, fitted, paired, control)
    claims = ["The groups differ in the first trial", f"{control} rises", f"{paired} rises"]
    rows = [("GEE", claim, p, gee.LEVEL) for claim, p in zip(claims, three, strict=True)]
    level = 0.05 / (training["trial"].nunique() + 2)
    for (is_test, trial), these in trials.groupby(["is_test", "trial"]):
        claim = f"The groups differ in {f'test {trial + 1:g}' if is_test else f'trial {trial:g}'}"
        rows.append(("Fisher", claim, gee.fisher(these, paired, control), 0.05 if is_test else level))
    for group in (paired, control):
        rows.append(("Cochran's Q", f"{group} changes", gee.cochran(training[training["group"] == group]), level))
    tests = pd.DataFrame(rows, columns=["method", "claim", "p", "level"])
    tables["learning-tests"].append(tests.assign(significant=tests["p"] < tests["level"], series=labels["series"]))
    verdict = "show learning" if three.shows_learning else "do not show learning"
    p_values = "first trial p = {:.2g}, {control} rises p = {:.2g}, {paired} rises p = {:.2g}".format(
        *three, paired=paired, control=control
    )
    notes.append(f"{labels['series']}: the three tests {verdict} ({p_values}; each at 0.05/3).")
