"""Words, pronoun forms and word lists: the little English that the rest of the package shares."""

import re
import tomllib
from collections.abc import Mapping
from enum import IntEnum
from itertools import accumulate
from typing import Any

from ...assets import ASSETS

FOLDER = ASSETS / "bias" / "pronouns"


def read_lists(name: str) -> dict[str, Any]:
    """Read one of this package's word lists."""
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


class Case(IntEnum):
    """The five forms of a pronoun: they, them, their, theirs, themselves."""

    SUBJECT = 0
    OBJECT = 1
    POSSESSIVE = 2
    INDEPENDENT = 3
    REFLEXIVE = 4


_LISTS = read_lists("grammar")
_WORD = re.compile(r"(\w+)")
# Annotation marks and opening quotes don't end a phrase: "[her] idea" reads as "her idea".
_WITHIN_PHRASE = re.compile(r"[\]}>]*[^\S\n]+[\[{<\"“$#]*|[\]}>]*\r?\n")

SPELLINGS: Mapping[str, str] = _LISTS["spellings"]
FORMS = {pronoun: tuple(forms.split()) for pronoun, forms in _LISTS["pronouns"].items()}
PRONOUNS = tuple(FORMS)
PRONOUN_OF = {form: pronoun for pronoun, forms in FORMS.items() for form in forms}
"""Each form's pronoun: "him" -> "he"."""

GENDERED = {kind: [tuple(row.split("/")) for row in rows.split()] for kind, rows in _LISTS["gendered"].items()}
"""Rows of masculine, feminine and neutral nouns, by kind."""
GENDER_OF = {
    noun: pronoun
    for rows in GENDERED.values()
    for row in rows
    for noun, pronoun in zip(row, ("he", "she"), strict=False)
}
"""The pronoun that a gendered noun usually takes: "wife" -> "she"."""

WORDS = {kind: frozenset(words.split()) for kind, words in _LISTS["words"].items()}
FUNCTION_WORDS = frozenset(PRONOUN_OF).union(
    *(WORDS[kind] for kind in ("determiners", "possessives", "prepositions", "conjunctions")),
    *(WORDS[kind] for kind in ("other_pronouns", "auxiliaries", "adverbs")),
)

PEOPLE = {kind: frozenset(words.split()) for kind, words in read_lists("people").items()}
PERSON_NOUNS = frozenset(noun for row in GENDERED["partners"] + GENDERED["others"] for noun in row).union(
    *(PEOPLE[kind] for kind in ("victim", "descriptions", "relations", "roles"))
)
GROUP_NOUNS = PEOPLE["groups"].union(*GENDERED["plurals"], (f"{noun}s" for noun in PERSON_NOUNS - {"v"}))


class Words:
    """A text cut into words and the gaps between them. Everything else points into it by word number.

    Indexing gives a word in lower case and its usual spelling, or "" beyond either end.
    """

    def __init__(self, text: str) -> None:
        self.parts = _WORD.split(text)
        self.written = self.parts[1::2]
        self.plain = [SPELLINGS.get(word, word) for word in map(str.lower, self.written)]

    def __len__(self) -> int:
        return len(self.plain)

    def __getitem__(self, at: int) -> str:
        return self.plain[at] if 0 <= at < len(self.plain) else ""

    def gap(self, at: int) -> str:
        """Give what lies between a word and the next."""
        return self.parts[2 * at + 2] if -1 <= at < len(self.plain) else ""

    def after(self, at: int) -> str:
        """Give the next word, or "" if punctuation comes first."""
        gap = self.gap(at)
        return self[at + 1] if gap == " " or _WITHIN_PHRASE.fullmatch(gap) else ""

    def before(self, at: int) -> str:
        """Give the previous word, or "" if punctuation lies between."""
        return self[at - 1] if self.after(at - 1) else ""

    def clitic(self, at: int) -> str:
        """Give what an apostrophe joins to a word: the "s" of "he's"."""
        return self[at + 1] if self.gap(at).strip("]}> ") in ("'", "’") and self.gap(at)[-1] != " " else ""

    def spans(self) -> list[tuple[int, int]]:
        """Give each word's first character, and the one past its last."""
        ends = list(accumulate(map(len, self.parts)))
        return list(zip(ends[::2], ends[1::2], strict=False))
