"""What a question is about: a topic, a concept or a list of words."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..study.labels import topic_labels
from ..study.narratives import Narratives
from ..study.study import Study
from ..text.spelling import written_words
from ..topics.concepts import built_in_concepts
from .wording import listed

MAX_WORDS = 1_000


@dataclass(frozen=True)
class Subject:
    """Exactly one of a topic's number, a concept's name, or words."""

    topic: int | None = None
    concept: str | None = None
    words: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if sum(choice is not None for choice in (self.topic, self.concept, self.words)) != 1:
            raise InputError("Choose exactly one subject: a topic, a concept or a list of words.")
        if self.words is not None and not (0 < len(self.words) <= MAX_WORDS and all(map(written_words, self.words))):
            raise InputError(f"Give 1 to {MAX_WORDS:,} words or phrases, with commas between them.")


@dataclass(frozen=True, eq=False)
class Outcome:
    """A subject, found in a study's narratives."""

    key: int | str
    """The topic's number, the concept's name, or the words."""
    label: str
    phrase: str
    """The subject as it reads after "mention"."""
    definition: str
    """What counts as a mention, as a sentence."""
    mentioned: np.ndarray
    """(records,) bool"""
    words: tuple[str, ...]
    """The words and phrases to mark in a narrative."""


def split_words(text: str) -> tuple[str, ...]:
    """Split a typed list at commas, semicolons and line ends."""
    entries = text.replace(";", ",").replace("\n", ",").split(",")
    return tuple(dict.fromkeys(entry.strip() for entry in entries if entry.strip()))


def named_subjects(study: Study) -> dict[Subject, str]:
    """Title every concept, then every topic."""
    concepts = {Subject(concept=name): concept.title for name, concept in built_in_concepts().items()}
    return concepts | {Subject(topic): f"{label} (topic {topic})" for topic, label in enumerate(topic_labels(study), 1)}


def find_outcome(study: Study, subject: Subject) -> Outcome:
    """Mark the records that mention a subject."""
    narratives = study.part(Narratives)
    if subject.topic is not None:
        place = narratives.check_topic(subject.topic)
        label, words = topic_labels(study)[place], ", ".join(narratives.top_words[place][:10]).replace("_", " ")
        definition = f"A mention is any passage that the model gave to topic {subject.topic}, whose words are {words}."
        mentioned = narratives.presence.mentions([place], len(narratives.bands))
        return Outcome(
            subject.topic, label, f"the topic “{label}”", definition, mentioned, tuple(narratives.top_words[place])
        )
    if subject.words is not None:
        quoted = [f"“{word}”" for word in subject.words]
        phrase = listed(quoted if len(quoted) <= 3 else [*quoted[:2], f"{len(quoted) - 2} other words"], "or")
        definition = f"A mention is {listed(quoted, 'or')} written as a whole word, in any letter case."
        label = ", ".join(subject.words)
        return Outcome(
            ",".join(subject.words), label, phrase, definition, narratives.index.mentions(subject.words), subject.words
        )
    return _concept_outcome(study, str(subject.concept).strip().casefold())


def _concept_outcome(study: Study, name: str) -> Outcome:
    narratives, concepts = study.part(Narratives), built_in_concepts()
    if name not in concepts:
        raise InputError(f"There is no concept named {name!r}. This study has: {', '.join(concepts)}.")
    concept = concepts[name]
    if places := concept.find_topics(narratives.top_words):
        labels = topic_labels(study)
        found = listed((f"topic {place + 1} ({labels[place]})" for place in places), "or")
        definition = f"A mention is any passage that the model gave to {found}, found by matching a list of words."
        mentioned = narratives.presence.mentions(places, len(narratives.bands))
    else:
        definition = (
            f"No topic in this study is about {concept.title.lower()}, so this falls back on the words: a mention is "
            f"any of the {len(concept.words)} on the concept's list, such as {listed(concept.words[:3], 'or')}."
        )
        mentioned = narratives.index.mentions(concept.words)
    return Outcome(name, concept.title, concept.title.lower(), definition, mentioned, concept.words)
