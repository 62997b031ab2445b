"""What a column's name says."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

_RACES = {
    "other": r"other|multi\w*|two|more than|rest|aian|(?<!hawaiian )native(?! hawaiian)|american indian",
    "white": r"white",
    "black": r"black|african",
    "asian": r"asian|api|aapi|nhpi|nhopi|pacific|hawaiian",
    "hispanic": r"hispanics?|hisp|latin[oax]s?",
}


@lru_cache(maxsize=10_000)
def words(name: str) -> str:
    """Spell a name as lower-case words, so that `countyFIPS` and `County_FIPS` read alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("%", " percent ")
    return " ".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def says(name: str, pattern: str) -> bool:
    """Tell whether a name has one of the pattern's words."""
    return re.search(rf"\b(?:{pattern})\b", words(name)) is not None


def named(names: Iterable[str], pattern: str) -> list[str]:
    """Keep the names that are wholly the pattern."""
    return [name for name in names if re.fullmatch(pattern, words(name))]


def race_in(name: str) -> str | None:
    """Give the one of the five groups that a name is about. "Non-Hispanic White" is about White people."""
    plain = re.sub(r"\b(no[nt] ?hisp\w*( or latino)?|nh(?=white|black|asian))|other(?= pacific)", "", words(name))
    return next((group for group, pattern in _RACES.items() if says(plain, pattern)), None)


def one_spelling(labels: pd.Series) -> pd.Series:
    """Spell each group as its first row does, so that "AL", "al" and "AL." are one, and 1 and 1.0 too."""
    text = labels.astype("str").str.removesuffix(".0")
    spellings, first = text.dropna().unique(), dict[str, str]()
    plain = (unicodedata.normalize("NFKC", spelling).casefold().strip(" .") for spelling in spellings)
    return text.map({one: first.setdefault(key, one) for one, key in zip(spellings, plain, strict=True)}).astype("str")


def lower_first(label: str) -> str:
    """Make a label fit inside a sentence, sparing names and acronyms."""
    proper = re.match(r"Black|White|Hispanic|Asian|Theil|[A-Z]{2}", label)
    return label if proper else label[:1].lower() + label[1:]
