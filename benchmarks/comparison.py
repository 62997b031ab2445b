"""10,000 paired resamples, against scipy.stats with vectorised statistics."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy import stats

from analysis.comparison.columns import scored
from analysis.comparison.metrics import Metric, Outputs
from analysis.comparison.resampling import bootstrap, permutation_p
from analysis.demo.systems import classifier_scores

from .timing import Comparison, best

RESAMPLES = 10_000
_SIZES: dict[int, tuple[Metric, ...]] = {715: ("accuracy", "f1", "auc", "brier"), 5_000: ("brier",)}
_SCIPY = {"n_resamples": RESAMPLES, "vectorized": True, "batch": 250, "rng": 0}


def mean_gap(first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
    """Subtract two means."""
    return first.mean(axis) - second.mean(axis)


def f1_gap(labels: np.ndarray, first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
    """Subtract two F1 scores."""
    one, other = (2 * (labels & calls).sum(axis) / (labels.sum(axis) + calls.sum(axis)) for calls in (first, second))
    return one - other


def auc_gap(labels: np.ndarray, first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
    """Subtract two AUCs, by their rank sums."""
    ranks = stats.rankdata(first, axis=axis) - stats.rankdata(second, axis=axis)
    return (ranks * labels).sum(axis) / (labels.sum(axis) * (~labels).sum(axis))


def with_scipy(outputs: Outputs, metric: Metric, test: str) -> float:
    """Give the permutation test's p, or the bootstrap's standard error."""
    labels, statistic = [np.asarray(outputs.labels) == 1], {"f1": f1_gap, "auc": auc_gap}.get(metric)
    if metric == "auc":
        pair = stats.rankdata(outputs.scores, axis=0).T
    else:
        pair = np.asarray(outputs.calls).T == 1 if metric == "f1" else outputs.values(metric).T
    gap, labels = (statistic, labels) if statistic else (mean_gap, [])
    if test == "permutation":
        return stats.permutation_test(list(pair), partial(gap, *labels), permutation_type="samples", **_SCIPY).pvalue
    return stats.bootstrap([*labels, *pair], gap, paired=True, method="percentile", **_SCIPY).standard_error


def ours(outputs: Outputs, metric: Metric, test: str) -> float:
    """Give the same."""
    if test == "permutation":
        return permutation_p(outputs, metric, (0, 1), resamples=RESAMPLES, seed=0)
    return np.subtract(*bootstrap(outputs, metric, resamples=RESAMPLES, seed=0).T).std()


def cases() -> Iterator[Comparison]:
    """Time both tests on each metric, and a continuous mean on a larger set too."""
    for items, metrics in _SIZES.items():
        table = classifier_scores(items=items)
        scores = table[["TF-IDF", "Keywords"]].to_numpy()
        outputs = scored(("a", "b"), np.arange(items), table["label"].to_numpy(), scores, None)
        for test, metric in product(("permutation", "bootstrap"), metrics):
            own, peer = (best(partial(run, outputs, metric, test), 3) for run in (ours, with_scipy))
            yield Comparison(f"10,000 resamples of {items:,} items: {test}, {metric}", "scipy.stats", own, peer, 2)
