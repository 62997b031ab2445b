"""Describing atoms by their words."""

from collections.abc import Hashable, Sequence

import numpy as np

from ..stats.directions import unit
from ..text.spelling import stop_words

TOP_WORDS = 25
LEADING_WORDS = 10
SAME_TOPIC = 0.33
"""Topics of two models are taken for the same when they share five of their ten leading words."""
_LABEL_WORDS = 3
_COMMON = 300
"""Occurrences past which a word is common enough: more would only put function words first."""


def top_words(vectors: np.ndarray, counts: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """Rank words for each atom by cosine, favouring common words and those that no other atom is nearer to.

    Gives (k, 25) word numbers.
    """
    cosines = atoms @ unit(vectors).T
    own = np.sqrt(np.sqrt(np.maximum(cosines, 0) / np.maximum(cosines.max(axis=0), 1e-6)))
    scores = cosines * np.where(cosines > 0, own, 1) * np.sqrt(np.log1p(np.minimum(counts, _COMMON)), dtype=np.float32)
    scores[:, ~vectors.any(axis=1)] = -np.inf
    n = min(TOP_WORDS, len(vectors))
    best = np.sort(np.argpartition(-scores, n - 1, axis=1)[:, :n], axis=1)
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable"), 1)


def overlaps(first: Sequence[Sequence[Hashable]], second: Sequence[Sequence[Hashable]]) -> np.ndarray:
    """Give the Jaccard overlap of each pair of topics' first ten words."""
    these, those = ([set(words[:LEADING_WORDS]) for words in topics] for topics in (first, second))
    return np.array([[len(one & other) / len(one | other) for other in those] for one in these]).reshape(-1, len(those))


def by_use(top: np.ndarray, ids: np.ndarray, sequence: np.ndarray) -> np.ndarray:
    """Reorder each topic's `top` words by how often they are what its windows are about, which makes better names."""
    span = int(max(ids.max(initial=0), top.max())) + 1
    pairs = np.sort(sequence.astype(np.int64) * span + ids)
    wanted = np.arange(len(top))[:, None] * span + top
    uses = np.searchsorted(pairs, wanted, side="right") - np.searchsorted(pairs, wanted)
    scores = np.sqrt(uses + 1) / (np.arange(top.shape[1]) + 8)
    return np.take_along_axis(top, np.argsort(-scores, axis=1, kind="stable"), axis=1)


def automatic_labels(top: Sequence[Sequence[str]]) -> list[str]:
    """Name each topic by its first few words that each add something; topics that would share a name get more."""
    labels: list[str] = []
    for words in top:
        candidates = (_label(words, length) for length in range(_LABEL_WORDS, len(words) + 1))
        labels.append(next((label for label in candidates if label not in labels), _label(words, _LABEL_WORDS)))
    return labels


def _label(words: Sequence[str], length: int) -> str:
    chosen: list[str] = []
    stems: set[str] = set()
    for term in words:
        own = {word[:5].rstrip("s") for word in term.split("_") if word not in stop_words()}
        if own and not own & stems and len(chosen) < length:
            chosen.append(term)
            stems |= own
    return ", ".join(chosen or words[:length]).replace("_", " ")


def coherence(vectors: np.ndarray, top: np.ndarray) -> np.ndarray:
    """Give each topic's mean cosine between two of its top words."""
    words, n = unit(vectors[top]), top.shape[1]
    return (np.square(words.sum(axis=1)).sum(axis=1) - np.square(words).sum(axis=(1, 2))) / (n * (n - 1))


def diversity(top: np.ndarray) -> float:
    """Give the share of all topics' top words that are distinct."""
    return len(np.unique(top)) / top.size


def coverage(vectors: np.ndarray, residuals: np.ndarray) -> float:
    """Give the R² of the word vectors' sparse reconstruction."""
    return 1 - float(np.square(residuals).sum() / np.square(vectors - vectors.mean(axis=0)).sum())
