from statistics import NormalDist

import numpy as np
import pytest
from scipy.stats import binom

from closedloop import InputError
from closedloop.analysis.integration import from_counts
from scripts.benchmarks.statistics import verdicts

PHI, Z = NormalDist().cdf, NormalDist().inv_cdf
COUNTS = {"a": 240, "b": 210, "combined": 270, "a_noise": 180, "b_noise": 207, "combined_noise": 231}


def table(write, counts):
    return write(
        "c.csv", "condition,t_s,preferred,total\n" + "".join(f"{name},180,{n},300\n" for name, n in counts.items())
    )


def test_it_gives_the_thesiss_equations(write):
    tables = from_counts(table(write, COUNTS)).tables
    rows, verdict, eta = (
        tables["integration"].set_index("condition"),
        tables["integration-verdict"].iloc[0],
        Z(0.8) / Z(0.6),
    )
    assert list(tables["integration"])[:6] == ["condition", "t_s", "observed", "rule", "bayesian", "fixed_weight"]
    assert rows["rule"]["combined"] == pytest.approx(0.56 / 0.62)  # 19
    assert verdict["eta_a"] == pytest.approx(eta)  # 26
    assert list(rows.loc["b_noise", ["bayesian", "fixed_weight"]]) == pytest.approx([0.7, PHI(Z(0.7) / eta)])  # 27, 28
    assert list(rows.loc["combined_noise", ["bayesian", "fixed_weight"]]) == pytest.approx(
        [0.42 / 0.54, PHI(Z(0.9) / eta)]
    )
    assert verdict["thesis_likelihood_bayesian"] == pytest.approx(binom.pmf(231, 300, 0.42 / 0.54))  # 38
    probit = from_counts(table(write, COUNTS), rule="probit").tables["integration"].set_index("condition")["rule"]
    assert list(probit[["combined", "combined_noise"]]) == pytest.approx(
        [PHI(Z(0.8) + Z(0.7)), PHI(Z(0.6) + Z(0.69))]
    )  # 18, 33


@pytest.mark.parametrize(("index", "verdict"), [(0.8, "bayesian"), (0.6, "fixed_weight"), (0.92, "none")])
def test_counts_from_a_model_name_it_and_noise_that_helps_gets_no_verdict(index, verdict):
    assert (verdicts(index, 200) == verdict).mean() >= 0.9


@pytest.mark.parametrize("count", [0, 150, 300])
@pytest.mark.parametrize("role", ["a", "b", "a_noise"])
def test_indices_at_the_ends_and_the_middle_give_no_infinities(write, role, count):
    for result in from_counts(table(write, COUNTS | {role: count})).tables.values():
        assert not np.isinf(result.select_dtypes("number").to_numpy()).any()


def test_a_missing_condition_is_named(write):
    assert "without a_noise and b_noise" in from_counts(table(write, dict(list(COUNTS.items())[:3]))).notes[0]
    with pytest.raises(InputError, match="lacks the condition b"):
        from_counts(table(write, {"a": 200, "combined": 250}))
