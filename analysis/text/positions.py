"""Sorting a stream's positions by token, for the word index and for counting neighbours."""

import numpy as np
from numba import njit

from .corpus import Corpus
from .index import COMMA, STOP, WordIndex, words_and_marks
from .stream import BREAK, Stream


def index_words(corpus: Corpus) -> WordIndex:
    """Record where each written word stands, and where each sentence starts."""
    marked = corpus.stream(words_and_marks)
    stop, comma = (marked.tokens.index(mark) if mark in marked.tokens else BREAK for mark in (STOP, COMMA))
    is_mark = (marked.ids == stop) | (marked.ids == comma)
    written, marks = marked.keep(~is_mark), np.flatnonzero(is_mark)
    is_stop, next_word = marked.ids[marks] == stop, (marks - np.arange(len(marks))).astype(np.uint32)
    del marked, is_mark, marks
    # Both lists are in order already, which is the case that a stable sort is quick for.
    sentences = np.sort(np.append(next_word[is_stop], written.narrative_bounds.astype(np.uint32)), kind="stable")
    numbers = {word: number for number, word in enumerate(written.tokens)}
    return WordIndex(numbers, *positions_by_token(written), written.offsets, sentences, next_word[~is_stop])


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
