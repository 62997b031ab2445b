"""From narratives to streams of ids.

Arrow cuts the text at white space and numbers the distinct chunks. Python then reads each distinct chunk once,
and Arrow spreads the answers back, so the rules of `spelling` cost the same for a million records as for a thousand.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .stream import BREAK, Stream

S = TypeVar("S")
T = TypeVar("T")
BATCH = 4_000
"""Records that are cut at once."""


@dataclass(frozen=True, eq=False)
class _Batch:
    """A run of records, cut at white space."""

    counts: np.ndarray
    """How often each of its distinct chunks occurs."""
    places: np.ndarray
    """Its chunks in reading order, as places in `counts`."""
    bounds: np.ndarray
    """Its narratives' bounds in `places`."""


@dataclass(frozen=True, eq=False)
class Corpus:
    """Narratives cut at white space."""

    chunks: list[str]
    batches: list[_Batch]
    numbers: list[np.ndarray]
    """For each batch, where its distinct chunks are in `chunks`."""
    columns: int

    def __len__(self) -> int:
        return sum(len(batch.places) for batch in self.batches)

    def stream(self, words_of: Callable[[str], list[str]]) -> Stream:
        """Spell every chunk out by `words_of`, where "" stands for a break."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__, {"": BREAK})
        words: list[str] = []
        ends = [0]
        for chunk in self.chunks:
            words += words_of(chunk)
            ends.append(len(words))
        spelled = pa.ListArray.from_arrays(ends, np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)))
        sizes = np.diff(ends)
        starts = np.cumsum([0, *(sizes[at] @ one.counts for at, one in zip(self.numbers, self.batches, strict=True))])
        # Filling one array, sized beforehand, spares a second copy of the corpus.
        ids = np.empty(starts[-1], np.int32)

        def fill(i: int) -> np.ndarray:
            spread = spelled.take(self.numbers[i]).take(self.batches[i].places)
            ids[starts[i] : starts[i + 1]] = spread.values.to_numpy()
            return spread.offsets.to_numpy()[self.batches[i].bounds[1:]] + starts[i]

        bounds = np.concatenate([starts[:1], *_in_threads(fill, range(len(self.batches)))])
        return Stream.of(tuple(numbers)[1:], ids, bounds, self.columns)


def cut_narratives(narratives: pa.Table) -> Corpus:
    """Cut a table with one string column a narrative; null is a missing narrative."""
    slices = (narratives.slice(start, BATCH) for start in range(0, len(narratives), BATCH))
    return cut_batches(slices, narratives.num_columns)


def cut_batches(tables: Iterable[pa.Table], columns: int) -> Corpus:
    """Cut such a table as it is read, `BATCH` records at a time, without ever holding all of its text."""
    chunks, batches = zip(*_in_threads(_cut_batch, tables), strict=True)
    distinct = pa.chunked_array(chunks).dictionary_encode().combine_chunks()
    numbers = np.split(distinct.indices.to_numpy(), np.cumsum([len(part) for part in chunks])[:-1])
    return Corpus(distinct.dictionary.to_pylist(), list(batches), numbers, columns)


def _in_threads(work: Callable[[S], T], items: Iterable[S]) -> Iterator[T]:
    """Yield `work(item)` for each item in order, drawing the items only a little ahead, so that few are in memory."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        coming: deque[Future[T]] = deque()
        for item in items:
            coming.append(pool.submit(work, item))
            if len(coming) > pa.cpu_count() + 2:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()


def _cut_batch(batch: pa.Table) -> tuple[pa.Array, _Batch]:
    by_column = pa.concat_arrays([column.cast(pa.large_string()).combine_chunks() for column in batch.columns])
    by_record = by_column.take(np.arange(len(by_column)).reshape(batch.num_columns, -1).T.ravel())
    pieces = pc.ascii_split_whitespace(pc.ascii_lower(by_record.fill_null("")))
    encoded = pieces.values.dictionary_encode()
    distinct, places = len(encoded.dictionary), encoded.indices.to_numpy()
    counts = np.bincount(places, minlength=distinct).astype(np.int32)
    narrowest = places.astype(np.min_scalar_type(distinct))
    return encoded.dictionary, _Batch(counts, narrowest, pieces.offsets.to_numpy().copy())
