"""Turning arguments as people write them in Python into the fixed forms that views take."""

from collections.abc import Iterable, Mapping

from ..study.factors import Where
from ..views.subjects import Subject, split_words

Filters = Mapping[str, object] | None
"""Column to a level, or to several that each count."""
Words = str | Iterable[str] | None


def as_where(filters: Filters) -> Where:
    """Flatten filters into (column, level) pairs."""
    pairs: list[tuple[str, str]] = []
    for column, wanted in (filters or {}).items():
        levels = list(wanted) if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
        # An empty list must match nothing, not everything.
        pairs += [(column, str(level)) for level in levels or [""]]
    return tuple(pairs)


def as_subject(topic: int | None, concept: str | None, words: Words) -> Subject:
    """Make the one subject that these arguments name."""
    entries = split_words(words) if isinstance(words, str) else None if words is None else tuple(words)
    return Subject(topic, concept, entries)
