"""Spreading a loop that releases the interpreter's lock over the cores.

Each thread fills its own range of the output, so results don't depend on how many cores there are. Plain threads
over `nogil` kernels also compile several times faster than numba's `parallel`, which a first start waits for.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np

S = TypeVar("S")
T = TypeVar("T")
_PIECES = 32


def in_threads(work: Callable[[int, int], T], bounds: np.ndarray) -> list[T]:
    """Call `work(first, last)` on ranges of items of about equal cost; `bounds` is the running cost."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda pair: work(*pair), pairwise(even_cuts(bounds))))


def even_cuts(bounds: np.ndarray) -> list[int]:
    """Give the ends of such ranges, from 0 to the number of items."""
    cuts = np.searchsorted(bounds, np.linspace(0, bounds[-1], _PIECES + 1)[1:-1])
    return np.unique([0, *cuts, len(bounds) - 1]).tolist()


def each_in_threads(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """Yield `work(item)` for each item in order, drawing the items only a little ahead, so that few are in memory."""
    cores = os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as pool:
        coming: deque[Future[T]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > cores + 2:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()
