"""Everything that a reader knows about how a set of tables adds up."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod

import numpy as np
import scipy.sparse

from ..errors import InputError

MOST_PARTS = 20_000
Columns = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Pooled:
    """A column that pools another's levels, as periods pool years."""

    column: str
    pools: np.ndarray
    """Each of that column's levels' pool, or -1 if it is in none."""


@dataclass(frozen=True, eq=False)
class Margins:
    """Tables as sums of unknown parts.

    The parts are the cells of a few wider tables that form a junction tree. If those agree wherever they share columns,
    some set of records gives them all. So they stand exactly for the table of every column by every other, which
    would be far too large.
    """

    blocks: tuple[Columns, ...]
    """The wider tables, whose cells in turn are the parts."""
    sums: scipy.sparse.csr_array
    """(cells, parts); the tables' cells in turn, the last column changing fastest."""
    links: scipy.sparse.csr_array
    """Rows that are zero when the blocks agree."""


def margins_of(tables: Sequence[Columns], sizes: Mapping[str, int], pooled: Mapping[str, Pooled]) -> Margins:
    """Relate `tables`, whose columns have `sizes` levels or else are `pooled`."""

    def unpooled(columns: Columns) -> set[str]:
        return {pooled[name].column if name in pooled else name for name in columns}

    blocks = _blocks(map(unpooled, tables), sizes)
    starts = [0, *accumulate(prod(sizes[name] for name in block) for block in blocks)]
    if starts[-1] > MOST_PARTS:
        raise InputError(
            f"Together these tables cross {starts[-1]:,} combinations of levels, and the audit takes {MOST_PARTS:,}. "
            "Leave out a table, or choose columns with fewer levels."
        )

    def summed(columns: Columns, place: int) -> scipy.sparse.csr_array:
        block, parts = blocks[place], np.arange(starts[place], starts[place + 1])
        grid = np.indices([sizes[name] for name in block]).reshape(len(block), len(parts))
        codes = dict(zip(block, grid, strict=True))
        cells, size, inside = np.zeros(len(parts), int), 1, np.ones(len(parts), bool)
        for name in columns:
            own = pooled[name].pools[codes[pooled[name].column]] if name in pooled else codes[name]
            levels = pooled[name].pools.max() + 1 if name in pooled else sizes[name]
            cells, size, inside = cells * levels + own, size * levels, inside & (own >= 0)
        return scipy.sparse.csr_array((np.ones(inside.sum(), int), (cells[inside], parts[inside])), (size, starts[-1]))

    def home(columns: Columns) -> int:
        return next(place for place, block in enumerate(blocks) if unpooled(columns) <= set(block))

    links = [scipy.sparse.csr_array((0, starts[-1]), dtype=int)]
    joined, left = [0], list(range(1, len(blocks)))
    while left:
        # A spanning tree of the largest overlaps is a junction tree.
        pairs = ((tuple(name for name in blocks[a] if name in blocks[b]), a, b) for a in joined for b in left)
        shared, old, new = max(pairs, key=lambda pair: len(pair[0]))
        links.append(summed(shared, old) - summed(shared, new))
        joined.append(left.pop(left.index(new)))
    sums = [summed(table, home(table)) for table in tables]
    return Margins(blocks, scipy.sparse.vstack(sums, "csr"), scipy.sparse.vstack(links, "csr"))


def _blocks(tables: Iterable[set[str]], sizes: Mapping[str, int]) -> tuple[Columns, ...]:
    """Take away one column at a time, each with the columns that it is still crossed with."""
    crossed, blocks = [table for table in tables if table], list[set[str]]()
    while crossed:
        left = [name for name in sizes if any(name in table for table in crossed)]
        around = {name: set().union(*(table for table in crossed if name in table)) for name in left}
        name = min(left, key=lambda name: (around[name] not in crossed, prod(sizes[one] for one in around[name])))
        blocks += [] if any(around[name] <= block for block in blocks) else [around[name]]
        crossed = [table for table in (*crossed, around[name] - {name}) if table and name not in table]
    return tuple(tuple(name for name in sizes if name in block) for block in blocks) or ((),)
