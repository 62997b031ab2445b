"""Concepts: outcomes named by their words, so that they mean the same in every study and after every refit."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..assets import read_lexicon

_LEADING_WORDS = 10
_ENOUGH = 4


@dataclass(frozen=True)
class Concept:
    """A subject and the words that name it."""

    title: str
    words: tuple[str, ...]

    def find_topics(self, top_words: Sequence[Sequence[str]]) -> list[int]:
        """Give the places of the topics that are about these words: four or more of their first ten."""
        lexicon = set(self.words)
        hits = (sum(not lexicon.isdisjoint(term.split("_")) for term in words[:_LEADING_WORDS]) for words in top_words)
        return [place for place, count in enumerate(hits) if count >= _ENOUGH]


def built_in_concepts() -> dict[str, Concept]:
    """The concepts that every study has."""
    return {"sedatives": Concept("Sedative and pain medications", read_lexicon("sedatives"))}
