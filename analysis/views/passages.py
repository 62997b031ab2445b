"""Narratives themselves. Everything here is record-level, and exists only in a restricted study."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..stats.directions import unit
from ..study.factors import Where
from ..study.labels import topic_labels
from ..study.narratives import Narratives
from ..study.study import Study

PAGE = 8
_CONTEXT = 140
_CHUNK = re.compile(r"[^ \t\n\r\f\v]+")


@dataclass(frozen=True)
class Passage:
    """A stretch of a narrative that the model gave to one topic, with a little of what surrounds it."""

    rank: int
    record: int
    column: str
    text: str
    span: tuple[int, int]


@dataclass(frozen=True)
class Stretch:
    """Part of a narrative, and the topic that it was given; None where it has none."""

    text: str
    topic: int | None
    label: str


def read_narrative(study: Study, record: int) -> dict[str, str]:
    """Give one record's narratives by column, leaving out the missing ones. Records count from 0."""
    row = study.part(Narratives).stages["records"].row("narratives", record)
    return {column: text for column, text in row.items() if text}


def record_id(study: Study, record: int) -> str:
    """Give the source file's id for a record."""
    return study.part(Narratives).stages["records"].row("ids", record)["id"]


def count_passages(study: Study, *, topic: int, where: Where = ()) -> int:
    """Count a topic's passages."""
    return len(_ranked(study, topic, where)[0])


def passages(study: Study, *, topic: int, where: Where = (), page: int = 1) -> list[Passage]:
    """Give one page of all a topic's passages, the closest to the topic first."""
    narratives, (starts, ends) = study.part(Narratives), _ranked(study, topic, where)
    offsets, columns = narratives.stages["terms"].array("offsets"), narratives.stages["records"].facts["columns"]
    found = []
    for rank in range((page - 1) * PAGE, min(page * PAGE, len(starts))):
        record = int(np.searchsorted(offsets[:, -1], starts[rank], side="right"))
        column = int(np.searchsorted(offsets[record, 1:], starts[rank], side="right"))
        text, first = read_narrative(study, record)[columns[column]], offsets[record, column]
        spans = _term_spans(narratives, text, slice(first, offsets[record, column + 1]))
        start, end = spans[starts[rank] - first][0], spans[ends[rank] - 1 - first][1]
        before = "…" + text[start - _CONTEXT : start].partition(" ")[2] if start > _CONTEXT else text[:start]
        after = text[end : end + _CONTEXT].rpartition(" ")[0] + "…" if len(text) > end + _CONTEXT else text[end:]
        span = (len(before), len(before) + end - start)
        found.append(Passage(rank + 1, record, columns[column], before + text[start:end] + after, span))
    return found


def topic_sequence(study: Study, record: int) -> dict[str, list[Stretch]]:
    """Cut each of a record's narratives wherever its topic changes."""
    narratives, labels, texts = study.part(Narratives), topic_labels(study), read_narrative(study, record)
    bounds, sequence = (
        narratives.stages["terms"].array("offsets")[record],
        narratives.stages["assignment"].array("sequence"),
    )
    cut = {}
    for column, (first, last) in zip(narratives.stages["records"].facts["columns"], pairwise(bounds), strict=True):
        if text := texts.get(column):
            spans, topics = _term_spans(narratives, text, slice(first, last)), sequence[first:last]
            changes = np.flatnonzero(np.diff(topics, prepend=-2))
            edges = [0, *(spans[at][0] for at in changes[1:]), len(text)]
            pieces = zip(pairwise(edges), (int(topics[at]) for at in changes), strict=False)
            stretches = [
                Stretch(text[start:end], *((place + 1, labels[place]) if place >= 0 else (None, "")))
                for (start, end), place in pieces
                if end > start
            ]
            cut[column] = stretches or [Stretch(text, None, "")]
    return cut


@lru_cache(maxsize=8)
def _ranked(study: Study, topic: int, where: Where) -> tuple[np.ndarray, np.ndarray]:
    """Find the runs of windows that took a topic, as term positions, best first."""
    narratives = study.part(Narratives)
    place, terms = narratives.check_topic(topic), narratives.stages["terms"]
    offsets, at = terms.array("offsets"), np.flatnonzero(narratives.stages["assignment"].array("sequence") == place)
    at = at[narratives.select(where).counted[np.searchsorted(offsets[:, -1], at, side="right")]]
    if not len(at):
        return at, at
    firsts = np.flatnonzero((np.diff(at, prepend=-2) != 1) | np.isin(at, offsets))
    lengths = np.diff(firsts, append=len(at))
    closeness = (unit(narratives.vectors) @ narratives.atoms[place])[terms.array("ids")[at]]
    # Over the root of the length: several close words beat one, but a long loose run beats neither.
    order = np.argsort(-np.add.reduceat(closeness, firsts) / np.sqrt(lengths), kind="stable")
    return at[firsts][order], (at[firsts] + lengths)[order]


def _term_spans(narratives: Narratives, text: str, stored: slice) -> list[tuple[int, int]]:
    """Find where each of a narrative's stored terms is written, by cleaning it again and matching in order."""
    cleaned = [
        (word, chunk.span()) for chunk in _CHUNK.finditer(text) for word in narratives.cleaning.clean(chunk.group())
    ]
    words, spans, at = [word for word, _ in cleaned], [], 0
    for term in narratives.stages["terms"].array("ids")[stored]:
        parts = narratives.terms[term].split("_")
        at = next((start for start in range(at, len(words)) if words[start : start + len(parts)] == parts), at)
        ends = [cleaned[min(place, len(cleaned) - 1)][1] for place in (at, at + len(parts) - 1)]
        spans.append((ends[0][0], ends[1][1]))
        at += len(parts)
    return spans
