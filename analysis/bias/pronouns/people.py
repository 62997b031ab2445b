"""Find the people in a text whom a pronoun might mean: the victim, partners, relatives, roles and names."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from .grammar import FUNCTION_WORDS, GENDER_OF, GROUP_NOUNS, PEOPLE, PERSON_NOUNS, PRONOUN_OF, WORDS, Case, Words
from .syntax import case_of

_NUMBERED = re.compile(r"[vs]\d")
_NOT_NAMES = FUNCTION_WORDS | PERSON_NOUNS | GROUP_NOUNS | PEOPLE["not_names"] | WORDS["times"] | WORDS["modifiers"]
_BEFORE_THINGS = frozenset(
    {"in", "at", "on", "near", "the", "a", "an", "of", "given", "received", "took", "taking", "prescribed"}
)
_BEFORE_VERBS = frozenset({"to", "not", "he", "she", "they", "xe", "ze", "i", "we", "could", "would", "will", "police"})
_PAST_VERBS = frozenset({"said", "says", "told", "went", "left", "found", "saw", "met", "took", "came", "felt", "and"})
_SHORT_FOR = {"pt": "patient", "bf": "boyfriend", "gf": "girlfriend", "mom": "mother", "dad": "father"}
# A narrative that opens with "a 45-year-old man" goes on to call him the victim.
_AGED = "opens with an age"
_COPULAS = frozenset({"is", "was"})


@dataclass(frozen=True)
class Person:
    """Someone in a text, and every place where a noun or a name mentions them."""

    mentions: tuple[range, ...]
    """Word numbers; the last word of each is its head."""

    def is_at(self, at: int) -> bool:
        """Tell whether a word is part of one of the mentions."""
        return any(at in mention for mention in self.mentions)

    def is_victim(self, words: Words) -> bool:
        """Tell whether the text calls them the victim."""
        return any(words[mention[-1]] in PEOPLE["victim"] for mention in self.mentions)

    def usual_pronoun(self, words: Words) -> str:
        """Give "he" or "she" if the text uses a gendered word for them. Names are never read for gender."""
        used = (words[at] for mention in self.mentions for at in mention)
        return next(filter(None, (GENDER_OF.get(word) or PRONOUN_OF.get(word) for word in used)), "")

    def label(self, words: Words) -> str:
        """Name them as the text first does."""
        first = self.mentions[0]
        if words[first[0]] in PRONOUN_OF:
            return "someone not named"
        return "".join(words.parts[2 * first[0] + 1 : 2 * first[-1] + 2])


def find_pronouns(words: Words) -> list[int]:
    """Give the word number of each third-person pronoun."""
    return [at for at, word in enumerate(words.plain) if word in PRONOUN_OF]


def find_people(words: Words, *, nouns: Collection[str] | None = None) -> tuple[Person, ...]:
    """Find everyone mentioned, in order of appearance. Given `nouns`, look for those and nothing else."""
    found: list[list[range]] = []
    known: dict[str, list[range]] = {}
    last: tuple[range, list[range]] | None = None
    for mention in _mentions(words, nouns):
        key = _key(words, mention)
        if last and nouns is None and _describes(words, last[0], mention):
            person = last[1]
        elif key in known:
            person = known[key]
        elif key in ("victim", "patient") and _AGED in known:
            person = known.pop(_AGED)
        else:
            found.append(person := [])
            if len(found) == 1 and key in PEOPLE["descriptions"] and _has_age(words, mention):
                known[_AGED] = person
        person.append(mention)
        for name in (key, *(words[at] for at in mention if _could_be_name(words, at))):
            known.setdefault(name, person)
        last = mention, person
    people = tuple(Person(tuple(mentions)) for mentions in found)
    return people if nouns is not None else (*_unnamed(words, people), *people)


def _key(words: Words, mention: range) -> str:
    """Give the word that all mentions of one person share."""
    head = words[mention[-1]]
    return "victim" if head in PEOPLE["victim"] else _SHORT_FOR.get(head, head)


def _has_age(words: Words, mention: range) -> bool:
    return any(words[at].isdigit() for at in range(_phrase_start(words, mention), mention[0]))


def may_refer(words: Words, pronoun: int, person: Person) -> bool:
    """Rule out what grammar forbids: "he" for the police, or the "his" of "his brother" for that brother."""
    if words[person.mentions[0][-1]] in GROUP_NOUNS and PRONOUN_OF[words[pronoun]] != "they":
        return False
    return not any(_owner(words, mention) == pronoun for mention in person.mentions)


def _owner(words: Words, mention: range) -> int | None:
    """Find the possessive pronoun that opens a mention's phrase, as in "his older brother"."""
    at = _phrase_start(words, mention) - 1
    is_possessive = words.before(at + 1) in PRONOUN_OF and case_of(words, at) is Case.POSSESSIVE
    return at if is_possessive else None


