"""The themes that the synthetic narratives carry, and the effects planted in them."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..assets import ASSETS

MANNERS = ("suicide", "homicide", "undetermined", "unintentional", "legal intervention")
SLOPES = {"female": 1.0, "age": 1.0, "year": 1.0, "length": 2.0}
"""The covariates beside manner, each with the odds ratio that a theme has unless it gives its own."""


@dataclass(frozen=True)
class Theme:
    """Something that a report can mention. `assets/demo/themes.toml` explains the fields."""

    name: str
    label: str
    shares: tuple[float, ...]
    slopes: Mapping[str, float]
    weapons: Mapping[str, float]
    flag: str | None
    slots: Mapping[str, list[str]]
    sentences: tuple[str, ...]

    @property
    def words(self) -> tuple[str, ...]:
        """The signature words: every sentence of this theme has one, and no other sentence does."""
        return tuple(word for words in self.slots.values() for word in words)

    @property
    def odds_ratios(self) -> dict[str, float]:
        """The planted effects: `female`, `age` and `year` (per ten), `length` (per doubling) and manners.

        Each manner is set against suicide, and is left out if either of the two never has the theme.
        """
        suicide, *others = (share / (1 - share) for share in self.shares)
        manners = zip(MANNERS[1:], others, strict=True)
        return {**self.slopes, **{manner: odds / suicide for manner, odds in manners if odds and suicide}}


def read_demo_asset(name: str) -> dict[str, Any]:
    """Read `assets/demo/<name>.toml`."""
    return tomllib.loads((ASSETS / "demo" / f"{name}.toml").read_text(encoding="utf-8"))


def read_themes() -> tuple[Theme, ...]:
    """Read every theme, in the order of the file."""
    return tuple(
        Theme(
            name=name,
            label=entry["label"],
            shares=tuple(percent / 100 for percent in entry["percent"]),
            slopes=SLOPES | entry.get("odds", {}),
            weapons=entry.get("weapon", {}),
            flag=entry.get("flag"),
            slots={slot: words.split() for slot, words in entry["words"].items()},
            sentences=tuple(entry["sentences"]),
        )
        for name, entry in read_demo_asset("themes").items()
    )
