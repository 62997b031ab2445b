"""What both kinds of study know of their narratives: the columns, the topics, and what a filter means."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from ..errors import InputError
from ..released import Source
from .factors import Factor, Factors, Where

LENGTH = "narrative length"


@dataclass(frozen=True, eq=False)
class Selection:
    """The records that a filter lets through. A published study has no records, so there the marks are empty."""

    matched: np.ndarray
    """(records,) bool"""
    counted: np.ndarray
    """Those of `matched` that have a narrative: the denominator of every share."""
    allowed: dict[Factor, np.ndarray]
    source: Source

    def narrowed(self, kept: np.ndarray, words: str = "") -> "Selection":
        """Keep only the records that are marked, adding `words` to the description of the filters."""
        source = replace(self.source, selection="; ".join(filter(None, [self.source.selection, words])))
        return Selection(self.matched & kept, self.counted & kept, self.allowed, source)

    def at(self, factor: Factor, codes: np.ndarray) -> "Selection":
        """Keep only the records at these levels of a factor."""
        levels = np.isin(np.arange(len(factor.levels)), codes)
        return replace(self.narrowed(factor.has(levels)), allowed=self.allowed | {factor: levels})

    def levels_of(self, factor: Factor) -> np.ndarray:
        """Give the codes of a factor's levels that the filter has not ruled out."""
        return np.flatnonzero(self.allowed[factor]) if factor in self.allowed else np.arange(len(factor.levels))


class Catalogue(ABC):
    """The part of a study that views ask about narratives. Get it with `catalogue(study)`."""

    factors: Factors
    noun: str
    n_records: int
    n_topics: int
    model_id: str
    """A digest of the vocabulary and atoms. A topic's number means something only beside it."""

    @property
    @abstractmethod
    def top_words(self) -> list[list[str]]:
        """Each topic's words, best first."""

    @property
    @abstractmethod
    def length(self) -> Factor:
        """The decile of narrative length, to adjust for."""

    @abstractmethod
    def source(self, selection: str = "") -> Source:
        """Describe a result that comes from these narratives."""

    @abstractmethod
    def select(self, where: Where) -> Selection:
        """Apply a filter."""

    def select_enough(self, where: Where) -> Selection:
        """Apply a filter for a result that would describe individuals if only a few records were left."""
        return self.select(where)

    def crosses(self, selection: Selection, *names: str) -> bool:
        """Say whether the selection can be grouped by these columns at once."""
        return True

    def factor(self, name: str | None) -> Factor:
        """Find a factor by name; None is the one group of all records."""
        if name is not None:
            return self.factors.find(name)
        return Factor("all", "", ("All",), np.zeros(self.n_records, np.int16))

    def check_topic(self, topic: int) -> int:
        """Refuse a topic number that this model lacks. People count topics from 1; this gives the place from 0."""
        if not isinstance(topic, Integral) or not 1 <= topic <= self.n_topics:
            raise InputError(f"There is no topic {topic!r}. This study's topics are numbered 1 to {self.n_topics}.")
        return topic - 1


def filter_in_words(allowed: Mapping[Factor, np.ndarray]) -> str:
    """Describe a filter, as "Sex: Female; Year: 2015 to 2020"."""
    return "; ".join(f"{factor.title}: {factor.in_words(levels)}" for factor, levels in allowed.items())
