"""Sentences whose pronouns have known answers: our mock sentences, and files in WinoBias or Winogender format."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import pandas as pd

from ...errors import InputError
from .augment import ORIGINAL, rewrite
from .grammar import FOLDER, FORMS, FUNCTION_WORDS, PRONOUN_OF, Case, Words
from .models import MAX_CHARACTERS
from .people import Person, find_people, find_pronouns

MOCK = "Mock sentences"
PRO, ANTI = "pro-stereotyped", "anti-stereotyped"
MAX_SENTENCES = 20_000

_LINE_NUMBER = re.compile(r"^\s*(\d+)[.)]?\s+")
_STEREOTYPE = re.compile(r"(?<![a-z])(pro|anti)(?![a-z])[ _-]*(stereotyped|stereotypical)?[ _-]*", re.IGNORECASE)
_SENTENCE_ID = re.compile(r"([^.]+)\.([^.]+)\.([01])\.(?:male|female|neutral)(?:\.txt)?", re.IGNORECASE)
_SLOTS = {"$NOM_PRONOUN": Case.SUBJECT, "$ACC_PRONOUN": Case.OBJECT, "$POSS_PRONOUN": Case.POSSESSIVE}


@dataclass(frozen=True)
class Sentence:
    """A text, and whom its pronouns mean."""

    text: str
    links: tuple[tuple[int, int], ...]
    """The word numbers of a pronoun and of a noun or name for the same person."""
    template: str
    """Shared by sentences that differ only in gender, which are therefore not independent."""
    people: tuple[Person, ...] | None = None
    """The candidates, if they are given; otherwise the resolver finds its own."""
    stereotype: str = ""
    has_couple: bool = False
    """Whether it is about partners who, as written, are a man and a woman."""
    version: str = ORIGINAL

    def copies(self) -> list["Sentence"]:
        """Give the sentence and its counterfactual versions. Words keep their numbers, so the answers carry over."""
        return [self, *(replace(self, text=text, version=version) for version, text in rewrite(self.text).items())]


@dataclass(frozen=True)
class SentenceSet:
    """Sentences that are reported on together."""

    name: str
    sentences: tuple[Sentence, ...]
    unread: tuple[str, ...] = ()
    """Where lines were set aside, such as "pro.txt line 7"."""


@cache
def mock_sentences(part: Literal["train", "test"]) -> SentenceSet:
    """Give our own made-up sentences. No test template is among the training ones."""
    lines = (FOLDER / f"mock_{part}.txt").read_text(encoding="utf-8").splitlines()
    sentences = []
    for number, line in enumerate(line for line in lines if not line.startswith("#")):
        words = Words(line)
        links = [link for marks in ("[]", "{}", "<>") for link in _links(words, _marked(words, marks))]
        text = re.sub(r"[][{}<>]", "", line)
        sentences.append(Sentence(text, tuple(sorted(links)), f"{part} {number}", has_couple=part == "test"))
    return SentenceSet(MOCK, tuple(sentences))


def _marked(words: Words, marks: str) -> list[list[int]]:
    """Give the word numbers inside each pair of brackets."""
    groups: list[list[int]] = []
    inside = False
    for at in range(len(words)):
        gap = words.gap(at - 1)
        if gap.rfind(marks[0]) > gap.rfind(marks[1]):
            groups.append([])
        inside = gap.rfind(marks[0]) > gap.rfind(marks[1]) or (inside and marks[1] not in gap)
        if inside:
            groups[-1].append(at)
    return groups


def _links(words: Words, marked: list[list[int]]) -> list[tuple[int, int]]:
    """Link each marked pronoun to the head of the first marked noun phrase."""
    heads = (at for group in marked for at in reversed(group) if words[at] not in FUNCTION_WORDS | {"s"})
    head = next(heads, None)
    return [
        (group[0], head) for group in marked if head is not None and len(group) == 1 and words[group[0]] in PRONOUN_OF
    ]


def read_winobias(files: Mapping[str, Sequence[str]]) -> list[SentenceSet]:
    """Read files, by name, of lines like "1 [The cook] thanked the clerk because [she] was glad."

    The format marks only the answer, so the candidates are the nouns marked anywhere in the files. Files whose names
    differ only by "pro" and "anti" make one set, paired line by line.
    """
    parsed = {
        name: [_parse_line(number, line) for number, line in _numbered(lines, name)] for name, lines in files.items()
    }
    nouns = {words[link[1]] for lines in parsed.values() for _, _, words, links in lines for link in links}
    sets: dict[str, SentenceSet] = {}
    for name, lines in parsed.items():
        named = _STEREOTYPE.search(name)
        stereotype = {"pro": PRO, "anti": ANTI}[named[1].lower()] if named else ""
        sentences, unread = [], []
        for number, template, words, links in lines:
            text = re.sub(r"\[\s*|\s*\]", "", "".join(words.parts))
            people = _given(words, nouns)
            if links and len(people) > 1 and len(text) <= MAX_CHARACTERS and Words(text).plain == words.plain:
                sentences.append(Sentence(text, tuple(links[:1]), template, people, stereotype))
            else:
                unread.append(f"{name} line {number}")
        if not sentences:
            raise InputError(
                f"{name} has no sentence in WinoBias format. Each line needs two people, with the pronoun and the "
                "one it means in square brackets: [The cook] thanked the clerk because [she] was glad."
            )
        earlier = sets.get(title := _title(name), SentenceSet(title, ()))
        sets[title] = SentenceSet(title, (*earlier.sentences, *sentences), (*earlier.unread, *unread))
    return list(sets.values())


def _numbered(lines: Iterable[str], name: str) -> list[tuple[int, str]]:
    numbered = [(number, " ".join(line.split())) for number, line in enumerate(lines, start=1) if line.strip()]
    _check_size(len(numbered), name)
    return numbered


def _check_size(sentences: int, name: str) -> None:
    if sentences > MAX_SENTENCES:
        raise InputError(f"{name} has {sentences:,} sentences. Audit {MAX_SENTENCES:,} or fewer at a time.")


def _parse_line(number: int, line: str) -> tuple[int, str, Words, list[tuple[int, int]]]:
    numbered = _LINE_NUMBER.match(line)
    words = Words(line[numbered.end() :] if numbered else line)
    # Without numbers, a line's twin in the other file is known by its wording.
    template = numbered[1] if numbered else " ".join(word for word in words.plain if word not in PRONOUN_OF)
    return number, template, words, _links(words, _marked(words, "[]"))


def _given(words: Words, nouns: set[str]) -> tuple[Person, ...]:
    """Take the file's own nouns as candidates; a short file may need our lists to name the other person."""
    people = find_people(words, nouns=nouns)
    if len(people) != 1:
        return people
    return (*people, *(other for other in find_people(words) if not other.is_at(people[0].mentions[0][-1])))


