import numpy as np
import pytest

import closedloop
from closedloop.analysis.markov import Chain, shares
from closedloop.analysis.syntax import from_labels, syntax
from tests.truths import chain_of, ethograms, label_table


def test_short_bouts_are_dropped_and_no_transition_spans_animals_or_gaps(write):
    rows = [
        *("1,a",) * 3,
        "1,b",
        *("1,a", "1,a", "1,c", "1,c", "1,", "1,", "1,b", "1,b"),
        *("2,a", "2,a", "2,c", "2,c"),
    ]
    result = from_labels(write("l.csv", "\n".join(["animal,label", *rows])), fps=10)
    assert result.tables["transitions"].query("count > 0").iloc[:, :4].to_numpy().tolist() == [["a", "c", 2, 1.0]]
    assert "too few" in result.notes[0]
    with pytest.raises(closedloop.InputError, match="no behaviour is followed by another"):
        from_labels(write("l.csv", "animal,label\n" + "1,a\n" * 9), fps=10)


@pytest.mark.parametrize(("coupling", "best"), [(0.7, "observed"), (0, "duration_permuted")])
def test_bic_finds_duration_dependence_only_where_it_is(write, coupling, best):
    table = label_table(ethograms(np.random.default_rng(0), 10, 40_000, coupling))
    models = from_labels(write("l.csv", table.to_csv(index=False)), 30).tables["syntax-models"]
    assert models.set_index("model")["bic"].idxmin() == best


def test_the_analytic_nulls_are_what_shuffling_gives():
    random = np.random.default_rng(1)
    chain = chain_of(ethograms(random, 10, 20_000, 0.5))
    bouts, models, by_order, by_duration = chain.bouts, chain.models(), 0, 0
    for _ in range(150):
        mixed = bouts.iloc[random.permutation(len(bouts))].assign(stretch=0)
        by_order += Chain(mixed, 6, 3).counts() * np.kron(1 - np.eye(6), np.ones((3, 3)))
        durations_s = bouts.groupby("label")["duration_s"].transform(random.permutation)
        by_duration += Chain(bouts.assign(duration_s=durations_s), 6, 3).counts()
    assert shares(by_order) == pytest.approx(models["order_permuted"].matrix, abs=0.01)
    assert shares(by_duration) == pytest.approx(models["duration_permuted"].matrix, abs=0.01)
    assert np.ptp(shares(np.bincount(chain.states).reshape(6, 3))) < 0.08


def test_synthetic_ethograms_move_from_the_early_rules_to_the_late():
    random = np.random.default_rng(2)
    chain = chain_of(np.c_[ethograms(random, 20, 15_000, 0, 6) % 3, ethograms(random, 20, 15_000, 0, 6)])
    made = chain.synthesize(40, 1000)
    first, last = (part["label"].gt(2).mean() for part in (made.query("start_s < 30"), made.query("start_s > 600")))
    assert first < 0.1 and last == pytest.approx(chain.bouts.query("start_s > 600")["label"].gt(2).mean(), abs=0.03)
    assert made.groupby("animal")["duration_s"].sum().to_numpy() == pytest.approx(1000)


def test_light_on_is_compared_with_light_off(write, tmp_path):
    random = np.random.default_rng(3)
    table = label_table(np.c_[ethograms(random, 5, 20_000, 0), ethograms(random, 5, 20_000, 0)])
    table["light"] = (table.index % 40_000 >= 20_000).astype(int)
    assert "light off and light on differ" in from_labels(write("l.csv", table.to_csv(index=False)), 30).notes[2]
    result = syntax(closedloop.simulate("mueller-syntax", seed=1, out=tmp_path))
    assert set(result.tables["syntax-parts"]["part"]) == {"early", "late", "light off", "light on"}
