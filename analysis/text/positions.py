"""Sorting a corpus's positions by word, for the word index."""

import numpy as np

from .corpus import Corpus
from .index import COMMA, STOP, WordIndex, words_and_marks
from .kernels import kernel
from .passes import count_tokens
from .stream import by_record


def index_words(corpus: Corpus) -> WordIndex:
    """Record where each written word stands, and where each sentence starts."""
    marked = corpus.stream(words_and_marks)
    numbers = {word: number for number, word in enumerate(marked.tokens)}
    counts, _ = count_tokens(marked)
    stop, comma = (np.arange(len(numbers)) == numbers.get(mark) for mark in (STOP, COMMA))
    is_word = ~(stop | comma)
    starts = np.concatenate([[0], np.cumsum(counts * is_word)])
    # A mark takes the position of the word after it. The stops are listed after all the words, and the commas last.
    ends = starts[-1], starts[-1] + counts[stop].sum()
    positions, bounds = np.empty(len(marked.ids), np.uint32), marked.narrative_bounds
    _counting_sort(marked.ids, bounds, is_word, np.select([stop, comma], ends, starts[:-1]), positions)
    words, stops, commas = np.split(positions, ends)
    # Both lists are in order already, which is the case that a stable sort is quick for.
    sentences = np.sort(np.append(stops, bounds.astype(np.uint32)), kind="stable")
    return WordIndex(numbers, starts, words, by_record(bounds, marked.columns), sentences, commas)


def join_indexes(first: WordIndex, later: WordIndex) -> WordIndex:
    """Give the index of one corpus followed by another."""
    numbers, shift = dict(first.numbers), len(first.positions)
    words = np.array([numbers.setdefault(word, len(numbers)) for word in later.numbers], np.int64)
    counts = np.zeros((2, len(numbers)), np.int64)
    counts[0, : len(first.numbers)], counts[1, words] = np.diff(first.starts), np.diff(later.starts)
    # Each word's run holds the first corpus's positions, then the later one's.
    is_first = np.repeat(np.tile([True, False], len(numbers)), counts.T.ravel())
    positions = np.empty(len(is_first), np.uint32)
    positions[is_first] = first.positions
    starts = np.append(0, np.cumsum(counts.sum(axis=0)))
    moved = np.repeat(starts[words] + counts[0, words] - later.starts[:-1], np.diff(later.starts))
    positions[moved + np.arange(len(moved))] = later.positions + shift
    offsets = np.concatenate([first.offsets, later.offsets + shift])
    # The bound between the two is in both lists.
    sentences = np.concatenate([first.sentences[:-1], later.sentences + shift])
    return WordIndex(numbers, starts, positions, offsets, sentences, np.append(first.commas, later.commas + shift))


@kernel()
def _counting_sort(
    ids: np.ndarray, bounds: np.ndarray, is_word: np.ndarray, next_place: np.ndarray, positions: np.ndarray
) -> None:
    start = position = 0
    for narrative in range(1, len(bounds)):
        for token in ids[start : bounds[narrative]]:
            positions[next_place[token]] = position
            next_place[token] += 1
            position += is_word[token]
        start, bounds[narrative] = bounds[narrative], position
