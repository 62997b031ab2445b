"""A sparse matrix in strips of rows, for products with wide dense ones.

SciPy's product uses one core and no SIMD, and fetches a row of the dense matrix from main memory for every entry.
Here the rows in use stay in a core's own cache. Each sum still runs in order, so no result depends on the strips.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse

from ..stats.threads import in_threads
from ..text.kernels import kernel

ROWS = 256
"""The most rows in a strip, and the dense rows that are read together."""


class _Entries(NamedTuple):
    """Compressed rows, with columns numbered in 16 bits."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class Strip:
    """Some rows, and their transpose."""

    rows: _Entries
    transposed: _Entries

    @classmethod
    def of(cls, rows: scipy.sparse.csr_array) -> "Strip":
        """Copy float32 rows that have their columns in order, and under 65,536 of them."""
        both = rows, rows.tocsc()
        return cls(*(_Entries(one.indptr, one.indices.astype(np.uint16), one.data.copy()) for one in both))


class StripMatrix:
    """Strips, one below the other."""

    def __init__(self, strips: list[Strip]) -> None:
        self._strips = strips
        self._bounds = np.cumsum([0, *(len(strip.rows.starts) - 1 for strip in strips)])
        self.shape = int(self._bounds[-1]), len(strips[0].transposed.starts) - 1

    def times(self, dense: np.ndarray) -> np.ndarray:
        """Multiply by a float32 (columns, n) matrix."""
        dense, product = np.ascontiguousarray(dense), np.zeros((self.shape[0], dense.shape[1]), np.float32)

        def strips(first: int, last: int) -> None:
            for i in range(first, last):
                _add_product(self._strips[i].rows, 0, dense, product[self._bounds[i] : self._bounds[i + 1]])

        in_threads(strips, np.cumsum([0, *(len(strip.rows.values) for strip in self._strips)]))
        return product

    def transposed_times(self, dense: np.ndarray) -> np.ndarray:
        """Multiply the transpose by a float32 (rows, n) matrix."""
        dense, product = np.ascontiguousarray(dense), np.zeros((self.shape[1], dense.shape[1]), np.float32)

        def columns(first: int, last: int) -> None:
            for strip, rows in zip(self._strips, np.split(dense, self._bounds[1:-1]), strict=True):
                _add_product(strip.transposed, first, rows, product[first:last])

        in_threads(columns, np.arange(self.shape[1] + 1))
        return product


def _add_product(entries: _Entries, first: int, dense: np.ndarray, product: np.ndarray) -> None:
    starts = entries.starts[first : first + len(product) + 1]
    _multiply(starts[:-1].copy(), starts[1:], entries.columns, entries.values, dense, product)


@kernel(fastmath={"contract"})
def _multiply(
    reached: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    dense: np.ndarray,
    product: np.ndarray,
) -> None:
    for limit in range(ROWS, len(dense) + ROWS, ROWS):
        for row in range(len(product)):
            at, end = int(reached[row]), ends[row]
            # Four entries at once load and store the total a quarter as often.
            while at + 3 < end and columns[at + 3] < limit:
                a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
                p, q, r, s = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
                for i in range(dense.shape[1]):
                    total = product[row, i] + a * dense[p, i] + b * dense[q, i]
                    product[row, i] = total + c * dense[r, i] + d * dense[s, i]
                at += 4
            reached[row] = at
    for row in range(len(product)):
        for at in range(reached[row], ends[row]):
            a, p = values[at], columns[at]
            for i in range(dense.shape[1]):
                product[row, i] += a * dense[p, i]