def _phrase_start(words: Words, mention: range) -> int:
    """Step back over words that describe a mention, such as "older" and "50-year-old"."""
    at = mention[0]
    while words.gap(at - 1) in (" ", "-", "/") and (words[at - 1] in PEOPLE["qualifiers"] or words[at - 1].isdigit()):
        at -= 1
    return at


def _mentions(words: Words, nouns: Collection[str] | None) -> list[range]:
    """Find runs of person words. "Police officer", "ex-wife" and "Dr. Ana Ruiz" are one mention each."""
    mentions: list[range] = []
    for at, word in enumerate(words.plain):
        if not (word in nouns if nouns is not None else _is_noun(words, at) or _is_name(words, at)):
            continue
        titled = words[at - 1] in PEOPLE["titles"] and words.gap(at - 1) in (" ", ". ")
        start = at - titled
        if mentions and mentions[-1].stop == at and words.gap(at - 1) in (" ", "-") and nouns is None:
            start = mentions.pop().start
        mentions.append(range(start, at + 1))
    return mentions


def _is_noun(words: Words, at: int) -> bool:
    word = words[at]
    if word in PEOPLE["also_verbs"] and words.before(at) in _BEFORE_VERBS:
        return False
    if word == "v" or _NUMBERED.fullmatch(word):
        return words.written[at].isupper()
    return (word in PERSON_NOUNS or word in GROUP_NOUNS) and words.after(at) not in PEOPLE["not_after"]


def _could_be_name(words: Words, at: int) -> bool:
    return words.written[at][0].isupper() and not words.written[at].isupper() and words[at] not in _NOT_NAMES


def _is_name(words: Words, at: int) -> bool:
    """Take a capitalised word for a name, unless it stands where a place or a drug would or only opens a sentence."""
    if not _could_be_name(words, at) or words[at] in PEOPLE["titles"]:
        return False
    first = last = at
    while words.before(first) and _could_be_name(words, first - 1):
        first -= 1
    while words.after(last) and _could_be_name(words, last + 1):
        last += 1
    following = words.after(last)
    if words.before(first) in _BEFORE_THINGS or (
        following in PEOPLE["not_names"] and words.written[last + 1].istitle()
    ):
        return False
    opens_sentence = first == 0 or (
        re.search(r"[.!?:\n]", words.gap(first - 1)) and words[first - 1] not in PEOPLE["titles"]
    )
    if not opens_sentence or first < last:
        return True
    acts = (
        following.endswith("ed") or following in WORDS["auxiliaries"] | _PAST_VERBS or following[:-1] in WORDS["verbs"]
    )
    named = acts or words.clitic(at) == "s" or (words.gap(at) == ", " and words[at + 1] in ("a", "an", "who"))
    return named and following not in ("were", "are") and not words[at].endswith(("ing", "tion", "ed"))


def _describes(words: Words, earlier: range, mention: range) -> bool:
    """Tell whether a mention says more about the one before: "V was a nurse", "his sister, Dana"."""
    start = _phrase_start(words, mention)
    between = words.plain[earlier.stop : start]
    comma = words.gap(earlier[-1]).strip() in (",", "(")
    if _could_be_name(words, mention[-1]) != _could_be_name(words, earlier[-1]):
        closed = not words.after(mention[-1]) and not words.clitic(mention[-1])
        if between == ["named"] or (
            comma and closed and (not between or between[-1] in WORDS["possessives"]) and len(between) < 2
        ):
            return True
    if words.clitic(mention[-1]):
        return False
    if between[-1:] in (["a"], ["an"]):
        return (comma and len(between) == 1) or (len(between) == 2 and between[0] in _COPULAS)
    return not between and comma and words[mention[-1]] in PEOPLE["descriptions"]


def _unnamed(words: Words, people: tuple[Person, ...]) -> tuple[Person, ...]:
    """Stand in for someone known only by a pronoun, as in a text that opens "His wife said he left"."""
    first = next((at for at in find_pronouns(words) if PRONOUN_OF[words[at]] != "they"), None)
    if first is None or any(person.is_victim(words) for person in people):
        return ()
    has_someone = any(person.mentions[0][0] < first and may_refer(words, first, person) for person in people)
    # "After he left, Sam called" names its person late.
    looks_ahead = people and words.before(first) in WORDS["conjunctions"] | WORDS["prepositions"]
    return () if has_someone or looks_ahead else (Person((range(first, first + 1),)),)
