"""10,000 paired resamples, against scipy.stats with vectorised statistics.

python benchmarks/comparison.py [--items 715 5000]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import stats

from analysis.comparison.columns import scored
from analysis.comparison.metrics import Metric, Outputs
from analysis.comparison.resampling import bootstrap, permutation_p
from analysis.demo.systems import classifier_scores

RESAMPLES = 10_000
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


def timed(work: Callable[[], float]) -> tuple[float, float]:
    """Give the answer, and the better of two processor times."""
    times = []
    for _ in range(2):
        start = time.process_time()
        answer = work()
        times.append(time.process_time() - start)
    return answer, min(times)


def main() -> None:
    """Print a row for each size, test and metric."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[715, 5_000])
    for items in parser.parse_args().items:
        table = classifier_scores(items=items)
        scores = table[["TF-IDF", "Keywords"]].to_numpy()
        outputs = scored(("a", "b"), np.arange(items), table["label"].to_numpy(), scores, None)
        for test in ("permutation", "bootstrap"):
            for metric in outputs.metrics:
                (answer, own), (theirs, peer) = (
                    timed(partial(run, outputs, metric, test)) for run in (ours, with_scipy)
                )
                print(
                    f"{items:>6,} items {test:12}{metric:9}{own * 1e3:8.1f} ms against {peer * 1e3:8.1f}: "
                    f"{peer / own:6.1f}x  (answers {answer:.4f} and {theirs:.4f})"
                )


if __name__ == "__main__":
    main()
