"""The columns that can filter and group records."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import InputError
from ..text.cells import UNKNOWN, find_column

Where = tuple[tuple[str, str], ...]
"""(column, level) pairs. Pairs on one column mean "or", and different columns "and"."""

_NEARLY_ALL = 0.98
ROLE_TITLES = {
    "manner": "Manner of death",
    "sex": "Sex",
    "age": "Age",
    "race": "Race/ethnicity",
    "year": "Year",
    "site": "Site",
    "county": "County",
    "orientation": "Documented orientation",
    "transgender": "Documented as transgender",
}


@dataclass(frozen=True, eq=False)
class Factor:
    """A column with few distinct values."""

    name: str
    """Its role if it has one, or else its name in the file."""
    column: str
    """Its name in the file."""
    levels: tuple[str, ...]
    codes: np.ndarray
    """(records,) int16 places in `levels`."""

    @property
    def title(self) -> str:
        """The name as a page shows it: `DepressedMood_c` reads "Depressed mood"."""
        if self.name in ROLE_TITLES:
            return ROLE_TITLES[self.name]
        words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", self.name.removesuffix("_c")).split()
        plain = " ".join(word if word.isupper() else word.lower() for word in words) or self.name
        return plain[0].upper() + plain[1:]

    @property
    def known(self) -> np.ndarray:
        """Mark the levels other than unknown."""
        return np.array([level != UNKNOWN for level in self.levels])

    @property
    def customary(self) -> np.ndarray:
        """Mark the levels that others are usually compared with: suicide, as in the paper, and men."""
        return np.array([level.casefold().startswith(("suicide", "male")) for level in self.levels])

    @cached_property
    def lopsided(self) -> bool:
        """Whether nearly every record is at one level, as manner is in a file of accidents."""
        return bool(len(self.codes) and np.bincount(self.codes).max() > _NEARLY_ALL * len(self.codes))

    def has(self, levels: np.ndarray) -> np.ndarray:
        """Mark the records that are at any of the marked `levels`."""
        # Most filters are one level or a span of years, and comparing is many times faster than looking up.
        if span := _span(levels):
            return (self.codes >= span[0]) & (self.codes <= span[-1])
        return levels.take(self.codes)

    def in_words(self, levels: np.ndarray) -> str:
        """Name the marked `levels`, as "Male or Female" or "2015 to 2020"."""
        named = [self.levels[code] for code in np.flatnonzero(levels)]
        if self.name == "year" and len(_span(levels)) > 2 and UNKNOWN not in named:
            return f"{named[0]} to {named[-1]}"
        return " or ".join(named)

    def code(self, level: str) -> int:
        """Find a level, in any letter case."""
        if (code := self._codes_by_level.get(level.strip().casefold())) is not None:
            return code
        listed = ", ".join(self.levels) if len(self.levels) <= 20 else f"{self.levels[0]} to {self.levels[-1]}"
        raise InputError(f"No record has {self.name} = {level!r}. Its levels are: {listed}.")

    @cached_property
    def _codes_by_level(self) -> dict[str, int]:
        return {level.casefold(): code for code, level in enumerate(self.levels)}


def _span(marked: np.ndarray) -> list[int]:
    """Give the marked places if they are all in a row, and otherwise none."""
    places = np.flatnonzero(marked).tolist()
    return places if places and places[-1] - places[0] == len(places) - 1 else []


class Factors(Mapping[str, Factor]):
    """A study's factors by name, roles first."""

    def __init__(self, factors: Iterable[Factor]) -> None:
        self._by_name = {factor.name: factor for factor in factors}

    def __getitem__(self, name: str) -> Factor:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def find(self, name: str) -> Factor:
        """Find a factor by its role or by the file's name for it, in any letter case."""
        spellings = {factor.column: factor for factor in self.values()} | self._by_name
        if name in spellings:
            return spellings[name]
        for names in (list(self), list(spellings)):
            try:
                return spellings[find_column(names, name)]
            except InputError:
                continue
        listed = f"These can: {', '.join(self)}" if self else "This study has no column with few enough values"
        raise InputError(f"No column named {name!r} can filter or group. {listed}.")

    def split(self, names: str) -> tuple[str, ...]:
        """Split a list of columns at its commas and semicolons, but for those within a column's own name."""
        known = "|".join(map(re.escape, sorted(self, key=len, reverse=True)))
        found = re.findall(rf"(?i)\s*((?:{known})(?=\s*(?:[,;]|$))|[^,;]*)", names)
        return tuple(dict.fromkeys(filter(None, map(str.strip, found))))

    def allowed(self, where: Where) -> dict[Factor, np.ndarray]:
        """Mark the levels that `where` lets through, for each factor that it names."""
        allowed: dict[Factor, np.ndarray] = {}
        for name, level in where:
            factor = self.find(name)
            allowed.setdefault(factor, np.zeros(len(factor.levels), bool))[factor.code(level)] = True
        return allowed
