"""A whole corpus as one array of ids, which is what makes every later step a few passes over memory."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy.sparse

BREAK = -1
"""Stands where punctuation, a number or a masked word was, so that no phrase forms across it."""


@dataclass(frozen=True, eq=False)
class Stream:
    """Every narrative's tokens, end to end, record by record."""

    tokens: tuple[str, ...]
    ids: np.ndarray
    """(n,) int32 places in `tokens`."""
    offsets: np.ndarray
    """(records, columns + 1) int64; a record's narrative c is `ids[offsets[record, c] : offsets[record, c + 1]]`."""

    @property
    def narrative_bounds(self) -> np.ndarray:
        """Where each narrative starts, then where the last one ends."""
        return np.append(self.offsets[:, :-1], len(self.ids))

    @property
    def record_bounds(self) -> np.ndarray:
        """Where each record starts, then where the last one ends."""
        return np.append(self.offsets[:, 0], len(self.ids))

    @property
    def lengths(self) -> np.ndarray:
        """Tokens in each record."""
        return self.offsets[:, -1] - self.offsets[:, 0]

    def count_tokens(self) -> np.ndarray:
        """Count each token's occurrences."""
        counts = np.zeros(len(self.tokens) + 1, np.int64)
        for part in blocks(len(self.ids)):
            counts += np.bincount(self.ids[part] + 1, minlength=len(counts))
        return counts[1:]

    def count_records(self) -> np.ndarray:
        """Count the distinct records that hold each token."""
        counts = np.zeros(len(self.tokens) + 1, np.int64)
        bounds = self.record_bounds
        for first, last in record_blocks(bounds):
            ids = self.ids[bounds[first] : bounds[last]] + 1
            entries = (np.ones(len(ids), bool), ids, (bounds[first : last + 1] - bounds[first]).astype(np.int32))
            # Turning rows into columns is a counting sort, after which a record's repeats lie together.
            by_token = scipy.sparse.csr_array(entries, shape=(last - first, len(counts))).tocsc()
            by_token.sum_duplicates()
            counts += np.diff(by_token.indptr)
        return counts[1:]

    def keep(self, kept: np.ndarray) -> "Stream":
        """Drop the positions where `kept` is false."""
        offsets = self.offsets - np.searchsorted(np.flatnonzero(~kept), self.offsets)
        return Stream(self.tokens, self.ids[kept], offsets)

    def of_records(self, chosen: np.ndarray) -> "Stream":
        """Keep the records where `chosen` is true."""
        lengths = self.lengths[chosen]
        starts = np.cumsum(lengths) - lengths
        offsets = self.offsets[chosen] - self.offsets[chosen, :1] + starts[:, None]
        return Stream(self.tokens, self.ids[np.repeat(chosen, self.lengths)], offsets)

    def restricted_to(self, tokens: tuple[str, ...]) -> "Stream":
        """Renumber by `tokens`, dropping breaks and every token that isn't among them."""
        place = {token: i for i, token in enumerate(tokens)}
        renumbered = np.array([place.get(token, BREAK) for token in self.tokens] + [BREAK], np.int32)[self.ids]
        return Stream(tokens, renumbered, self.offsets).keep(renumbered != BREAK)


BLOCK = 1 << 21
"""Tokens handled at once. NumPy widens ids to 8 bytes for most steps, so whole-corpus steps would triple memory."""


def blocks(n: int) -> list[slice]:
    """Cut `n` positions into blocks."""
    return [slice(start, min(start + BLOCK, n)) for start in range(0, n, BLOCK)]


def record_blocks(bounds: np.ndarray) -> list[tuple[int, int]]:
    """Cut runs with these `bounds` into (first, last) ranges of about a block of tokens each."""
    cuts = np.searchsorted(bounds, np.arange(BLOCK, bounds[-1], BLOCK))
    return list(pairwise(np.unique([0, *cuts, len(bounds) - 1]).tolist()))
