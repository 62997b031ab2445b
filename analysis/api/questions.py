"""Turning arguments as people write them in Python into the fixed forms that views take."""

from collections.abc import Iterable, Mapping

from ..study.factors import Where
from ..views.models import On
from ..views.subjects import Subject, split_words

Filters = Mapping[str, object] | None
"""Column to a level, or to several that each count."""
Columns = str | Iterable[str] | Mapping[str, object]
"""Columns to compare by, or each one's reference level (None for the default)."""
Words = str | Iterable[str] | None
Names = str | Iterable[str]
"""One name, commas and all, or several."""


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
    return Subject(topic, concept, as_entries(words))


def as_entries(words: Words) -> tuple[str, ...] | None:
    """Take words as a list, or as one string with commas."""
    return split_words(words) if isinstance(words, str) else None if words is None else tuple(words)


def as_names(names: Names) -> tuple[str, ...]:
    """Take one name or several."""
    return (names,) if isinstance(names, str) else tuple(names)


def as_on(columns: Columns) -> On:
    """Pair each column with its reference level."""
    references = columns if isinstance(columns, Mapping) else dict.fromkeys(as_names(columns))
    return tuple((name, None if level is None else str(level)) for name, level in references.items())
