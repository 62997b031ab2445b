"""The n-gram support vector machine of Cohen et al. (2022).

Porter stems, counts of 1- to 3-grams, the best k by ANOVA F, unit variance, and an SVM. F scores and variances come
from sums, from which the held-out rows are subtracted; settings with the same k share one matrix of inner products.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
import scipy.sparse
import sklearn
from sklearn.svm import SVC

from ..stats.threads import map_in_threads
from .nested import Fit
from .ngrams import Grams


@dataclass(frozen=True)
class Setting:
    """One point of the tuning grid."""

    k: int | None
    """How many n-grams are kept; None for all."""
    gamma: float | None
    """The radial kernel's gamma times the number of n-grams; None for the linear kernel."""
    c: float
    balanced: bool

    def __str__(self) -> str:
        kernel = "linear kernel" if self.gamma is None else f"radial kernel with gamma {self.gamma:g}/k"
        weights = "balanced" if self.balanced else "equal"
        return f"{f'{self.k:,}' if self.k else 'all'} n-grams, {kernel}, C = {self.c:g}, {weights} class weights"


_KERNELS = ((None, 1e-4), (None, 1e-3), (None, 1.0), (0.1, 1.0), (0.1, 10.0), (1.0, 1.0))
GRID = tuple(
    Setting(k, gamma, c, balanced)
    for k in (1024, 2048, 4096, None)
    for gamma, c in _KERNELS
    for balanced in (True, False)
)
UNTUNED = Setting(4096, None, 1e-4, True)
"""The size and kernel that did best in the paper."""


class NgramSvm:
    """The model, over counts of stemmed n-grams."""

    def __init__(self, grams: Grams, labels: np.ndarray, grid: Sequence[Setting] = GRID) -> None:
        self.settings = [str(setting) for setting in grid]
        self._grid, self._labels = grid, labels
        self._rows, self._columns = grams.counts, grams.counts.tocsc()
        self._totals = self._sums(np.ones(len(labels), bool))

    def fit(self, train: np.ndarray, settings: Sequence[int]) -> Fit:
        """Select, scale and fit on the marked items. The settings come in order of k."""
        others, cases, squares = self._totals - self._sums(~train)
        labels, size = self._labels[train], int(train.sum())
        sums = others + cases
        # In the order of scikit-learn's f_classif, so that rounding breaks ties in the same way.
        level = sums**2 / size
        between = others**2 / (size - labels.sum()) + cases**2 / labels.sum() - level
        with np.errstate(divide="ignore", invalid="ignore"):
            f_scores = between / ((squares - level - between) / (size - 2))
        f_scores[np.isnan(f_scores)] = -1

        products, lengths = np.zeros((len(train), size)), np.zeros(len(train))
        kept, margins = np.zeros(len(sums), bool), []
        for k, same_k in groupby((self._grid[number] for number in settings), lambda setting: setting.k):
            added = np.flatnonzero(_best(f_scores, k) & (sums > 0) & ~kept)
            kept[added] = True
            scaled = self._columns[:, added]
            scaled.data /= np.repeat(_deviation(squares[added], sums[added], size), np.diff(scaled.indptr))
            products += _inner_products(scaled, train)
            lengths += np.bincount(scaled.indices, scaled.data**2, len(train))
            for gamma, alike in groupby(same_k, lambda setting: setting.gamma):
                kernel = products
                if gamma is not None:
                    kernel = np.exp((2 * products - lengths[:, None] - lengths[train]) * (gamma / max(kept.sum(), 1)))
                # libsvm lets go of the interpreter while it works.
                for duals, intercept in map_in_threads(partial(_solve, kernel[train], labels), list(alike)):
                    margins.append(kernel @ duals + intercept)
        if gamma is not None or len(settings) > 1:
            return Fit(np.array(margins))
        weights, chosen = np.zeros(len(sums)), np.flatnonzero(kept)
        weights[chosen] = duals @ scaled[train]
        return Fit(np.array(margins), weights)

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        """Give each n-gram's sum over these non-cases, its sum over these cases, and its sum of squares."""
        counts, labels = self._rows[rows], self._labels[rows]
        return np.array([~labels @ counts, labels @ counts, np.ones(len(labels)) @ counts.power(2)])


def _best(scores: np.ndarray, k: int | None) -> np.ndarray:
    """Mark the k highest, a tie going to the later column."""
    if k is None or k >= len(scores):
        return np.ones(len(scores), bool)
    edge = np.partition(scores, -k)[-k]
    marked = scores > edge
    marked[np.flatnonzero(scores == edge)[marked.sum() - k :]] = True
    return marked


def _deviation(squares: np.ndarray, sums: np.ndarray, size: int) -> np.ndarray:
    spread = np.sqrt(squares * size - sums**2) / size
    return np.where(spread > 0, spread, 1)


def _inner_products(columns: scipy.sparse.csc_array, train: np.ndarray) -> np.ndarray:
    """Give (items, training items) products: dense arithmetic for the common n-grams, sparse for the rare."""
    common = np.diff(columns.indptr) > len(train) / 16
    dense, rare = columns[:, common].toarray(), columns[:, ~common].tocsr()
    products = dense @ dense[train].T
    products += (rare @ rare[train].T).toarray()
    return products


def _solve(kernel: np.ndarray, labels: np.ndarray, setting: Setting) -> tuple[np.ndarray, float]:
    """Give each training item's signed dual coefficient, and the intercept."""
    machine = SVC(C=setting.c, kernel="precomputed", class_weight="balanced" if setting.balanced else None)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        machine.fit(kernel, labels)
    duals = np.zeros(len(labels))
    duals[machine.support_] = machine.dual_coef_[0]
    return duals, machine.intercept_[0]
