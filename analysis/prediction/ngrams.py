"""Counting n-grams once. Counting learns nothing, so every fold can share it and choose its own columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse

from ..errors import InputError
from ..text.spelling import fold

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_MOST_TOKENS = 2_000_000
"""So that three token numbers fit in 64 bits."""


@dataclass(frozen=True, eq=False)
class Grams:
    """How often each item uses each n-gram."""

    counts: scipy.sparse.csr_array
    """(items, n-grams), the n-grams in alphabetical order."""
    parts: np.ndarray
    """(n-grams, longest) places in `tokens`, which starts with "" to pad the shorter ones."""
    tokens: Sequence[str]

    def name(self, column: int) -> str:
        """Spell an n-gram."""
        return " ".join(self.tokens[part] for part in self.parts[column] if part)

    def only(self, columns: np.ndarray) -> "Grams":
        """Keep the marked n-grams."""
        return Grams(self.counts[:, columns], self.parts[columns], self.tokens)


def words(piece: str) -> list[str]:
    """Find the words in a run of characters, in lower case and without punctuation."""
    return _WORD.findall(fold(piece))


def porter() -> Callable[[str], list[str]]:
    """Make Cohen's tokeniser: whatever lies between spaces, in lower case, as its Porter stem."""
    import snowballstemmer

    stem = snowballstemmer.stemmer("porter").stemWord
    return lambda piece: [stem(part) or part for part in fold(piece).split()]


def count_grams(texts: Sequence[str], owners: np.ndarray, *, split: Callable[[str], list[str]], longest: int) -> Grams:
    """Count the n-grams of each text into the row of its owner. `split` sees each distinct run of characters once."""
    pieces = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    coded = pieces.flatten().dictionary_encode()
    parts = [split(piece) for piece in coded.dictionary.to_pylist()]
    tokens = ["", *sorted({token for part in parts for token in part})]
    if len(tokens) > _MOST_TOKENS:
        raise InputError(f"The texts have over {_MOST_TOKENS:,} different words. Check that the column holds prose.")
    number = {token: place for place, token in enumerate(tokens)}
    numbered = pa.array([[number[token] for token in part] for part in parts], pa.large_list(pa.int64()))
    numbered = numbered.take(coded.indices)
    stream = numbered.flatten().to_numpy()
    text_of = pc.list_parent_indices(pieces).to_numpy()[pc.list_parent_indices(numbered).to_numpy()]

    # An n-gram is a number in base `len(tokens)`, so sorting the numbers sorts the n-grams.
    places = len(tokens) ** np.arange(longest)[::-1]
    keys, rows, key = [], [], np.zeros(len(stream), np.int64)
    for shift, place in enumerate(places):
        tail = stream[shift:]
        key = key[: len(tail)] + tail * place
        whole = text_of[: len(tail)] == text_of[shift:]
        keys.append(key[whole])
        rows.append(owners[text_of[shift:][whole]])
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    entries = (np.concatenate(rows).astype(np.int32), columns.astype(np.int32))
    counts = scipy.sparse.csr_array((np.ones(len(columns)), entries), shape=(owners.max() + 1, len(distinct)))
    return Grams(counts, distinct[:, None] // places % len(tokens), tokens)


def users(counts: scipy.sparse.csr_array, clusters: np.ndarray | None = None) -> np.ndarray:
    """Count the rows, or the clusters of rows, that use each column."""
    if clusters is not None:
        counts = scipy.sparse.csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters))))) @ counts
    return np.bincount(counts.indices, minlength=counts.shape[1])


def tfidf(counts: scipy.sparse.csr_array, train: np.ndarray) -> scipy.sparse.csr_array:
    """Weigh every row as a vocabulary learned on `train` would: log counts, smoothed IDF and unit length.

    A term that fewer than two training rows use is left at zero.
    """
    used = users(counts[train])
    rarity = np.where(used >= 2, 1 + np.log((1 + train.sum()) / (1 + used)), 0)
    weights = counts.copy()
    weights.data = (1 + np.log(counts.data)) * rarity[counts.indices]
    weights.eliminate_zeros()
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(axis=1)), np.diff(weights.indptr))
    return weights
