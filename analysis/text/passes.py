"""Compiled passes over a stream. Those that shorten it work in place, so that a build holds one copy of its corpus."""

from collections.abc import Sequence

import numpy as np

from .kernels import kernel, read_only
from .stream import BREAK, Stream


def count_tokens(stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    """Count each token's occurrences, and the distinct records that hold it."""
    # The extra entry is the one that a break's id of -1 looks up.
    counts, records, last_seen = np.zeros((3, len(stream.tokens) + 1), np.int64)
    _count(read_only(stream.ids), stream.record_bounds, counts, records, last_seen)
    return counts[:-1], records[:-1]


def restrict(stream: Stream, tokens: Sequence[str]) -> tuple[Stream, int]:
    """Renumber by `tokens`, dropping breaks and every other token; count those others. `stream` is used up."""
    place = {token: i for i, token in enumerate(tokens)}
    numbers = np.array([place.get(token, BREAK) for token in stream.tokens] + [BREAK], np.int32)
    bounds = stream.narrative_bounds
    words = _renumber(stream.ids, bounds, numbers)
    return Stream.of(tuple(tokens), stream.ids[: bounds[-1]], bounds, stream.columns), int(words - bounds[-1])


@kernel()
def _count(ids: np.ndarray, bounds: np.ndarray, counts: np.ndarray, records: np.ndarray, last_seen: np.ndarray) -> None:
    for record in range(1, len(bounds)):
        for token in ids[bounds[record - 1] : bounds[record]]:
            counts[token] += 1
            records[token] += last_seen[token] != record
            last_seen[token] = record


@kernel()
def _renumber(ids: np.ndarray, bounds: np.ndarray, numbers: np.ndarray) -> int:
    start = filled = words = 0
    for narrative in range(1, len(bounds)):
        for token in ids[start : bounds[narrative]]:
            ids[filled] = numbers[token]
            filled += numbers[token] != BREAK
            words += token != BREAK
        start, bounds[narrative] = bounds[narrative], filled
    return words
