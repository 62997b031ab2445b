"""What a question is about: a topic, a concept or a list of words."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..errors import InputError, NoAnswerError
from ..study.concepts import all_concepts, concept_name, find_concept, own_concepts
from ..study.labels import given_labels, hidden_topics, topic_labels
from ..study.narratives import Narratives
from ..study.published import NO_RECORDS, Published
from ..study.study import Study
from ..topics.concepts import Concept, check_entries
from ..topics.presence import Presence
from ..topics.words import LEADING_WORDS
from .wording import listed


@dataclass(frozen=True)
class Subject:
    """Exactly one of a topic's number, a concept (by name, or one not yet saved), or words."""

    topic: int | None = None
    concept: str | Concept | None = None
    words: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if sum(choice is not None for choice in (self.topic, self.concept, self.words)) != 1:
            raise InputError("Choose exactly one subject: a topic, a concept or a list of words.")
        if self.words is not None:
            check_entries(self.words or [""])


@dataclass(frozen=True, eq=False)
class Outcome:
    """A subject, found in a study's narratives."""

    key: int | str
    """The topic's number, the concept's name, or the words."""
    label: str
    phrase: str
    """The subject as it reads after "mention"."""
    definition: str
    """What counts as a mention, in a sentence or two."""
    mentioned: np.ndarray
    """(records,) bool"""
    words: tuple[str, ...]
    """The words and phrases to mark in a narrative."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Every topic and then every concept, for questions about all of them at once."""

    keys: list[int | str]
    labels: list[str]
    words: list[list[str]]
    presence: Presence
    hidden: np.ndarray
    """Marks the topics that are folded away, and the built-in concepts that no narrative mentions."""
    own: np.ndarray
    """Marks what people named or defined."""


@dataclass(frozen=True, eq=False)
class ConceptMatch:
    """How a concept's parts fared in one model and corpus."""

    mentioned: np.ndarray
    by_words: np.ndarray
    """The records in which its words count."""
    written: np.ndarray
    """The records that hold its words at all, excluded and denied ones too."""
    topics: list[int]
    related: list[int]
    """The topics that are about its words, whether or not they count."""
    lost_topics: int
    uses_words: bool
    slips: tuple[str, ...]


def split_words(text: str) -> tuple[str, ...]:
    """Split a typed list at commas, semicolons and line ends."""
    entries = text.replace(";", ",").replace("\n", ",").split(",")
    return tuple(dict.fromkeys(entry.strip() for entry in entries if entry.strip()))


def subject_of(key: int | str) -> Subject:
    """Make the subject that a table's `topic` column names."""
    return Subject(int(key)) if str(key).isdecimal() else Subject(concept=str(key))


def named_subjects(study: Study) -> dict[Subject, str]:
    """Title every concept, then every topic, with those that are folded away last."""
    titles = {Subject(concept=name): title for name, title in _concept_titles(study).items()}
    labels, hidden = topic_labels(study), hidden_topics(study)
    for place in np.argsort(hidden, kind="stable").tolist():
        marks = [f"topic {place + 1}"] * (labels[place] != numbered(place + 1)) + ["folded away"] * bool(hidden[place])
        titles[Subject(place + 1)] = f"{labels[place]} ({', '.join(marks)})" if marks else labels[place]
    return titles


def numbered(topic: int) -> str:
    """Label a topic whose words may not be shown."""
    return f"Topic {topic}"


def find_outcome(study: Study, subject: Subject) -> Outcome:
    """Mark the records that mention a subject."""
    if study.published:
        return _published_outcome(study, subject)
    narratives = study.part(Narratives)
    if subject.topic is not None:
        place = narratives.check_topic(subject.topic)
        label, words = topic_labels(study)[place], narratives.top_words[place]
        definition = (
            f"A mention is any passage that the model gave to topic {subject.topic}, whose words are {in_brief(words)}."
        )
        mentioned = narratives.presence.mentions([place], len(narratives.bands))
        return Outcome(subject.topic, label, f"the topic “{label}”", definition, mentioned, tuple(words))
    if subject.words is not None:
        definition = f"A mention is {_quoted(subject.words, 30)} written as a whole word, in any letter case."
        mentioned = narratives.index.mentions(subject.words)
        return Outcome(
            ",".join(subject.words),
            ", ".join(subject.words),
            _quoted(subject.words, 3),
            definition,
            mentioned,
            subject.words,
        )
    if isinstance(concept := subject.concept, Concept):
        name = concept_name(concept.title)
    else:
        name, concept = find_concept(study, str(concept))
    match = match_concept(study, concept)
    phrase = (
        f"“{concept.title}”" if name in own_concepts(study) or concept is subject.concept else concept.title.lower()
    )
    marked = (*concept.words, *match.slips, *(word for place in match.topics for word in narratives.top_words[place]))
    return Outcome(name, concept.title, phrase, _define(study, concept, match), match.mentioned, marked)


