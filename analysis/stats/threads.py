"""Spreading a loop that releases the interpreter's lock over the cores.

Each thread fills its own range of the output, so results don't depend on how many cores there are. Plain threads
over `nogil` kernels also compile several times faster than numba's `parallel`, which a first start waits for.
"""

import os
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

T = TypeVar("T")
Item = TypeVar("Item")
_PIECES = 32


def in_threads(work: Callable[[int, int], T], bounds: np.ndarray, *, most: int | None = None) -> list[T]:
    """Call `work(first, last)` on ranges of at `most` so many items, even in cost; `bounds` is the running cost."""
    items = len(bounds) - 1
    cuts = np.searchsorted(bounds, np.linspace(0, bounds[-1], _PIECES + 1)[1:-1])
    ranges = pairwise(np.unique([0, *cuts, *(range(0, items, most) if most else ()), items]).tolist())
    return map_in_threads(lambda pair: work(*pair), list(ranges))


def map_in_threads(work: Callable[[Item], T], items: Collection[Item]) -> list[T]:
    """Call `work` on each item, and give the results in order."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))
