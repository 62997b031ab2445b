"""Finding whole words and phrases, as they were written, without reading the narratives again."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .spelling import PLAIN_CHUNK, slips, written_words

STOP, COMMA = ".", ","
_LAST_MARK = re.compile(r"([.;!?])\W*$|[,:]\W*$")


def words_and_marks(chunk: str) -> list[str]:
    """Give a chunk's written words, then `STOP` if it ends a sentence or `COMMA` if it ends part of one."""
    if plain := PLAIN_CHUNK.fullmatch(chunk):
        return [plain[1], plain[2]] if plain[2] else [chunk]
    mark = _LAST_MARK.search(chunk)
    return [*written_words(chunk), STOP if mark[1] else COMMA] if mark else written_words(chunk)


@dataclass(frozen=True, eq=False)
class Hits:
    """Places in the corpus: hit i covers the positions from `starts[i]` up to `ends[i]`."""

    starts: np.ndarray
    ends: np.ndarray

    def where(self, kept: np.ndarray) -> "Hits":
        """Keep the hits that are marked."""
        return Hits(self.starts[kept], self.ends[kept])


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Where each written word stands in the corpus."""

    numbers: Mapping[str, int]
    starts: np.ndarray
    """(words + 1,) word w stands at `positions[starts[w] : starts[w + 1]]`, in rising order."""
    positions: np.ndarray
    offsets: np.ndarray
    """(records, columns + 1) the narratives' bounds, as in `Stream`."""
    sentences: np.ndarray
    """Where each sentence starts, in rising order. Every narrative starts one."""
    commas: np.ndarray
    """Where each word that follows a comma or colon stands, in rising order."""

    def mentions(self, entries: Iterable[str]) -> np.ndarray:
        """Mark the records that hold any of these words or phrases, in any letter case."""
        return self.records_of(self.find(entries))

    def records_of(self, hits: Hits) -> np.ndarray:
        """Mark the records that these hits lie in."""
        marked = np.zeros(len(self.offsets), bool)
        marked[np.searchsorted(self._record_ends, hits.starts, side="right")] = True
        return marked

    def sentence_of(self, positions: np.ndarray) -> np.ndarray:
        """Number the sentence that each position lies in."""
        return np.searchsorted(self.sentences, positions, side="right")

    def find(self, entries: Iterable[str]) -> Hits:
        """Find every occurrence of these words or phrases, in order.

        A phrase never spans two narratives, nor two sentences unless it has a full stop itself, as "St. Louis" does.
        """
        starts, ends = [self.positions[:0]], [self.positions[:0]]
        for places, length in self.find_each(entries):
            starts.append(places)
            ends.append(places + np.uint32(length))
        first, last = np.concatenate(starts), np.concatenate(ends)
        # Sorting the pair as one number is several times faster than an indirect sort.
        packed = np.sort(first.astype(np.uint64) << np.uint64(32) | last)
        return Hits((packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.uint32))

    def find_each(self, entries: Iterable[str]) -> Iterator[tuple[np.ndarray, int]]:
        """Give where each entry starts, and its length in words, without the cost of putting them all in order."""
        for words, has_stop in {(tuple(written_words(entry)), STOP in entry) for entry in entries}:
            if words and all(word in self.numbers for word in words):
                bounds = self._narrative_ends if has_stop else self.sentences
                yield _unbroken(self._runs(words), len(words), bounds), len(words)

    def some_records(self, term: str, *, one_in: int, most: int) -> tuple[np.ndarray, int]:
        """List the records of one in so many of a term's uses, `most` at most. Also give a bound on all its uses."""
        words = tuple(written_words(term))
        runs = self._runs(words) if words and all(word in self.numbers for word in words) else self.positions[:0]
        places = _unbroken(runs[:: max(one_in, -(-len(runs) // most))], len(words), self.sentences)
        records = np.searchsorted(self._record_ends, places, side="right")
        return records[np.diff(records, prepend=-1) > 0], len(runs)

    def near_spellings(self, word: str) -> list[str]:
        """List the corpus's words that are one slip of the keyboard away."""
        return sorted(slip for slip in set(slips(word)) - {word} if slip in self.numbers)

    def count_records(self, word: str) -> int:
        """Count the distinct records that hold a word of the corpus."""
        return len(np.unique(np.searchsorted(self._record_ends, self._places(word), side="right")))

    @cached_property
    def _record_ends(self) -> np.ndarray:
        return self.offsets[:, -1].astype(np.uint32)

    @cached_property
    def _narrative_ends(self) -> np.ndarray:
        return self.offsets[:, 1:].astype(np.uint32).ravel()

    def _places(self, word: str) -> np.ndarray:
        return self.positions[self.starts[self.numbers[word]] : self.starts[self.numbers[word] + 1]]

    def _runs(self, words: tuple[str, ...]) -> np.ndarray:
        places = [self._places(word) for word in words]
        if len(words) == 1:
            return places[0]
        rarest = min(range(len(words)), key=lambda step: len(places[step]))
        at = places[rarest][places[rarest] >= rarest] - np.uint32(rarest)
        for step, place in enumerate(places):
            if step != rarest:
                wanted = at + np.uint32(step)
                at = at[place.take(np.searchsorted(place, wanted), mode="clip") == wanted]
        return at


def _unbroken(starts: np.ndarray, length: int, bounds: np.ndarray) -> np.ndarray:
    """Keep the runs of words that cross no bound."""
    return starts if length == 1 else starts[starts + length <= bounds[np.searchsorted(bounds, starts, side="right")]]
