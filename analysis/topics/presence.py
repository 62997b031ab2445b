"""Which records hold which topics, one bit each, so that any filter is counted in milliseconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse

from ..stats.prevalence import Tally

NO_NARRATIVE = -1
EMPTY_SLOT = -1
_BITS = 64
_ROWS_AT_ONCE = 255
"""Few enough that a block stays in the cache and its bit counts add up within 16 bits."""


def length_bands(words: np.ndarray) -> np.ndarray:
    """Give each record its decile of narrative length, or `NO_NARRATIVE`. Tied deciles merge."""
    edges = np.unique(np.quantile(words[words > 0], np.arange(1, 10) / 10, method="lower"))
    return np.where(words > 0, np.searchsorted(edges, words), NO_NARRATIVE).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Presence:
    """Records with a narrative, 64 to a row. No row mixes two length bands."""

    bits: np.ndarray
    """(rows, topics) uint64"""
    slots: np.ndarray
    """(rows, 64) the record behind each bit, or `EMPTY_SLOT`."""
    row_bands: np.ndarray

    @cached_property
    def _band_starts(self) -> np.ndarray:
        return np.searchsorted(self.row_bands, np.arange(self.row_bands[-1] + 2))

    def tally(self, groups: np.ndarray, n_groups: int) -> Tally:
        """Count every topic by group and band; a record whose group is negative is left out."""
        slotted = np.append(groups, groups.dtype.type(-1)).take(self.slots)
        bands = len(self._band_starts) - 1
        mentions = np.zeros((n_groups, bands, self.bits.shape[1]), np.int64)
        records = np.zeros((n_groups, bands), np.int64)
        for group in range(n_groups):
            mask = np.packbits((slotted == group).ravel(), bitorder="little").view("<u8")
            rows = np.flatnonzero(mask)
            records[group] = np.bincount(self.row_bands, np.bitwise_count(mask), bands)
            for band, band_rows in enumerate(np.split(rows, np.searchsorted(rows, self._band_starts[1:-1]))):
                for start in range(0, len(band_rows), _ROWS_AT_ONCE):
                    block = band_rows[start : start + _ROWS_AT_ONCE]
                    held = self.bits.take(block, axis=0)
                    held &= mask[block, None]
                    mentions[group, band] += np.bitwise_count(held).sum(axis=0, dtype=np.uint16)
        return Tally(mentions.transpose(2, 0, 1), records)

    def mentions(self, topics: Sequence[int], records: int) -> np.ndarray:
        """Mark the records that hold any of these topics."""
        either = np.bitwise_or.reduce(self.bits[:, list(topics)], axis=1)
        mentioned = np.zeros(records, bool)
        mentioned[self.slots.ravel()[np.unpackbits(either.view(np.uint8), bitorder="little").view(bool)]] = True
        return mentioned


def pack_presence(windows: scipy.sparse.csr_array, bands: np.ndarray, sort_by: Sequence[np.ndarray]) -> Presence:
    """Pack (records, topics) window counts.

    Records that agree on the first codes of `sort_by` share rows, so a count by those skips most rows for each group.
    """
    order = np.lexsort([*reversed(sort_by), bands]).astype(np.int32)
    by_band = [order[bands[order] == band] for band in range(bands.max() + 1)]
    padded = [np.pad(records, (0, -len(records) % _BITS), constant_values=EMPTY_SLOT) for records in by_band]
    slots = np.concatenate(padded).reshape(-1, _BITS)
    bits = np.empty((len(slots), windows.shape[1]), "<u8")
    for start in range(0, len(slots), _ROWS_AT_ONCE):
        block = slots[start : start + _ROWS_AT_ONCE]
        held = windows[block.ravel()].astype(bool).toarray() & (block.ravel() != EMPTY_SLOT)[:, None]
        bits[start : start + len(block)] = np.packbits(held.T.copy(), axis=1, bitorder="little").view("<u8").T
    return Presence(bits, slots, np.repeat(np.arange(len(padded)), [len(records) // _BITS for records in padded]))
