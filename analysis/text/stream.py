"""A whole corpus as one array of ids, which is what makes every later step a few passes over memory."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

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

    @classmethod
    def of(cls, tokens: tuple[str, ...], ids: np.ndarray, bounds: np.ndarray, columns: int) -> "Stream":
        """Make a stream from its `narrative_bounds`."""
        return cls(tokens, ids, by_record(bounds, columns))

    @property
    def columns(self) -> int:
        """Narratives in a record."""
        return self.offsets.shape[1] - 1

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

    def followed_by(self, later: "Stream") -> "Stream":
        """Add the records of a stream that has the same tokens."""
        offsets = np.concatenate([self.offsets, later.offsets + len(self.ids)])
        return Stream(self.tokens, np.concatenate([self.ids, later.ids]), offsets)

    def of_records(self, chosen: np.ndarray) -> "Stream":
        """Keep the records where `chosen` is true."""
        lengths = self.lengths[chosen]
        starts = np.cumsum(lengths) - lengths
        offsets = self.offsets[chosen] - self.offsets[chosen, :1] + starts[:, None]
        return Stream(self.tokens, self.ids[np.repeat(chosen, self.lengths)], offsets)


def by_record(bounds: np.ndarray, columns: int) -> np.ndarray:
    """Turn a stream's `narrative_bounds` into its `offsets`."""
    return np.column_stack([bounds[:-1].reshape(-1, columns), bounds[columns::columns]])


BLOCK = 1 << 21
"""Tokens handled at once. NumPy widens ids to 8 bytes for most steps, so whole-corpus steps would triple memory."""


def record_blocks(bounds: np.ndarray) -> list[tuple[int, int]]:
    """Cut runs with these `bounds` into (first, last) ranges of about a block of tokens each."""
    cuts = np.searchsorted(bounds, np.arange(BLOCK, bounds[-1], BLOCK))
    return list(pairwise(np.unique([0, *cuts, len(bounds) - 1]).tolist()))
