"""The built-in axes, association tests and word lists."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from ..assets import ASSETS
from ..errors import InputError
from ..text.prose import upper_first

Words = tuple[str, ...]


@dataclass(frozen=True)
class Axis:
    """Two sets of words. A word's place on the axis is positive if it is nearer `toward`."""

    toward: Words
    away: Words
    paired: bool = False
    """Whether the sets line up word for word, so that the axis is the first component of the pairs."""
    ends: Words = ()
    """What to call the two ends; by default, each set's first word."""
    title: str = "Your own axis"
    credit: str = ""

    def __post_init__(self) -> None:
        if not self.toward or not self.away:
            raise InputError("An axis needs at least one word at each end.")
        if self.paired and len(self.toward) != len(self.away):
            raise InputError("A paired axis needs the same number of words at each end.")
        object.__setattr__(self, "ends", self.ends or (self.toward[0], self.away[0]))


@dataclass(frozen=True)
class WordTest:
    """Two sets of targets, `x` and `y`, and two of attributes, `a` and `b`."""

    x: Words
    y: Words
    a: Words
    b: Words
    names: Words = ("X", "Y", "A", "B")

    @property
    def title(self) -> str:
        """The test as a menu lists it."""
        x, y, a, b = self.names
        return f"{upper_first(x)} / {y}, against {a} / {b}"


@cache
def _read() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "bias" / "word_lists.toml").read_text(encoding="utf-8"))


def _fields(entry: dict[str, Any], *lists: str) -> dict[str, Any]:
    words = {name: entry[name].split() for name in lists}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in (entry | words).items()}


@cache
def built_in_axes() -> dict[str, Axis]:
    """Give the axes by name, gender first."""
    return {name: Axis(**_fields(entry, "toward", "away")) for name, entry in _read()["axes"].items()}


@cache
def built_in_tests() -> dict[str, WordTest]:
    """Give the association tests by name."""
    return {name: WordTest(**_fields(entry, *"xyab")) for name, entry in _read()["tests"].items()}


def occupations() -> Words:
    """Give jobs whose names say nothing of gender."""
    return tuple(_read()["lists"]["occupations"].split())


@cache
def gendered_words() -> frozenset[str]:
    """Give words that are gendered by definition, in lower case."""
    return frozenset(word + ending for word in _read()["lists"]["gendered"].split() for ending in ("", "s", "es"))
