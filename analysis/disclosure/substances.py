"""Showing a substance's class in place of its name, which beside a suicide is detail about method."""

import re
import tomllib
from difflib import get_close_matches
from functools import cache, lru_cache

from ..assets import ASSETS

_WORD = re.compile(r"[^\W_]+")
_LONG_WORD = 7
"""A near spelling of a shorter name is too often another word."""
_NEAR = 0.87


def by_class(text: str) -> str:
    """Replace each substance in a label or term by its class, said once where several follow one another."""
    named = _WORD.sub(lambda word: _class_of(word[0].lower()) or word[0], text)
    return re.sub(rf"(?<![^\W_])({'|'.join(_classes())})(?:[ _,]+(?:and[ _])?\1(?![^\W_]))+", r"\1", named)


@cache
def _classes() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((ASSETS / "publishing" / "drug_classes.toml").read_text(encoding="utf-8"))


@cache
def _long_spellings(initial: str) -> dict[str, str]:
    """Give the class of each name or part that starts with a letter, and is long enough to be known if misspelt."""
    spellings = {name: title for title, known in _classes().items() for name in known["names"] + known["parts"]}
    return {name: title for name, title in spellings.items() if len(name) >= _LONG_WORD and name[0] == initial}


@cache
def _names() -> dict[str, str]:
    return {name: title for title, known in _classes().items() for name in known["names"]}


@lru_cache(maxsize=8192)
def _class_of(word: str) -> str:
    named = _names().get(word.removesuffix("s"), _names().get(word))
    for title, known in _classes().items():
        if named == title or any(part in word for part in known["parts"]):
            return title
    alike = _long_spellings(word[0])
    return alike[near[0]] if (near := get_close_matches(word, alike, 1, _NEAR)) else ""
