"""Counterfactual copies of a text (Zhao et al. 2018; Uppunda et al. 2021).

Each copy changes pronouns and gendered nouns together, so that it stays coherent. "His wife said she was away" gives
a different-gender couple the other way round (`swapped`), two same-gender couples (`he`, `she`) and three couples of
no stated gender (`they`, `xe`, `ze`). An existing "they" is left alone, since it may be plural.
"""

from collections.abc import Iterator, Sequence

from ...errors import InputError
from .grammar import FORMS, GENDER_OF, GENDERED, PERSON_NOUNS, PRONOUN_OF, PRONOUNS, Case, Words
from .syntax import case_of, plural_verbs

ORIGINAL = "original"
SWAPPED = "swapped"
VERSIONS = (SWAPPED, *PRONOUNS)

_OPPOSITE = {"he": "she", "she": "he"}
_ROW_OF = {noun: row for rows in GENDERED.values() for row in rows for noun in row[:2]}
_EITHER = [{"s", "he"}, *map(set, zip(FORMS["he"], FORMS["she"], strict=True))]
_SWAPPABLE = frozenset(_ROW_OF).union(form for form, pronoun in PRONOUN_OF.items() if pronoun != "they")


def check_versions(versions: Sequence[str]) -> tuple[str, ...]:
    """Give the versions asked for, each once; none asked for means all."""
    wanted = tuple(dict.fromkeys(version.strip().lower() for version in versions))
    if unknown := [version for version in wanted if version not in VERSIONS]:
        raise InputError(f'There is no version "{unknown[0]}". Choose from {", ".join(VERSIONS)}.')
    return wanted or VERSIONS


def rewrite(text: str, versions: Sequence[str] = VERSIONS) -> dict[str, str]:
    """Write a text again in each version. Every word keeps its number, and all else is kept to the character."""
    words = Words(text)
    found = [at for at, word in enumerate(words.plain) if word in _SWAPPABLE and _is_personal(words, at)]
    if not found:
        return dict.fromkeys(versions, text)
    cases = {at: case_of(words, at) for at in found if words[at] in PRONOUN_OF}
    copies = {}
    for version in versions:
        parts = words.parts.copy()
        for at in found:
            for place, word in _changes(words, at, cases.get(at), version):
                parts[2 * place + 1] = _cased(word, words, place)
        copies[version] = "".join(parts)
    return copies


def _is_personal(words: Words, at: int) -> bool:
    """Pass over "he or she", "s/he", "HER-2" and the "MS" that is an illness."""
    word = words[at]
    if word in ("mr", "ms"):
        return words.written[at].istitle() and at + 1 < len(words) and words.written[at + 1][0].isupper()
    if word not in PRONOUN_OF:
        return True
    for other, joined in (
        (at + 1, words.gap(at) == "/"),
        (at - 1, words.gap(at - 1) == "/"),
        (at + 2, words.after(at) == "or"),
        (at - 2, words.before(at) == "or"),
    ):
        if joined and words[other] != word and {words[other], word} in _EITHER:
            return False
    return not (words.gap(at) == "-" and words[at + 1].isdigit())


def _changes(words: Words, at: int, case: Case | None, version: str) -> Iterator[tuple[int, str]]:
    """Give the new word, and any others that must change with it."""
    source = GENDER_OF[words[at]] if case is None else PRONOUN_OF[words[at]]
    target = _OPPOSITE.get(source, source) if version == SWAPPED else version
    if target == source:
        return
    if case is not None:
        yield at, FORMS[target][case]
        if target == "they" and case is Case.SUBJECT:
            yield from plural_verbs(words, at)
        return
    noun = _ROW_OF[words[at]][min(PRONOUNS.index(target), 2)]
    if noun == "person" and words[at] in ("male", "female") and words.after(at) in PERSON_NOUNS:
        noun = "nonbinary"
    yield at, noun
    if words.before(at) in ("a", "an"):
        yield at - 1, "an" if noun[0] in "aeiou" else "a"


def _cased(new: str, words: Words, at: int) -> str:
    """Write a new word in the letter case of the one that it replaces."""
    old = words.written[at]
    if old in ("BF", "GF") and len(new) > 2 and not "".join(words.written).isupper():
        return new
    if old.isupper() and (old != "A" or words.written[at + 1].isupper()):
        return new.upper()
    return new.capitalize() if old[0].isupper() else new
