"""What a swap must know about a sentence: which "her" this is, and which verbs agree with a pronoun.

These are rules over word lists, so that augmentation needs no model and keeps up with large files.
"""

import re
from collections.abc import Iterator

from .grammar import FORMS, FUNCTION_WORDS, GROUP_NOUNS, PERSON_NOUNS, PRONOUN_OF, WORDS, Case, Words

_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do"}
_IRREGULAR |= {"isn": "aren", "wasn": "weren", "hasn": "haven", "doesn": "don"}
_IRREGULAR |= {f"{one}t": f"{many}t" for one, many in _IRREGULAR.items() if one.endswith("n")}
_ENDING = re.compile(r"(?<=\w\w)ies$|(?:(?<=ss|sh|ch|zz)(?<!\bach)|(?<=[xo])|(?<=focus))es$|(?<![su])s$")
_PARTICIPLE = re.compile(r"\w\w[^e]ed$")
_OBJECT_OPENERS = WORDS["possessives"] | {"a", "an", "the", "me", "him", "them", "us", "it", "himself", "herself"}
_QUESTION_WORDS = frozenset({"", "how", "what", "when", "where", "why", "who", "nor", "neither", "so", "or", "and"})
_JOINERS = frozenset({"and", "but", "or", "then", "yet"})
_COUNTING = frozenset({"every", "last", "next", "one", "two", "three", "four", "several", "many"})
_NEW_CLAUSE = (WORDS["conjunctions"] - _JOINERS) | {"i", "we", "they", "he", "she", "xe", "ze"}


def case_of(words: Words, at: int) -> Case:
    """Tell the form of the pronoun at a word, reading its neighbours where two forms are spelled alike."""
    forms = FORMS[PRONOUN_OF[words[at]]]
    case = Case(forms.index(words[at]))
    if forms.count(words[at]) == 1:
        return case
    if case is Case.OBJECT:
        return Case.POSSESSIVE if _possesses(words, at) else Case.OBJECT
    alone = ends_phrase(words, at) and words.after(at) not in WORDS["adverbs"] and words.gap(at) != " ("
    return Case.INDEPENDENT if alone and not _shares_noun(words, at) else Case.POSSESSIVE


def ends_phrase(words: Words, at: int) -> bool:
    """Tell whether no noun can follow a word, because punctuation or a function word does."""
    following = words.after(at)
    return words.gap(at) != "-" and (not following or (following in FUNCTION_WORDS and words.gap(at + 1) != "-"))


def _shares_noun(words: Words, at: int) -> bool:
    """Recognise "his and her children"."""
    return words.after(at) in ("and", "or") and words.after(at + 1) in WORDS["possessives"]


def _is_adverb(word: str) -> bool:
    return word in WORDS["adverbs"] or (word.endswith("ly") and word not in WORDS["not_adverbs"])


def _possesses(words: Words, at: int) -> bool:
    """Tell "found her keys" from "found her asleep"."""
    verb, first, second = words.before(at), words.after(at), words.after(at + 1)
    if ends_phrase(words, at):
        return first in ("then", "now") and second in PERSON_NOUNS
    if first in PERSON_NOUNS or first in GROUP_NOUNS or first == "own" or words.gap(at + 1) == "-":
        return True
    if first in ("home", "back"):
        return verb not in WORDS["carrying"]
    if _tells_when(words, at + 1):
        return verb in ("on", "during", "of", "after", "before")
    if (first in WORDS["modifiers"] or _is_adverb(first) or _PARTICIPLE.search(first)) and ends_phrase(words, at + 1):
        return first in ("first", "last") and verb not in WORDS["perceiving"]
    if first.endswith("ing") and (second in _OBJECT_OPENERS or verb in WORDS["perceiving"]):
        return not ends_phrase(words, at + 1) and second not in ("face", "unresponsive", "dead")
    if verb in WORDS["perceiving"] and (first in WORDS["verbs"] or second in _OBJECT_OPENERS | {"down", "up"}):
        return verb in ("left", "found") and first != "face"
    return verb not in WORDS["giving"] or "to" in (second, words.after(at + 2))


