"""From narratives to streams of ids.

Arrow cuts the text at white space and numbers the distinct chunks. Python then reads each distinct chunk once,
and Arrow spreads the answers back, so the rules of `spelling` cost the same for a million records as for a thousand.
"""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .stream import BREAK, Stream

_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class Corpus:
    """Narratives cut at white space."""

    chunks: list[str]
    batches: list[tuple[np.ndarray, np.ndarray]]
    """For each run of records: its places in `chunks`, and its narratives' bounds."""
    columns: int

    def stream(self, words_of: Callable[[str], list[str]]) -> Stream:
        """Spell every chunk out by `words_of`, where "" stands for a break."""
        numbers: defaultdict[str, int] = defaultdict(count().__next__, {"": BREAK})
        spelled = pa.array([[numbers[word] for word in words_of(chunk)] for chunk in self.chunks], pa.list_(pa.int32()))
        sizes = np.diff(spelled.offsets.to_numpy())
        # Filling one array, sized beforehand, spares a second copy of the corpus.
        ids = np.empty(sum(int(sizes[places].sum()) for places, _ in self.batches), np.int32)
        bounds, end = [np.zeros(1, np.int64)], 0
        for places, narrative_bounds in self.batches:
            spread = spelled.take(places)
            ids[end : end + len(spread.values)] = spread.values.to_numpy()
            bounds.append(spread.offsets.to_numpy()[narrative_bounds[1:]].astype(np.int64) + end)
            end += len(spread.values)
        flat = np.concatenate(bounds)
        offsets = np.column_stack([flat[:-1].reshape(-1, self.columns), flat[self.columns :: self.columns]])
        return Stream(tuple(numbers)[1:], ids, offsets)


def cut_narratives(narratives: pa.Table) -> Corpus:
    """Cut a table with one string column a narrative; null is a missing narrative."""
    slices = [narratives.slice(start, _BATCH) for start in range(0, len(narratives), _BATCH)]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        cut = list(pool.map(_cut_batch, slices))
    distinct = pc.ascii_lower(pa.concat_arrays([chunks for chunks, _, _ in cut])).dictionary_encode()
    renumber = np.split(distinct.indices.to_numpy(), np.cumsum([len(chunks) for chunks, _, _ in cut]))
    batches = []
    for numbers in renumber[:-1]:
        _, places, bounds = cut.pop(0)
        batches.append((numbers[places], bounds))
    return Corpus(distinct.dictionary.to_pylist(), batches, narratives.num_columns)


def _cut_batch(batch: pa.Table) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    by_column = pa.concat_arrays([column.cast(pa.large_string()).combine_chunks() for column in batch.columns])
    by_record = by_column.take(np.arange(len(by_column)).reshape(batch.num_columns, -1).T.ravel())
    pieces = pc.ascii_split_whitespace(by_record.fill_null(""))
    encoded = pieces.values.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy(), pieces.offsets.to_numpy()
