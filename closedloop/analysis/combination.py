"""How two cues would combine by reliability and by fixed weights, and which fits (Braun 2015, chapter 2)."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import gammaln, ndtr, ndtri, xlog1py, xlogy

from closedloop.records import Floats

Rule = Literal["multiplicative", "probit"]
ROLES = ("a", "b", "combined", "a_noise", "b_noise", "combined_noise")
MODELS = ("rule", "bayesian", "fixed_weight")
DRAWS = 2000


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


def draws(counts: Mapping[str, Count]) -> dict[str, Floats]:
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
    index, drawn, row = {role: count.share for role, count in counts.items()}, draws(counts), dict[str, Any]()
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


def _spans_zero(values: Floats) -> bool:
    low, high = np.percentile(values, [2.5, 97.5])
    return bool(low <= 0 <= high)
