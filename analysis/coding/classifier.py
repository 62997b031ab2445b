"""Learning, from the answers so far, which narratives are likely cases.

A narrative is the sum of its terms, each scaled by its rarity, and a logistic regression weighs a term by its words
and by its meaning. The second is what lets twenty answers find a synonym that none of them used. Both fold into one
weight a term, so scoring every record is one pass over the ids.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse
from scipy.special import expit

from ..stats.directions import unit
from ..text.stream import Stream, record_blocks

FEWEST_CASES = 5
_PENALTY = 0.1
_ABSENT_WANTED = 500
_PRESUMED_WEIGHT = 0.25
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Features:
    """Every record's terms, as the classifier reads them."""

    terms: Stream
    counts: np.ndarray
    """(terms,) occurrences in all the records."""
    vectors: np.ndarray
    """(terms, dimensions)"""

    @cached_property
    def rarity(self) -> np.ndarray:
        """Each term's scale: the log of how many records go by for each use of it."""
        return np.log1p(len(self.terms.offsets) / np.maximum(self.counts, 1)).astype(np.float32)

    @cached_property
    def meanings(self) -> np.ndarray:
        """The vectors at unit length."""
        return unit(self.vectors)

    @cached_property
    def words(self) -> scipy.sparse.csr_array:
        """(terms, words) so that what is learned of "left_elbow" holds for "elbow" too."""
        pairs = [(term, word) for term, text in enumerate(self.terms.tokens) for word in {text, *text.split("_")}]
        terms, words = zip(*sorted(pairs), strict=True)
        return scipy.sparse.csr_array((np.ones(len(pairs)), (terms, np.unique(words, return_inverse=True)[1])))

    @cached_property
    def norms(self) -> np.ndarray:
        """Each record's length, by which its terms are divided."""
        return np.sqrt(np.maximum(self._sums(self.rarity**2), 1e-9))

    def rows(self, records: np.ndarray) -> scipy.sparse.csr_array:
        """Give (records, terms) for a few records."""
        bounds, lengths = self.terms.record_bounds, self.terms.lengths[records]
        ends = np.append(0, np.cumsum(lengths))
        ids = self.terms.ids[np.repeat(bounds[records] - ends[:-1], lengths) + np.arange(ends[-1])]
        entries = self.rarity[ids].astype(float) / np.repeat(self.norms[records], lengths)
        return scipy.sparse.csr_array((entries, ids, ends), shape=(len(records), len(self.counts)))

    def project(self, weights: np.ndarray) -> np.ndarray:
        """Give `rows(every record) @ weights`, without making the rows."""
        return self._sums((weights * self.rarity).astype(np.float32)) / self.norms

    def likeness(self, terms: np.ndarray) -> np.ndarray:
        """Score every record by how much of it is close in meaning to any of these terms."""
        closest = (self.meanings @ self.meanings[terms].T).max(axis=1, initial=0)
        return self.project(closest**4)

    def _sums(self, values: np.ndarray) -> np.ndarray:
        bounds, sums = self.terms.record_bounds, np.zeros(len(self.terms.offsets))
        for first, last in record_blocks(bounds):
            filled = first + np.flatnonzero(np.diff(bounds[first : last + 1]))
            if len(filled):
                spread = values.take(self.terms.ids[bounds[first] : bounds[last]])
                sums[filled] = np.add.reduceat(spread, bounds[filled] - bounds[first])
        return sums


@dataclass(frozen=True, eq=False)
class Examples:
    """Records whose answer is known, `FEWEST_CASES` or more of them present."""

    records: np.ndarray
    present: np.ndarray


def score_by_search(features: Features, hits: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Score records without any answers: hits over 0.5, and the tenth most like the search's `terms` over 0.1."""
    likeness = features.likeness(terms)
    _, places, counts = np.unique(likeness, return_inverse=True, return_counts=True)
    above = (np.cumsum(counts) - counts)[places] / len(likeness)
    return np.where(hits, 0.5 + above / 2, np.interp(above, [0, 0.9, 1], [0, 0.1, 0.49]))


def score_records(features: Features, examples: Examples, hits: np.ndarray, *, seed: int = 0) -> np.ndarray:
    """Score every record from 0 to 1. `hits` marks what the search finds, which is one more thing to learn from.

    Cases weigh as much as the rest together, so 0.5 means "looks like a case", not an even chance of being one.
    """
    weights, hit_weight, intercept = _fit(features, examples, hits, np.random.default_rng(seed))
    return expit(features.project(weights) + hit_weight * hits + intercept)


def held_out_scores(features: Features, examples: Examples, hits: np.ndarray, *, seed: int = 0) -> np.ndarray:
    """Score each example by a classifier that never saw it, in five folds with cases spread evenly over them."""
    rng, scores = np.random.default_rng(seed), np.empty(len(examples.records))
    folds = np.lexsort((rng.random(len(scores)), examples.present)).argsort() % _FOLDS
    for fold in range(_FOLDS):
        seen, held = folds != fold, examples.records[folds == fold]
        weights, hit_weight, intercept = _fit(
            features, Examples(examples.records[seen], examples.present[seen]), hits, rng, unseen=held
        )
        scores[~seen] = expit(features.rows(held) @ weights + hit_weight * hits[held] + intercept)
    return scores


def _fit(
    features: Features, examples: Examples, hits: np.ndarray, rng: np.random.Generator, unseen: np.ndarray | None = None
) -> tuple[np.ndarray, float, float]:
    from scipy.optimize import minimize

    # Early answers are nearly all on records that the search found. Unread ones, presumed absent, stand for the rest.
    unread = ~hits & (features.terms.lengths > 0)
    unread[examples.records if unseen is None else np.append(examples.records, unseen)] = False
    wanted = min(max(_ABSENT_WANTED - int((~examples.present).sum()), 0), int(unread.sum()))
    records = np.append(examples.records, rng.choice(np.flatnonzero(unread), wanted, replace=False))
    present = np.append(examples.present, np.zeros(wanted, bool))
    heft = np.append(np.ones(len(examples.records)), np.full(wanted, _PRESUMED_WEIGHT))
    heft *= heft.sum() / 2 / np.where(present, heft[present].sum(), heft[~present].sum())

    terms = features.rows(records)
    dense = np.column_stack([terms @ features.meanings / 2, hits[records], np.full(len(records), 10.0)])
    rows = terms @ features.words
    used = np.unique(rows.indices)
    rows = rows[:, used]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = rows @ weights[: len(used)] + dense @ weights[len(used) :]
        errors = heft * (expit(margins) - present)
        misfit = heft @ (np.logaddexp(0, margins) - present * margins)
        return misfit + _PENALTY * weights @ weights / 2, np.append(errors @ rows, errors @ dense) + _PENALTY * weights

    best = minimize(loss, np.zeros(len(used) + dense.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x
    weights = features.words[:, used] @ best[: len(used)] + features.meanings @ best[len(used) : -2] / 2
    return weights, best[-2], 10 * best[-1]