def _tells_when(words: Words, at: int) -> bool:
    """Recognise "last night" and "two days ago", but not "last day of work" or "two month checkup"."""
    counts = words[at].isdigit() or words[at] in _COUNTING
    following = words.after(at + 1)
    return (
        counts
        and words.after(at) in WORDS["times"]
        and following != "of"
        and (ends_phrase(words, at + 1) or following == "prior")
    )


def plural_verbs(words: Words, subject: int) -> Iterator[tuple[int, str]]:
    """Find the verbs that change when a subject pronoun becomes "they", each with its new form."""
    if words.before(subject) in _IRREGULAR and words.before(subject - 1) in _QUESTION_WORDS and _asks(words, subject):
        yield subject - 1, _IRREGULAR[words[subject - 1]]
        return
    if words[subject - 1] == "t" and words[subject - 2] in _IRREGULAR and words.after(subject - 1):
        yield subject - 2, _IRREGULAR[words[subject - 2]]
        return
    if words.clitic(subject) == "s":
        at = subject + 1
        yield at, "ve" if _is_perfect(words, _next_verb(words, at)) else "re"
    else:
        at = _next_verb(words, subject)
        if words[at] in _JOINERS or at == subject:
            return
        if words[at] in _IRREGULAR or (words[at] not in FUNCTION_WORDS and _ENDING.search(words[at])):
            yield at, _plural(words[at])
    yield from _joined_verbs(words, at)


def _asks(words: Words, subject: int) -> bool:
    """Tell "why was he late" from "what it was he wanted", where the pronoun has a verb of its own."""
    following = words.after(subject)
    return following not in WORDS["auxiliaries"] - {"have", "had", "do", "be", "been"}


def _next_verb(words: Words, at: int) -> int:
    """Step over adverbs to where a verb would stand; stay put if the clause ends first."""
    verb = at + 1
    while (
        _is_adverb(words[verb]) or words[verb].endswith("self") or words[verb] in ("no", "longer", "first", "further")
    ):
        verb += 1
    gaps = "".join(words.gap(step) for step in range(at, verb))
    return verb if words[verb] and not gaps.strip(" \t\r\n,[]{}<>") and gaps.count(",") != 1 else at


def _is_perfect(words: Words, at: int) -> bool:
    """Tell "he's lost a job" (has) from "he's lost" (is)."""
    has_object = words.after(at) in WORDS["determiners"] | WORDS["possessives"] | {"me", "it", "him", "them"}
    participle = words[at].endswith(("ed", "en")) or words[at] in ("lost", "made", "told", "said", "done", "left")
    return words[at] in ("been", "got", "gotten", "had", "become", "tried", "gone") or (participle and has_object)


def _joined_verbs(words: Words, first: int) -> Iterator[tuple[int, str]]:
    """Follow "he drinks, smokes and has no job" until the sentence ends or another subject may have begun."""
    for at in range(first, min(first + 40, len(words) - 1)):
        if re.search(r"[.!?;:]", words.gap(at)) or (at > first and words[at] in _NEW_CLAUSE):
            return
        if words[at] in _JOINERS or "," in words.gap(at):
            verb = _next_verb(words, at) if words[at] in _JOINERS else at + 1
            plural = _plural(words[verb])
            if words[verb] in _IRREGULAR or (
                plural != words[verb] and (plural in WORDS["verbs"] or words.after(verb) in _OBJECT_OPENERS)
            ):
                yield verb, plural
        elif words[at + 1] in _IRREGULAR and not _is_adverb(words[at]):
            return


def _plural(verb: str) -> str:
    return _IRREGULAR.get(verb) or _ENDING.sub(lambda ending: "y" if ending[0] == "ies" else "", verb)
