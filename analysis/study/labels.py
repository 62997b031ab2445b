"""What people say about topics: their names, whether they are hidden, and notes.

An edit belongs to (model, topic), so it can never land on another model's topic. Each changes one thing and none is
ever overwritten, so two people editing at once lose nothing.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ..errors import InputError
from ..topics.words import SAME_TOPIC, overlaps
from .narratives import Narratives
from .published import Published
from .study import Study

KIND = "topic edit"
LONGEST_LABEL = 80
LONGEST_NOTE = 2_000
Aspect = Literal["label", "hidden", "note"]


@dataclass(frozen=True)
class Edit:
    """One change to one topic."""

    number: int
    model: str
    topic: int
    aspect: Aspect
    value: Any
    words: tuple[str, ...]
    """The topic's leading words, by which another model's matching topic is found."""
    made: str

    @property
    def in_words(self) -> str:
        """The change, as a list of changes shows it."""
        if self.aspect == "hidden":
            return "Hidden" if self.value else "Shown"
        return (
            f"Note: {self.value}"
            if self.aspect == "note"
            else f"Named “{self.value}”"
            if self.value
            else "Given its automatic name"
        )


def edits(study: Study) -> list[Edit]:
    """List the edits of every model that have not been undone, oldest first."""
    return _edits(study, study.workspace.revision(KIND))


@lru_cache(maxsize=8)
def _edits(study: Study, last_revision: int) -> list[Edit]:
    revisions = study.workspace.history(KIND)
    undone = {one.value.get("undoes") for one in revisions}
    return [
        Edit(revision.number, **{**revision.value, "words": tuple(revision.value["words"])}, made=revision.made)
        for revision in revisions
        if "undoes" not in revision.value and revision.number not in undone
    ]


def edits_of(study: Study, topic: int) -> list[Edit]:
    """List one topic's standing edits, oldest first."""
    model = study.part(Narratives).model_id
    return [edit for edit in edits(study) if (edit.model, edit.topic) == (model, topic)]


def given_labels(study: Study) -> dict[int, str]:
    """Give the names that people chose, by topic."""
    return {topic: label for topic, label in _latest(study, "label").items() if label}


def topic_labels(study: Study) -> list[str]:
    """Name every topic, in order."""
    if study.published:
        return _as_published(study, "label")
    given = given_labels(study)
    return [given.get(topic, automatic) for topic, automatic in enumerate(study.part(Narratives).automatic_labels, 1)]


def hidden_topics(study: Study) -> np.ndarray:
    """Mark the topics that are folded away: filler, unless someone has named or shown it, and what people hid."""
    if study.published:
        return np.array(_as_published(study, "hidden"))
    chosen, named = _latest(study, "hidden"), given_labels(study)
    filler = enumerate(study.part(Narratives).filler, 1)
    return np.array([chosen.get(topic, bool(kind) and topic not in named) for topic, kind in filler])


def edit_topic(study: Study, topic: int, aspect: Aspect, value: str | bool) -> None:
    """Name a topic (an empty name restores the automatic one), hide or show it, or add a note to it."""
    narratives = study.part(Narratives)
    words = narratives.leading_words(topic)
    if isinstance(value, str):
        value, longest = (
            (" ".join(value.split()), LONGEST_LABEL) if aspect == "label" else (value.strip(), LONGEST_NOTE)
        )
        if len(value) > longest:
            raise InputError(f"A topic's {aspect} can have at most {longest:,} characters.")
    edit = {"model": narratives.model_id, "topic": topic, "aspect": aspect, "value": value, "words": words}
    study.workspace.save(KIND, f"{narratives.model_id}/{topic}", edit)


def undo(study: Study, edit: Edit) -> None:
    """Take back one edit, leaving any that others made since."""
    study.workspace.save(KIND, f"{edit.model}/{edit.topic}", {"undoes": edit.number})


def offered_labels(study: Study) -> dict[int, Edit]:
    """Match the names given under earlier models to this model's topics that nobody has named."""
    narratives, decided = study.part(Narratives), _latest(study, "label")
    latest = {(edit.model, edit.topic): edit for edit in edits(study) if edit.aspect == "label"}
    earlier = [edit for edit in latest.values() if edit.model != narratives.model_id and edit.value]
    offers: dict[int, Edit] = {}
    used = set(decided.values())
    table = overlaps([edit.words for edit in earlier], narratives.top_words)
    for row, edit in sorted(zip(table, earlier, strict=True), key=lambda pair: (-pair[0].max(), -pair[1].number)):
        topic = int(row.argmax()) + 1
        if row.max() >= SAME_TOPIC and topic not in decided and topic not in offers and edit.value not in used:
            offers[topic] = edit
            used.add(edit.value)
    return offers


def _as_published(study: Study, aspect: Aspect) -> list[Any]:
    published = study.part(Published)
    return [topic[aspect] for topic in published.subjects[: published.n_topics]]


def _latest(study: Study, aspect: Aspect) -> dict[int, Any]:
    model = study.part(Narratives).model_id
    return {edit.topic: edit.value for edit in edits(study) if edit.model == model and edit.aspect == aspect}
