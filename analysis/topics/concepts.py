"""Concepts: outcomes named by their words, so that they mean the same in every study and after every refit."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..assets import ASSETS
from ..errors import InputError
from ..text.index import Hits, WordIndex
from ..text.negation import Negation
from ..text.spelling import written_words
from .words import LEADING_WORDS, SAME_TOPIC, overlaps

MAX_WORDS = 1_000
LONGEST_TITLE = 80
_LONG_WORD = 7
"""One slip away from a shorter word is too often another word."""


@dataclass(frozen=True)
class Concept:
    """A subject, and what counts as mentioning it."""

    title: str
    words: tuple[str, ...] = ()
    """Whole words and phrases, in any letter case."""
    topics: tuple[tuple[str, ...], ...] = ()
    """Topics that count too, each held as its leading words so that it can be found again after a refit."""
    exclusions: tuple[str, ...] = ()
    """A word doesn't count in a sentence that has one of these."""
    negation: bool = True
    """A word doesn't count where it is denied, as in "no pills were found"."""
    misspellings: bool = False
    """Rare words that are one slip away from a long word on the list count too."""
    find_topics: bool = False
    """Count the topics that are about the words, and the words themselves only if there are none."""

    def __post_init__(self) -> None:
        if not self.words and not self.topics:
            raise InputError("A concept needs at least one word, phrase or topic.")
        check_entries(self.words)
        check_entries(self.exclusions)
        if not written_words(self.title) or len(self.title) > LONGEST_TITLE:
            raise InputError(f"Give the concept a name of at most {LONGEST_TITLE} characters.")

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Concept":
        """Read a concept as the workspace or `assets/concepts.toml` holds it."""
        lists = {name: tuple(saved.get(name, ())) for name in ("words", "exclusions")}
        return cls(**{**saved, **lists, "topics": tuple(map(tuple, saved.get("topics", ())))})

    def topics_about(self, top_words: Sequence[Sequence[str]], precision: Callable[[int], float]) -> list[int]:
        """Give the places of the topics that are about these words.

        Four of a topic's first ten words must be on the list; or two, if the `precision` of that place (the share of
        the topic's records that use a listed word) is over half.
        """
        lexicon = {"_".join(written_words(entry)) for entry in self.words}
        leading = (words[:LEADING_WORDS] for words in top_words)
        hits = (sum(not lexicon.isdisjoint([term, *term.split("_")]) for term in words) for words in leading)
        return [place for place, count in enumerate(hits) if count >= 4 or (count >= 2 and precision(place) > 0.5)]

    def chosen_topics(self, top_words: Sequence[Sequence[str]]) -> list[int | None]:
        """Find each of the concept's own topics in a model; None where nothing is close."""
        return [int(row.argmax()) if row.max() >= SAME_TOPIC else None for row in overlaps(self.topics, top_words)]

    def slips(self, index: WordIndex, *, floor: int) -> tuple[str, ...]:
        """List the misspellings that count. A word that `floor` records use is taken to be meant."""
        long_words = [
            words[0] for words in map(written_words, self.words) if len(words) == 1 and len(words[0]) >= _LONG_WORD
        ]
        near = {slip for word in long_words for slip in index.near_spellings(word)} if self.misspellings else ()
        return tuple(sorted(slip for slip in near if index.count_records(slip) < floor))

    def counted(self, hits: Hits, index: WordIndex, negation: Callable[[], Negation]) -> Hits:
        """Drop the hits that are excluded or denied."""
        if len(excluded := index.find(self.exclusions).starts):
            hits = hits.where(~np.isin(index.sentence_of(hits.starts), index.sentence_of(excluded)))
        return hits.where(~negation().denies(hits)) if self.negation and len(hits.starts) else hits


def check_entries(entries: Sequence[str]) -> None:
    """Refuse a list of words that is too long, or has an entry with no letter or digit."""
    if len(entries) > MAX_WORDS or not all(0 < len(written_words(entry)) <= 20 for entry in entries):
        raise InputError(f"Give up to {MAX_WORDS:,} words or short phrases, with commas between them.")


@cache
def built_in_concepts() -> dict[str, Concept]:
    """The concepts that every study has, by name."""
    saved = tomllib.loads((ASSETS / "concepts.toml").read_text(encoding="utf-8"))
    return {name: Concept.from_json(concept) for name, concept in saved.items()}
