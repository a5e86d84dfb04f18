"""The tests of learning of Menda et al. (2011). `trials` has a row for each group, animal, trial and response."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from closedloop.records import Floats

LEVEL = 0.05 / 3


def logistic_gee(responses: Floats, terms: Floats, animals: Any) -> tuple[Floats, Floats]:
    """Coefficients and their robust errors, with exchangeable responses in each animal. NaN if it has no answer."""
    from statsmodels.genmod import cov_struct, families  # slow to import
    from statsmodels.genmod.generalized_estimating_equations import GEE

    for structure in (cov_struct.Exchangeable(), cov_struct.Independence()):  # the first needs repeated trials
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            try:
                fitted = GEE(responses, terms, animals, family=families.Binomial(), cov_struct=structure).fit()
            except (ValueError, ZeroDivisionError, np.linalg.LinAlgError):
                continue
            if fitted and fitted.converged and np.abs(fitted.params).max() < 15 and np.all(fitted.bse > 1e-9):
                return fitted.params, fitted.bse
    return np.full(terms.shape[1], np.nan), np.full(terms.shape[1], np.nan)


def slopes(trials: pd.DataFrame) -> pd.DataFrame:
    """Their equation 1: one intercept, and a slope for each group. `p` is one-sided, for a rise."""
    codes, groups = pd.factorize(trials["group"])
    terms = np.c_[np.ones(len(codes)), np.eye(len(groups))[codes] * trials["trial"].to_numpy()[:, None]]
    animals = trials.groupby(["group", "animal"]).ngroup().to_numpy()
    (intercept, *slope), (_, *se) = logistic_gee(trials["response"].to_numpy(float), terms, animals)
    p = stats.norm.sf(np.divide(slope, se))
    return pd.DataFrame({"group": groups, "slope": slope, "se": se, "p": p, "intercept": intercept})


def fisher(trials: pd.DataFrame, paired: str, control: str) -> float:
    """Whether two groups respond equally often."""
    responses = [trials["response"][trials["group"] == group] for group in (paired, control)]
    return float(stats.fisher_exact([[one.sum(), len(one) - one.sum()] for one in responses])[1])


class ThreeTests(NamedTuple):
    first_trial: float
    control_rises: float
    paired_rises: float

    @property
    def shows_learning(self) -> bool:
        return self.first_trial >= LEVEL and self.control_rises >= LEVEL and self.paired_rises < LEVEL


def three_tests(trials: pd.DataFrame, fitted: pd.DataFrame, paired: str, control: str) -> ThreeTests:
    p = fitted.set_index("group")["p"]
    return ThreeTests(fisher(trials[trials["trial"] == 0], paired, control), p[control], p[paired])


def cochran(trials: pd.DataFrame) -> float:
    """Whether one group responds equally often in every trial, from the animals that have them all."""
    from statsmodels.stats.contingency_tables import cochrans_q  # slow to import

    whole = trials.pivot(index="animal", columns="trial", values="response").dropna().to_numpy()
    return float(cochrans_q(whole).pvalue) if whole.size and np.ptp(whole, axis=1).any() else np.nan
