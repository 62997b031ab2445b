"""Describing atoms by their words."""

from collections.abc import Sequence

import numpy as np

from ..stats.directions import unit
from ..text.spelling import stop_words

TOP_WORDS = 25
_LABEL_WORDS = 3
_COMMON = 1_000


def importance(counts: np.ndarray) -> np.ndarray:
    """Trust a word's vector by the log of its count, up to a cap that keeps function words from leading."""
    return np.log1p(np.minimum(counts, _COMMON)).astype(np.float32)


def top_words(vectors: np.ndarray, counts: np.ndarray, atoms: np.ndarray) -> np.ndarray:
    """Rank words for each atom by cosine times the root of importance; gives (k, 25) word numbers."""
    scores = atoms @ (unit(vectors) * np.sqrt(importance(counts))[:, None]).T
    scores[:, ~vectors.any(axis=1)] = -np.inf
    n = min(TOP_WORDS, len(vectors))
    best = np.sort(np.argpartition(-scores, n - 1, axis=1)[:, :n], axis=1)
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable"), 1)


def automatic_labels(top: Sequence[Sequence[str]]) -> list[str]:
    """Name each topic by its first few words that each add something; topics that would share a name get more."""
    labels: list[str] = []
    for words in top:
        candidates = [_label(words, length) for length in range(_LABEL_WORDS, len(words) + 1)]
        labels.append(next((label for label in candidates if label not in labels), candidates[0]))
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
