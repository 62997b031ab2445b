"""Systems' outputs on the same items, and each metric in the forms that the tests need.

A unit is what gets resampled: a cluster of items where they share a source, and otherwise an item.
"""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import scipy.sparse

Metric = Literal["auc", "accuracy", "f1", "brier", "mean"]
_MOST_CLASSES_FOR_F1 = 50


@dataclass(frozen=True, eq=False)
class Outputs:
    """What the systems gave. Arrays are (items, systems) unless they say otherwise."""

    systems: tuple[str, ...]
    units: np.ndarray
    """(items,) each item's cluster, numbered from 0 with none skipped."""
    labels: np.ndarray | None = None
    """(items,) true classes: 0 and 1 where one class is the positive one, and otherwise numbered from 1."""
    calls: np.ndarray | None = None
    """Predicted classes, with 0 for one that no item has."""
    scores: np.ndarray | None = None
    """With labels, higher means positive. Without, each item's own result, such as its BLEU."""

    @property
    def n_units(self) -> int:
        """How many independent units there are."""
        return int(self.units.max()) + 1

    @property
    def clustered(self) -> bool:
        """Whether any items share a source."""
        return self.n_units < len(self.units)

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """The metrics that these outputs allow, with the natural one first."""
        if self.labels is None:
            return ("accuracy",) if np.isin(self.values("mean"), (0, 1)).all() else ("mean",)
        called: tuple[Metric, ...] = ("accuracy", "f1") if self.labels.max() <= _MOST_CLASSES_FOR_F1 else ("accuracy",)
        called = () if self.calls is None else called
        if self.scores is None:
            return called
        chances: tuple[Metric, ...] = ("brier",) if are_probabilities(self.scores) else ()
        # A system that only says yes or no would lose on AUC for that alone.
        if np.isin(self.scores, (0, 1)).all(axis=0).any():
            return (*called, "auc", *chances)
        return ("auc", *called, *chances)

    def values(self, metric: Metric) -> np.ndarray:
        """Give each item's own result, for a metric that is a mean over items."""
        if self.labels is None:
            return np.asarray(self.scores, float)
        labels = self.labels[:, None]
        return np.square(self.scores - labels) if metric == "brier" else np.asarray(self.calls == labels, float)

    def gaps(self, metric: Metric, pair: tuple[int, int]) -> np.ndarray:
        """Give each unit's difference between two systems, scaled so that their mean is the metric's difference."""
        first, second = (self.by_unit(self.values(metric)[:, list(pair)]) * (self.n_units / len(self.units))).T
        # Rounding makes 0.3 - 0.2 tie with 0.2 - 0.1, as it does on paper.
        largest = max(np.abs(first).max(), np.abs(second).max(), 1e-200)
        return np.round(first - second, 12 - int(np.log10(largest)))

    def by_unit(self, values: np.ndarray) -> np.ndarray:
        """Sum an array's rows, one an item, within units."""
        if not self.clustered:
            return values
        items = np.arange(len(self.units))
        members = scipy.sparse.csr_array((np.ones(len(items)), (self.units, items)))
        return (members @ values.reshape(len(items), -1)).reshape(-1, *values.shape[1:])

    def where(self, kept: np.ndarray) -> Self:
        """Keep the items that are marked."""
        arrays = {name: getattr(self, name) for name in ("labels", "calls", "scores")}
        parts = {name: array[kept] for name, array in arrays.items() if array is not None}
        return replace(self, units=np.unique(self.units[kept], return_inverse=True)[1], **parts)


def are_probabilities(scores: np.ndarray) -> bool:
    """Say whether every score is from 0 to 1."""
    return bool(((scores >= 0) & (scores <= 1)).all())


def f1_counts(labels: np.ndarray, calls: np.ndarray) -> np.ndarray:
    """Give (items, systems, 2, classes) terms whose sums are F1's numerator and denominator.

    Where there is a positive class only that one counts. Otherwise each does, for the macro average.
    """
    classes = np.unique(labels) if labels.max() > 1 else np.ones(1, int)
    true, called = labels[:, None, None] == classes, calls[:, :, None] == classes
    return np.stack([(true & called) * np.int8(2), true.astype(np.int8) + called], axis=2)


def f1_of(totals: np.ndarray) -> np.ndarray:
    """Give F1 from (..., 2, classes) sums of `f1_counts`, over the classes that are either true or predicted."""
    hits, chances = totals[..., 0, :], totals[..., 1, :]
    return (hits / np.maximum(chances, 1)).sum(axis=-1) / np.maximum(np.count_nonzero(chances, axis=-1), 1)


def count_below(ordered: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Count the `ordered` values under each score, with half for a tie."""
    return (np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")) / 2


def estimates(outputs: Outputs, metric: Metric) -> np.ndarray:
    """Give each system's metric on all the items."""
    labels, calls, scores = map(np.asarray, (outputs.labels, outputs.calls, outputs.scores))
    if metric == "auc":
        cases, others = scores[labels == 1].T, np.sort(scores[labels == 0].T)
        return np.array([count_below(*pair).mean() for pair in zip(others, cases, strict=True)]) / others.shape[1]
    return f1_of(f1_counts(labels, calls).sum(axis=0)) if metric == "f1" else outputs.values(metric).mean(axis=0)
