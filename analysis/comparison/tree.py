"""Choosing a test by the decision tree of Dror, Baumer, Shlomov and Reichart (2018)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .classical import shapiro
from .metrics import Metric, Outputs

TestName = Literal["delong", "paired_t", "mcnemar", "sign", "wilcoxon", "permutation", "bootstrap", "cochran_q"]

VERY_LARGE = 20_000
"""Items past which resampling is slow, and gains nothing."""
ENOUGH_FOR_BOOTSTRAP = 100
_ENOUGH_FOR_DELONG = 30
_MOST_SKEW = 0.5


@dataclass(frozen=True)
class Choice:
    """A test, and the answer to each question on the way to it."""

    test: TestName
    reasons: tuple[str, ...]


def choose_test(outputs: Outputs, metric: Metric, pair: tuple[int, int]) -> Choice:
    """Walk the tree: a test of a known distribution if there is one, or else resampling, unless the set is huge."""
    count = outputs.n_units
    if outputs.clustered:
        if metric == "auc" and len(outputs.units) > VERY_LARGE and count >= ENOUGH_FOR_BOOTSTRAP:
            many = f"With {count:,} clusters of so many items, resampling would be slow and gain nothing."
            return Choice("delong", (many, "Obuchowski's form of the test allows for the clusters."))
        shared = f"Items share a source, so the {count:,} clusters are resampled whole: the items aren't independent."
        return _resample(metric, count, shared)
    if metric == "auc":
        fewer = int(np.bincount(np.asarray(outputs.labels)).min())
        if fewer >= _ENOUGH_FOR_DELONG:
            known = f"With {fewer:,} items in the smaller class, a difference in AUC is close to normal."
            return Choice("delong", (known, "Its variance is known (DeLong), so nothing needs resampling."))
        return _resample(metric, 0, f"With only {fewer} items in the smaller class, AUC may be far from normal.")
    if metric == "f1":
        return _resample(metric, count, "F1 is not an average over items, and its distribution is not known.")

    gaps = outputs.gaps(metric, pair)
    if metric == "accuracy":
        shape = "Each item is right or wrong, so the paired differences can't be normal."
    elif (p := shapiro(gaps).p) >= 0.05:
        normal = f"The paired differences look normal (Shapiro-Wilk p = {p:.2f})."
        return Choice("paired_t", (normal, "Where the distribution is known, a test that uses it has the most power."))
    else:
        shape = "The paired differences don't look normal (Shapiro-Wilk p < 0.05)."
    if count <= VERY_LARGE:
        return _resample(metric, count, shape, f"With {count:,} items, resampling is quick.")
    size = f"With {count:,} items, a test that needs no resampling has power enough."
    if metric == "accuracy":
        return Choice("mcnemar", (shape, size, "McNemar's is the one for right and wrong answers."))
    if np.abs(np.mean((gaps - gaps.mean()) ** 3)) < _MOST_SKEW * gaps.std() ** 3:
        return Choice("wilcoxon", (shape, size, "The differences are about symmetric, as Wilcoxon's test assumes."))
    return Choice("sign", (shape, size, "The differences are skewed, so only their signs are used."))


def _resample(metric: Metric, count: int, *reasons: str) -> Choice:
    if metric in ("auc", "f1") and count >= ENOUGH_FOR_BOOTSTRAP:
        return Choice(
            "bootstrap", (*reasons, "There is enough data for the bootstrap to redo the metric on each draw.")
        )
    return Choice("permutation", (*reasons, "Swapping the systems' outputs assumes no distribution, at any size."))
