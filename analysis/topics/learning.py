"""Learning vectors and atoms from a stream of terms, and judging the result."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..progress import Progress, silent
from ..text.spelling import stop_words
from ..text.stream import Stream
from . import words
from .assignment import word_weights
from .ksvd import fit_atoms, pursue, starting_atoms
from .pmi import pmi_vectors
from .settings import Embedding, check_topics, default_topics
from .word2vec import word2vec_vectors

_STOP_WORD_DISCOUNT = 0.05


def learn_vectors(
    terms: Stream, embedding: Embedding, *, dimensions: int, seed: int, progress: Progress = silent
) -> np.ndarray:
    """Learn a (terms, dimensions) array of word vectors."""
    if embedding == "word2vec":
        return word2vec_vectors(terms, dimensions=dimensions, seed=seed, progress=progress)
    return pmi_vectors(terms, dimensions=dimensions, seed=seed)


def importance(terms: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """Weigh each word by how much it will move windows, damped so that rare subjects still get topics."""
    discount = np.array([_STOP_WORD_DISCOUNT if term in stop_words() else 1 for term in terms])
    return ((counts * word_weights(counts)) ** 0.6 * discount).astype(np.float32)


def learn_atoms(terms: Sequence[str], counts: np.ndarray, vectors: np.ndarray, topics: int | None) -> np.ndarray:
    """Learn (topics, dimensions) unit atoms; with None, as many as suit the vocabulary."""
    weights = importance(terms, counts) * vectors.any(axis=1)
    if (placed := int(np.count_nonzero(weights))) < 2:
        raise InputError("These narratives are too alike to have topics. Check which column holds the narratives.")
    check_topics(topics, placed)
    return fit_atoms(vectors, weights, starting_atoms(vectors, weights, topics or default_topics(placed)))


def measure(vectors: np.ndarray, atoms: np.ndarray, top: np.ndarray) -> dict[str, float]:
    """Give the paper's three measures of a model, from its topics' `top` word numbers."""
    return {
        "coherence": float(words.coherence(vectors, top).mean()),
        "diversity": words.diversity(top),
        "coverage": words.coverage(vectors, pursue(vectors, atoms).residuals(vectors, atoms)),
    }
