"""Sorting a stream's positions by token, for the word index and for counting neighbours."""

import numpy as np
from numba import njit

from .corpus import Corpus
from .index import WordIndex, words_and_stops
from .stream import BREAK, Stream


def index_words(corpus: Corpus) -> WordIndex:
    """Record where each written word stands, and where each sentence starts."""
    written = corpus.stream(words_and_stops)
    stops = np.flatnonzero(written.ids == BREAK)
    written = written.keep(written.ids != BREAK)
    # Both lists are in order already, which is the case that a stable sort is quick for.
    sentences = np.sort(
        np.append(stops - np.arange(len(stops)), written.narrative_bounds).astype(np.uint32), kind="stable"
    )
    numbers = {word: number for number, word in enumerate(written.tokens)}
    return WordIndex(numbers, *positions_by_token(written), written.offsets, sentences)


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