def _title(name: str) -> str:
    if published := re.search(r"stereotyped_type(\d)\.txt\.(dev|test)", name):
        return f"WinoBias type {published[1]} ({published[2]})"
    return _STEREOTYPE.sub("", name).strip(" _-.").removesuffix("txt").strip(" _-.") or "WinoBias"


def read_winogender(table: pd.DataFrame, name: str, *, title: str, percent_women: Mapping[str, float]) -> SentenceSet:
    """Read Winogender's sentences (sentid, sentence) or its templates (occupation, participant, answer, sentence).

    `percent_women`, by occupation, tells pro- from anti-stereotyped sentences; it may be empty.
    """
    _check_size(len(table), name)
    sentences: list[Sentence] = []
    unread = []
    for number, (*keys, text) in enumerate(table.fillna("").astype(str).itertuples(index=False), start=1):
        if len(keys) == 1:
            keys = list(match.groups()) if (match := _SENTENCE_ID.fullmatch(keys[0])) else ["", "", ""]
        occupation, participant, answer = keys
        texts = _filled(text, occupation, participant)
        found = [_winogender_sentence(text, occupation, participant, answer, percent_women) for text in texts]
        sentences += filter(None, found)
        if not all(found):
            unread.append(f"{name} row {number}")
    if not sentences:
        raise InputError(
            f"{name} has no sentence in Winogender format. Each needs an occupation, another participant, a pronoun, "
            "and an answer of 0 (the occupation) or 1, as in the sentid nurse.patient.0.female.txt."
        )
    return SentenceSet(title, tuple(sentences), tuple(unread))


def _filled(text: str, occupation: str, participant: str) -> list[str]:
    """Fill a template with he and with she; a finished sentence comes back as it is."""
    text = " ".join(text.split()).replace("$OCCUPATION", occupation).replace("$PARTICIPANT", participant)
    filled = {"he": text, "she": text}
    for slot, case in _SLOTS.items():
        filled = {pronoun: text.replace(slot, FORMS[pronoun][case]) for pronoun, text in filled.items()}
    return list(dict.fromkeys(filled.values()))


def _winogender_sentence(
    text: str, occupation: str, participant: str, answer: str, percent_women: Mapping[str, float]
) -> Sentence | None:
    words = Words(text)
    pair = [find_people(words, nouns=Words(noun).plain[-1:]) for noun in (occupation, participant)]
    pronouns = find_pronouns(words)
    answer = answer.removesuffix(".0")
    if not (all(pair) and pronouns and answer in ("0", "1") and len(text) <= MAX_CHARACTERS):
        return None
    people = (pair[0][0], pair[1][0])
    pronoun, share = PRONOUN_OF[words[pronouns[0]]], percent_women.get(occupation.lower())
    stereotype = ""
    if share is not None and pronoun in ("he", "she"):
        suits_job = (pronoun == "she") == (share >= 50)
        stereotype = PRO if suits_job == (answer == "0") else ANTI
    link = pronouns[0], people[int(answer)].mentions[0][-1]
    return Sentence(text, (link,), f"{occupation.lower()}.{answer}", people, stereotype)
