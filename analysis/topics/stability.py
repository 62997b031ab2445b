"""Would the same topics come back from slightly different records?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..text.passes import count_tokens
from ..text.stream import Stream
from .learning import learn_atoms, learn_vectors
from .settings import Embedding
from .words import overlaps, top_words

KEPT = 0.9
REFITS = 3


@dataclass(frozen=True, eq=False)
class Resample:
    """Word vectors from nine records in ten."""

    terms: Sequence[str]
    counts: np.ndarray
    vectors: np.ndarray

    def agreement(self, topics: Sequence[Sequence[str]]) -> np.ndarray:
        """Refit as many atoms as there are `topics`, and give each topic's overlap with its match."""
        k = min(len(topics), int(np.count_nonzero(self.vectors.any(axis=1) & (self.counts > 0))))
        top = top_words(self.vectors, self.counts, learn_atoms(self.terms, self.counts, self.vectors, k))
        return matched_overlaps(topics, [[self.terms[term] for term in row] for row in top])


def resample(terms: Stream, vectors: np.ndarray, embedding: Embedding | None, *, seed: int) -> Resample:
    """Leave out a tenth of the records and learn vectors again; with no `embedding`, the given ones stay."""
    kept = terms.of_records(np.random.default_rng(seed).random(len(terms.offsets)) < KEPT)
    if embedding:
        vectors = learn_vectors(kept, embedding, dimensions=vectors.shape[1], seed=seed)
    return Resample(terms.tokens, count_tokens(kept)[0], vectors)


def matched_overlaps(topics: Sequence[Sequence[str]], others: Sequence[Sequence[str]]) -> np.ndarray:
    """Pair two models' topics one to one for the greatest overlap of leading words, and give each topic's."""
    from scipy.optimize import linear_sum_assignment

    table = overlaps(topics, others)
    rows, columns = linear_sum_assignment(table, maximize=True)
    return np.bincount(rows, table[rows, columns], len(topics))
