"""Sorting a stream's positions by token, for the word index and for counting neighbours."""

import numpy as np
from numba import njit

from .stream import Stream


def positions_by_token(stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    """Return `starts` and `positions`: token t stands at `positions[starts[t] : starts[t + 1]]`."""
    starts = np.concatenate([[0], np.cumsum(stream.count_tokens())])
    positions = np.empty(len(stream.ids), np.uint32)
    _counting_sort(stream.ids, starts[:-1].copy(), positions)
    return starts, positions


@njit(cache=True, nogil=True)
def _counting_sort(ids: np.ndarray, next_place: np.ndarray, positions: np.ndarray) -> None:
    for position in range(len(ids)):
        positions[next_place[ids[position]]] = position
        next_place[ids[position]] += 1