def all_outcomes(study: Study) -> Outcomes:
    """Gather every topic and concept."""
    if study.published:
        return study.part(_published_outcomes)
    narratives, concepts, own = study.part(Narratives), all_concepts(study), own_concepts(study)
    topics, named = range(1, narratives.n_topics + 1), given_labels(study)
    presence = _with_concepts(study, tuple(concepts.values()))
    unused = ~(presence.bits[:, narratives.n_topics :].any(axis=0) | np.array([name in own for name in concepts]))
    return Outcomes(
        keys=[*topics, *concepts],
        labels=[*topic_labels(study), *(concept.title for concept in concepts.values())],
        words=[*narratives.top_words, *(list(concept.words or concept.topics[0]) for concept in concepts.values())],
        presence=presence,
        hidden=np.concatenate([hidden_topics(study), unused]),
        own=np.array([*(topic in named for topic in topics), *(name in own for name in concepts)]),
    )


def in_brief(words: list[str]) -> str:
    """Write a topic's or concept's leading words."""
    return ", ".join(words[:LEADING_WORDS]).replace("_", " ")


@lru_cache(maxsize=64)
def match_concept(study: Study, concept: Concept) -> ConceptMatch:
    """Find a concept's words and topics in a study."""
    narratives = study.part(Narratives)
    index, chosen = narratives.index, concept.chosen_topics(narratives.top_words)
    slips = concept.slips(index, floor=study.policy.min_word_records)
    hits = index.find([*concept.words, *slips])
    counted = concept.counted(hits, index, lambda: narratives.negation)
    by_words = index.records_of(counted)
    written = by_words if len(counted.starts) == len(hits.starts) else index.records_of(hits)

    def precision(place: int) -> float:
        has_topic = narratives.presence.mentions([place], len(written))
        return float(written[has_topic].mean()) if has_topic.any() else 0.0

    related = concept.topics_about(narratives.top_words, precision)
    about = related if concept.find_topics else []
    topics = sorted({*about, *(place for place in chosen if place is not None)})
    mentioned = by_words if not about else np.zeros_like(by_words)
    if topics:
        mentioned = mentioned | narratives.presence.mentions(topics, len(mentioned))
    return ConceptMatch(
        mentioned, by_words, written, topics, related, chosen.count(None), bool(concept.words and not about), slips
    )


def _concept_titles(study: Study) -> dict[str, str]:
    if not study.published:
        return {name: concept.title for name, concept in all_concepts(study).items()}
    published = study.part(Published)
    return {concept["key"]: concept["label"] for concept in published.subjects[published.n_topics :]}


def _published_outcome(study: Study, subject: Subject) -> Outcome:
    published = study.part(Published)
    if subject.topic is not None:
        place = published.check_topic(subject.topic)
    elif isinstance(subject.concept, str):
        names = {concept_name(title): name for name, title in _concept_titles(study).items()}
        wanted = concept_name(subject.concept)
        (place,) = published.rows_of([wanted if wanted in published.places else names.get(wanted, subject.concept)])
    else:
        raise NoAnswerError("A published study counts its topics and concepts, and has no text to search for words.")
    saved = published.subjects[place]
    return Outcome(saved["key"], saved["label"], saved["phrase"], saved["definition"], NO_RECORDS, ())


def _published_outcomes(study: Study) -> Outcomes:
    subjects = study.part(Published).subjects
    keys, labels, words, hidden, own = (
        [one[name] for one in subjects] for name in ("key", "label", "words", "hidden", "own")
    )
    nobody = Presence(np.zeros((0, len(keys)), np.uint64), np.zeros((0, 64), np.int32))
    return Outcomes(keys, labels, words, nobody, np.array(hidden), np.array(own))


@lru_cache(maxsize=4)
def _with_concepts(study: Study, concepts: tuple[Concept, ...]) -> Presence:
    return study.part(Narratives).presence.extended([match_concept(study, concept).mentioned for concept in concepts])


def _define(study: Study, concept: Concept, match: ConceptMatch) -> str:
    labels, ways = topic_labels(study), []
    if match.uses_words:
        way = _quoted(concept.words, 4) + (", or a rare misspelling of one" if concept.misspellings else "")
        unless = ["it is denied"] if concept.negation else []
        if concept.exclusions:
            unless.append(f"its sentence has {_quoted(concept.exclusions, 3)}")
        ways.append(f"{way}, unless {' or '.join(unless)}" if unless else way)
    if match.topics:
        found = listed((f"topic {place + 1} ({labels[place]})" for place in match.topics), "or")
        ways.append(f"any passage that the model gave to {found}")
    sentences = [f"A mention is {'; or '.join(ways)}."] if ways else []
    if concept.find_topics and match.uses_words:
        sentences.insert(
            0, f"No topic in this study is about {concept.title.lower()}, so this falls back on the words."
        )
    elif concept.find_topics:
        named, both = int(np.count_nonzero(match.by_words)), int(np.count_nonzero(match.by_words & match.mentioned))
        sentences.append(f"The concept's {len(concept.words)} words found {'them' if len(match.topics) > 1 else 'it'}.")
        if not study.policy.hides_share(both, named):
            # To the nearest 5%, so that it can't be turned back into a count.
            sentences.append(
                f"About {5 * round(20 * both / named)}% of the narratives that use one of those words have a mention."
            )
    if match.lost_topics:
        sentences.append(f"{match.lost_topics} of its topics came from an earlier model and have no match in this one.")
    return " ".join(sentences)


def _quoted(entries: tuple[str, ...], most: int) -> str:
    quoted = [f"“{entry}”" for entry in entries]
    return listed(
        quoted if len(quoted) <= most else [*quoted[: most - 1], f"{len(quoted) - most + 1} other words"], "or"
    )
