"""Words as unit vectors, with a forgiving way in and a careful way out."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from ..errors import InputError, NoAnswerError
from ..released import Source
from ..text.prose import some
from ..text.spelling import fold, slips
from .slurs import HIDDEN, is_slur

MAX_WORDS = 2_000
LONGEST_WORD = 100
_NAMED, _SUGGESTED = 12, 4
COMMON = 30_000
"""How many of the commonest words a search for pairs or leaning words covers; rarer ones have noisy vectors."""


@dataclass(frozen=True, eq=False)
class Found:
    """What a space knows of a list of words."""

    rows: np.ndarray
    """Distinct rows, in the list's order."""
    missing: tuple[str, ...]


class Space:
    """A vocabulary, commonest first, and its vectors. It never changes, so any number of viewers can share it."""

    def __init__(
        self,
        words: Sequence[str],
        vectors: np.ndarray,
        source: Source,
        *,
        counts: np.ndarray | None = None,
    ) -> None:
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        kept = np.flatnonzero(lengths)
        if not kept.size:
            raise InputError(f"Every vector in {source.name} is zero. Choose other vectors.")
        self.words = [words[row] for row in kept.tolist()]
        self.vectors = vectors[kept].astype(np.float32, copy=False)
        """(words, dimensions), each of length 1."""
        self.lengths = lengths[kept]
        """Each vector's length as it was given."""
        self.vectors /= self.lengths[:, None]
        self.counts = None if counts is None else counts[kept]
        """Each word's occurrences, where they are known."""
        self.source = source
        self._allows_slurs = False
        self._rows = dict(zip(self.words, range(len(kept)), strict=True))

    def __repr__(self) -> str:
        return f"<{self.source.name}: {len(self.words):,} words in {self.vectors.shape[1]} dimensions>"

    def with_slurs(self) -> Self:
        """Give the same space with nothing kept out of its results."""
        unfiltered = copy(self)
        unfiltered._allows_slurs = True
        return unfiltered

    def hides(self, word: str) -> bool:
        """Say whether a word is kept out of results."""
        return not self._allows_slurs and is_slur(word)

    def spoken(self, word: str) -> str:
        """Write a word as a result may show it."""
        return HIDDEN if self.hides(word) else word

    def find(self, word: str) -> int | None:
        """Find a word as typed, or else in lower case. A space joins a phrase."""
        joined = "_".join(word.split())
        return self._rows.get(joined, self._rows.get(fold(joined)))

    def row(self, word: str) -> int:
        """Find a word that a probe can't do without, in any letter case.

        Lists don't go so far, since nobody would notice the surname Carpenter standing in for the trade.
        """
        if not word.strip():
            raise InputError("Type a word in each box.")
        _check_lengths([word])
        if self.hides(word):
            raise InputError("That word is a slur or an obscenity, so it is not probed. Try another.")
        row = self.find(word)
        if row is None and (row := self._rows_in_any_case.get(fold(word.strip()))) is None:
            raise NoAnswerError(self.explain_missing([word]))
        return row

    def gather(self, words: Sequence[str], name: str) -> Found:
        """Find the words of the set called `name`, at least one of which must be known."""
        if not words:
            raise InputError(f"There are no words in {name}. Give at least one.")
        if len(words) > MAX_WORDS:
            raise InputError(f"There are {len(words):,} words in {name}, and the limit is {MAX_WORDS:,}.")
        _check_lengths(words)
        rows = {word: self.find(word) for word in words}
        known = [row for row in dict.fromkeys(rows.values()) if row is not None]
        if not known:
            raise NoAnswerError(f"No word in {name} is known. {self.explain_missing(words)}")
        return Found(np.array(known), tuple(word for word, row in rows.items() if row is None))

    def explain_missing(self, words: Sequence[str]) -> str:
        """Name unknown words, with near spellings if there are only a few."""
        shown = some([f"“{self.spoken(word.strip())}”" for word in words], most=_NAMED)
        near = [spelling for word in words for spelling in self.near_spellings(word)] if len(words) <= 3 else []
        hint = f" Near spellings: {', '.join(dict.fromkeys(near))}." if near else ""
        return f"Not in the vocabulary of {self.source.name}: {shown}.{hint}"

    def near_spellings(self, word: str) -> list[str]:
        """Give the commonest words one slip away, or two if there are none and the word is long enough to tell."""
        typed = fold("_".join(word.split()))
        if not 3 <= len(typed) <= 24 or self.hides(word):
            return []
        known, once = self._rows_in_any_case, set(slips(typed))
        near = once & known.keys()
        if not near and 5 <= len(typed) <= 16:
            near = {second for first in once for second in slips(first) if second in known}
        return [self.words[row] for row in islice(self._showable(sorted(known[slip] for slip in near)), _SUGGESTED)]

    def best(self, scores: np.ndarray, n: int, *, without: Collection[int] = ()) -> list[int]:
        """Give the `n` highest-scoring rows that can be shown, but for the words `without`. -inf never ranks."""
        depth = n + 64
        while True:
            top = np.argpartition(scores, -depth)[-depth:] if depth < len(scores) else np.arange(len(scores))
            top = top[scores[top] > -np.inf]
            rows = list(islice(self._showable(top[np.lexsort((top, -scores[top]))].tolist(), without), n))
            if len(rows) == n or len(top) < depth:
                return rows
            depth *= 8

    def common(self, *, without: Set[str] = frozenset()) -> np.ndarray:
        """Give the rows of the commonest ordinary words, but for those that are or hold one of `without`."""
        return np.array([row for row in self._common if without.isdisjoint(fold(self.words[row]).split("_"))], int)

    @cached_property
    def _common(self) -> list[int]:
        """Letters only, and in lower case, which leaves out most names."""
        plain = (row for row, word in enumerate(self.words) if word.replace("_", "").isalpha() and len(word) > 1)
        rows = list(islice(plain, COMMON))
        return [row for row in rows if self.words[row].islower()] or rows

    @cached_property
    def _rows_in_any_case(self) -> dict[str, int]:
        return dict(zip(map(fold, reversed(self.words)), reversed(range(len(self.words))), strict=True))

    def _showable(self, rows: Iterable[int], without: Collection[int] = ()) -> Iterator[int]:
        """Pass over punctuation, slurs, and a word that has already come in another letter case."""
        seen = {fold(self.words[row]) for row in without}
        for row in rows:
            word = self.words[row]
            if fold(word) not in seen and any(map(str.isalnum, word)) and not self.hides(word):
                seen.add(fold(word))
                yield row


def _check_lengths(words: Iterable[str]) -> None:
    if any(len(word) > LONGEST_WORD for word in words):
        raise InputError(f"A word can have at most {LONGEST_WORD} letters. Put commas between words.")
