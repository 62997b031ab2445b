"""The words behind a validation. Only those that enough different people use are ever named."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import scipy.sparse
from scipy.special import rel_entr

from .ngrams import Grams, tfidf, users

LISTED = 100
"""Terms kept for each side of a list, as in Ophir et al."""


@dataclass(frozen=True)
class Nameable:
    """Which terms may be named."""

    floor: int
    """Different people who must use it."""
    allowed: Callable[[str], bool]

    def extremes(
        self, grams: Grams, values: np.ndarray, people: np.ndarray, **more: np.ndarray
    ) -> list[dict[str, Any]]:
        """List the terms with the highest positive `values`, then those with the lowest negative ones."""
        columns = {"value": values, "people": people, **more}
        rows = []
        for signed in (values, -values):
            candidates = np.flatnonzero((signed > 0) & (people >= self.floor))
            named = ((grams.name(at), at) for at in candidates[np.argsort(-signed[candidates], kind="stable")])
            for term, at in islice((pair for pair in named if self.allowed(pair[0])), LISTED):
                rows.append({"term": term} | {name: column[at].item() for name, column in columns.items()})
        return rows


def score_correlations(grams: Grams, scores: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Correlate each term's TF-IDF weight with the marked items' scores, for a model that has no weights on words."""
    weights, centred = tfidf(grams.counts, marked)[marked], scores[marked] - scores[marked].mean()
    spreads = weights.power(2).sum(axis=0) - weights.sum(axis=0) ** 2 / len(centred)
    scale = np.sqrt(np.maximum(spreads, 0) * (centred @ centred))
    return np.divide(centred @ weights, scale, out=np.zeros(len(scale)), where=scale > 1e-9)


def contrast(grams: Grams, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give each term's mean TF-IDF weight among the `first` items less its mean among the `second`."""
    if not (first.any() and second.any()):
        return np.zeros(grams.counts.shape[1])
    return (first / first.sum() - second / second.sum()) @ tfidf(grams.counts, first | second)


@dataclass(frozen=True, eq=False)
class Drift:
    """How an external set's words differ from the development set's."""

    unseen: float
    """The share of the external set's words that training never saw."""
    unseen_expected: float
    """That share in more text of the development set's own kind: the words that one person alone uses (Good-Turing)."""
    divergence: float
    """Jensen-Shannon, in bits: 0 for the same frequencies and 1 for no word in common."""
    development: np.ndarray
    """Items that use each word."""
    external: np.ndarray
    keyness: np.ndarray
    """Dunning's G², negative for a word that became rarer."""


def drift(counts: scipy.sparse.csr_array, external: np.ndarray, clusters: np.ndarray) -> Drift:
    """Compare the two sets' use of single words."""
    sides = (counts[~external], counts[external])
    before, after = (side.sum(axis=0) / max(side.sum(), 1) for side in sides)
    middle = (before + after) / 2
    using, sizes = np.array([users(side) for side in sides]), np.array([[side.shape[0]] for side in sides])
    share = using.sum(axis=0) / sizes.sum()
    g2 = 2 * (rel_entr(using, sizes * share) + rel_entr(sizes - using, sizes * (1 - share))).sum(axis=0)
    return Drift(
        unseen=float(after[before == 0].sum()),
        unseen_expected=float(before[users(sides[0], clusters[~external]) == 1].sum()),
        divergence=float((rel_entr(before, middle) + rel_entr(after, middle)).sum() / (2 * np.log(2))),
        development=using[0],
        external=using[1],
        keyness=g2 * np.sign(using[1] / sizes[1] - share),
    )
