"""Which records hold which topics, one bit each, so that any filter is counted in milliseconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse

NO_NARRATIVE = -1
EMPTY_SLOT = -1
_BITS = 64
_ROWS_AT_ONCE = 511
"""Few enough that a block stays in the cache and its bit counts add up within 16 bits."""


def length_bands(words: np.ndarray) -> np.ndarray:
    """Give each record its decile of narrative length, or `NO_NARRATIVE`. Tied deciles merge."""
    edges = np.unique(np.quantile(words[words > 0], np.arange(1, 10) / 10, method="lower"))
    return np.where(words > 0, np.searchsorted(edges, words), NO_NARRATIVE).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Presence:
    """Records, 64 to a row, in an order that keeps like records together."""

    bits: np.ndarray
    """(rows, outcomes) uint64"""
    slots: np.ndarray
    """(rows, 64) the record behind each bit, or `EMPTY_SLOT`."""

    def count(self, cells: np.ndarray, n_cells: int) -> tuple[np.ndarray, np.ndarray]:
        """Count (cells,) records and (outcomes, cells) mentions, given each record's cell or -1 to leave it out."""
        rows, masks, owners = self._pieces(cells)
        counts = np.zeros((n_cells, self.bits.shape[1]), np.int64)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            held = self.bits.take(rows[block], axis=0)
            held &= masks[block, None]
            firsts = np.flatnonzero(np.diff(owners[block], prepend=-1))
            present = owners[block][firsts]
            # A sparse product adds up runs of rows several times faster than numpy.add.reduceat does.
            runs = (np.ones(len(held), np.int16), np.arange(len(held)), np.append(firsts, len(held)))
            counts[present] += scipy.sparse.csr_array(runs, (len(present), len(held))) @ np.bitwise_count(held)
        return np.bincount(owners, np.bitwise_count(masks), n_cells).astype(np.int64), counts.T

    def mentions(self, outcomes: Sequence[int], records: int) -> np.ndarray:
        """Mark the records that hold any of these outcomes."""
        either = np.bitwise_or.reduce(self.bits[:, list(outcomes)], axis=1)
        mentioned = np.zeros(records, bool)
        mentioned[self.slots.ravel()[np.unpackbits(either.view(np.uint8), bitorder="little").view(bool)]] = True
        return mentioned

    def extended(self, mentioned: Sequence[np.ndarray]) -> "Presence":
        """Add an outcome for each (records,) array of marks."""
        added = [
            np.packbits(np.append(marks, False).take(self.slots), bitorder="little").view("<u8") for marks in mentioned
        ]
        return Presence(np.column_stack([self.bits, *added]), self.slots)

    @cached_property
    def _places(self) -> np.ndarray:
        """The slots at the width that NumPy would otherwise convert them to on every look-up."""
        return self.slots.astype(np.intp)

    def _pieces(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Split the rows into pieces of one cell each, in order of cell: each piece's row, bit mask and cell."""
        slotted = np.append(cells.astype(np.int32, copy=False), np.int32(-1)).take(self._places)
        rows, pieces = np.arange(len(slotted)), []
        # Each round takes one cell off every row. Like records share rows, so few rows need a second round.
        while len(rows):
            owners = slotted.max(axis=1)
            owned = slotted == owners[:, None]
            pieces.append((rows, np.packbits(owned.ravel(), bitorder="little").view("<u8"), owners))
            unfinished = (~owned & (slotted >= 0)).any(axis=1)
            rows, slotted = rows[unfinished], np.where(owned[unfinished], -1, slotted[unfinished])
        rows, masks, owners = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :]
        return rows[order], masks[order], owners[order]


def pack_presence(windows: scipy.sparse.csr_array, sort_by: Sequence[np.ndarray]) -> Presence:
    """Pack (records, topics) window counts.

    Records that agree on the first codes of `sort_by` share rows, so a count by those reads each row about once.
    """
    order = np.lexsort(sort_by[::-1]).astype(np.int32)
    slots = np.pad(order, (0, -len(order) % _BITS), constant_values=EMPTY_SLOT).reshape(-1, _BITS)
    bits = np.empty((len(slots), windows.shape[1]), "<u8")
    for start in range(0, len(slots), _ROWS_AT_ONCE):
        records = slots[start : start + _ROWS_AT_ONCE].ravel()
        held = windows[records].astype(bool).toarray(order="F") & (records != EMPTY_SLOT)[:, None]
        packed = np.packbits(np.ascontiguousarray(held.T), axis=1, bitorder="little")
        bits[start : start + _ROWS_AT_ONCE] = packed.view("<u8").T
    return Presence(bits, slots)
