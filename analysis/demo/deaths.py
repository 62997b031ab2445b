"""Synthetic violent deaths in the layout of an NVDRS export, with known themes and planted effects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from .narratives import write_narratives
from .themes import SLOPES, Theme, read_demo_asset, read_themes

MAX_RECORDS = 2_000_000

_TICKS = np.array(["No, Not Available, Unknown", "Yes"], dtype=object)
_TYPICAL_ROOM = 4.6


@dataclass(frozen=True, eq=False)
class SyntheticDeaths:
    """Invented records, and the truth about them that an analysis should find."""

    table: pd.DataFrame
    """One row a death, with the export's column names and text labels."""
    mentions: pd.DataFrame
    """Deaths x theme names: whether either report carries the theme. All false where both are missing."""
    has_narrative: pd.Series
    """False where both reports are empty or placeholders."""
    themes: tuple[Theme, ...]


def generate_deaths(*, records: int = 30_000, seed: int = 0) -> SyntheticDeaths:
    """Invent `records` deaths. The same seed gives the same deaths.

    Among deaths with a narrative, each theme follows a logistic model in manner, sex, age, year and the log of
    the narratives' length. So `Theme.odds_ratios` are conditional on length, which varies with race and site but
    not with sex, age or manner as such. The `sedatives` theme depends so little on length that its odds ratios
    for those three hold without that term too. (Year needs it: sites join over time.)
    """
    if not 1 <= records <= MAX_RECORDS:
        raise InputError(f"The demo can have 1 to {MAX_RECORDS:,} records, not {records:,}.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    rng = np.random.default_rng(seed)
    themes, population = read_themes(), read_demo_asset("population")
    manners, races, sites, weapons = (pd.DataFrame(population[of]) for of in ("manners", "races", "sites", "weapons"))

    people = _draw_people(records, manners, races, sites, np.arange(*np.add(population["years"], [0, 1])), rng)
    room = _draw_room(races["length"].to_numpy()[people["race"]] * sites["length"].to_numpy()[people["site"]], rng)
    mentions = _draw_mentions(themes, people, room, rng)
    people["weapon"] = _draw_weapons(themes, weapons, people["manner"], mentions, rng)
    ages = [str(age) for age in range(100)]
    narratives = write_narratives(
        themes,
        mentions=mentions,
        room=room,
        facts=people.drop(columns=["site", "year"]),
        wording={
            "age": {"age": ages},
            "manner": {"manner": list(manners["word"])},
            "race": {"race": list(races["word"])},
            "weapon": {"cause": list(weapons["word"])},
        },
        rng=rng,
    )
    table = pd.DataFrame(
        {
            "SiteID": _labels(sites["label"], people["site"]),
            "IncidentYear": people["year"],
            "IncidentID": people.groupby(["site", "year"]).cumcount() + 1,
            "PersonID": people.index + 100_001,
            "AbstractorDeathmanner_c": _labels(manners["label"], people["manner"]),
            "Sex": _labels(["Male", "Female"], people["sex"]),
            "AgeYears_c": _labels(ages, people["age"]),
            "RaceEthnicity_c": _labels(races["label"], people["race"]),
            "SexualOrientation": _draw_orientation(people, rng),
            "Transgender": _labels(_TICKS, rng.random(records) < 0.005),
            "ResidenceFIPS": _draw_counties(sites, people["site"], rng),
            "WeaponType1": _labels(weapons["label"], people["weapon"]),
            **_draw_flags(themes, mentions, rng),
        }
    )
    for column, texts in zip(("NarrativeCME", "NarrativeLE"), narratives, strict=True):
        excuses = _labels(population["placeholders"], rng.integers(len(population["placeholders"]), size=records))
        written = pd.Series(texts, dtype="str")
        table[column] = written.where(written != "", excuses.where(rng.random(records) < 0.4))
    return SyntheticDeaths(
        table=table,
        mentions=pd.DataFrame(mentions, columns=[theme.name for theme in themes]),
        has_narrative=pd.Series(room.any(axis=1)),
        themes=themes,
    )


def _labels(labels: Sequence[str] | np.ndarray, positions: pd.Series | np.ndarray) -> pd.Series:
    return pd.Series(pd.array(labels, dtype="str").take(np.asarray(positions, dtype=int)))


def _choose(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Pick one column in each row, in proportion to its weight."""
    running = weights.cumsum(axis=1)
    return (running <= rng.random((len(running), 1)) * running[:, -1:]).sum(axis=1)


def _draw_people(
    n: int, manners: pd.DataFrame, races: pd.DataFrame, sites: pd.DataFrame, years: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw who each decedent was, as positions in the lists of the demo's assets."""
    reporting = sites["share"].to_numpy() * (years[:, None] >= sites["joined"].to_numpy())
    year, site = np.divmod(np.sort(rng.choice(reporting.size, n, p=reporting.ravel() / reporting.sum())), len(sites))
    manner = rng.choice(len(manners), n, p=manners["share"] / manners["share"].sum())
    sex = (rng.random(n) < manners["female"].to_numpy()[manner]).astype(int)
    mean = (manners["age"].to_numpy()[manner] - 15) / 82
    age = 15 + (82 * rng.beta(4.5 * mean, 4.5 * (1 - mean))).astype(int)
    jobs = len(read_demo_asset("reports")["facts"]["job"]["job"])
    partner_sex = np.where(rng.random(n) < 0.05, sex, 1 - sex)
    generation = np.clip((age + rng.normal(0, 12, n)) // 18 - 0.5, 0, 3).round().astype(int)
    return pd.DataFrame(
        {
            "year": years[year],
            "site": site,
            "manner": manner,
            "sex": sex,
            "age": age,
            "race": _choose(np.array(races["shares"].tolist()).T[manner], rng),
            "partner": 2 * _choose(np.column_stack([np.full(n, 20), np.maximum(age - 20, 0), np.full(n, 4)]), rng)
            + partner_sex,
            "kin": 2 * np.where(age < 38, np.minimum(generation, 2), generation) + rng.integers(2, size=n),
            "job": (jobs * rng.beta(1 + 2 * sex, 3 - 2 * sex)).astype(int),
            "writer": rng.integers(1 << 20, size=n),
        }
    )


def _draw_room(length: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw the number of sentences in the body of each report (deaths x 2); zero where it is missing."""
    n = len(length)
    spread = np.exp(rng.normal(0, 0.4, (n, 1)) + rng.normal(0, 0.25, (n, 2)))
    filed = (rng.random((n, 1)) > 0.03) & (rng.random((n, 2)) > [0.05, 0.15])
    return filed * np.ceil(_TYPICAL_ROOM * length[:, None] * spread).astype(int)


def _draw_mentions(
    themes: Sequence[Theme], people: pd.DataFrame, room: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    sentences = room.sum(axis=1) + 2 * (room > 0).sum(axis=1)
    covariates = {
        "female": people["sex"],
        "age": (people["age"] - 45) / 10,
        "year": (people["year"] - 2015) / 10,
        "length": np.log2(np.maximum(sentences, 1) / (2 * _TYPICAL_ROOM + 4)),
    }
    slopes = np.log([[theme.slopes[name] for theme in themes] for name in SLOPES], dtype=np.float32)
    shares = np.array([theme.shares for theme in themes], dtype=np.float32).T
    design = np.column_stack([covariates[name] for name in SLOPES]).astype(np.float32)
    odds = (shares / (1 - shares))[people["manner"]] * np.exp(design @ slopes)
    return (rng.random(odds.shape, dtype=np.float32) * (1 + odds) < odds) & (sentences > 0)[:, None]


def _draw_weapons(
    themes: Sequence[Theme], weapons: pd.DataFrame, manner: pd.Series, mentions: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    pull = np.log([[theme.weapons.get(weapon, 1) for weapon in weapons["label"]] for theme in themes], dtype=np.float32)
    return _choose(np.array(weapons["shares"].tolist()).T[manner] * np.exp(mentions @ pull), rng)


def _draw_orientation(people: pd.DataFrame, rng: np.random.Generator) -> pd.Series:
    """Orientation is seldom documented, and more often where the partner was of the same gender."""
    same_gender = people["partner"] % 2 == people["sex"]
    level = np.where(same_gender, np.where(rng.random(len(people)) < 0.2, 4, 2 + people["sex"]), 1)
    documented = rng.random(len(people)) < np.where(same_gender, 0.45, 0.13)
    return _labels(["Unknown", "Heterosexual", "Gay", "Lesbian", "Bisexual"], level * documented)


def _draw_counties(sites: pd.DataFrame, site: pd.Series, rng: np.random.Generator) -> np.ndarray:
    """The first county of each site is drawn most often."""
    sizes = sites["counties"].map(len).to_numpy()
    rank = (sizes[site] * rng.random(len(site)) ** 1.5).astype(int)
    return np.concatenate(sites["counties"])[(sizes.cumsum() - sizes)[site] + rank]


def _draw_flags(themes: Sequence[Theme], mentions: np.ndarray, rng: np.random.Generator) -> dict[str, pd.Series]:
    """Abstractors miss a fifth of what the text says, and tick a few boxes from sources that we don't see."""
    flags = {}
    for flag in dict.fromkeys(theme.flag for theme in themes if theme.flag):
        in_text = mentions[:, [theme.flag == flag for theme in themes]].any(axis=1)
        flags[flag] = _labels(_TICKS, rng.random(len(mentions)) < np.where(in_text, 0.8, 0.02))
    return flags
