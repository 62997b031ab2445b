"""Finding whole words and phrases, as they were written, without reading the narratives again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from .spelling import written_words


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Where each written word stands in the corpus."""

    numbers: Mapping[str, int]
    starts: np.ndarray
    """(words + 1,) word w stands at `positions[starts[w] : starts[w + 1]]`, in rising order."""
    positions: np.ndarray
    offsets: np.ndarray
    """(records, columns + 1) the narratives' bounds, as in `Stream`."""

    def mentions(self, entries: Iterable[str]) -> np.ndarray:
        """Mark the records that hold any of these words or phrases, in any letter case."""
        mentioned = np.zeros(len(self.offsets), bool)
        bounds = self.offsets.ravel()
        for words in map(written_words, entries):
            at = self._find(words)
            narrative = np.searchsorted(bounds, at, side="right") - 1
            within = at + len(words) <= bounds[narrative + 1]
            mentioned[narrative[within] // self.offsets.shape[1]] = True
        return mentioned

    def _find(self, words: list[str]) -> np.ndarray:
        """Give the positions at which these words start, one after another."""
        if not words or any(word not in self.numbers for word in words):
            return np.zeros(0, np.int64)
        places = [self.positions[self.starts[w] : self.starts[w + 1]] for w in map(self.numbers.__getitem__, words)]
        rarest = min(range(len(words)), key=lambda i: len(places[i]))
        at = places[rarest].astype(np.int64) - rarest
        at = at[at >= 0]
        for step, place in enumerate(places):
            if step != rarest:
                wanted = (at + step).astype(place.dtype)
                at = at[place[np.searchsorted(place, wanted) % len(place)] == wanted]
        return at
