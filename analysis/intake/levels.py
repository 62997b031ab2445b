"""From a column's values, as they were typed, to the levels that a study groups by."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError
from ..text.cells import UNKNOWN, plain_name, to_fips, to_numbers, to_years
from . import nvdrs

_UNKNOWNS = {"", "unknown", "unk", "missing", "na", "n/a", "#n/a", "nan", "null", "<na>", ".", "-", "?"}
_COMMONEST_FIRST = ("manner", "sex", "race", "orientation")
_OLDEST = 125
_PER_YEAR = {"mo": 12, "w": 52.2, "d": 365.25, "h": 8766, "mi": 525_960}


@dataclass(frozen=True)
class Factor:
    """A column that can filter and group."""

    values: pd.Categorical
    sizes: dict[str, int]
    """The records at each level."""
    grouping: dict[str, str]
    """The level of each value in the file, or of each age band or year."""


def tidy(value: str) -> str:
    """Spell a value the same way whichever program saved it."""
    value = " ".join(unicodedata.normalize("NFKC", value).replace("\0", " ").split())
    return value.capitalize() if value.lower() in ("true", "false") else re.sub(r"^(-?\d+)\.0{1,2}$", r"\1", value)


def make_factor(
    cells: pa.ChunkedArray, *, column: str, role: str, chosen: Mapping[str, str], preset: str, age_bands: Sequence[int]
) -> Factor:
    """Group a dictionary-coded column by the user's choices, then its role or the preset, then its spelling."""
    coded = cells.cast(pa.dictionary(pa.int32(), pa.string())).combine_chunks()
    codes, values = coded.indices.to_numpy().astype(np.intp), [tidy(value) for value in coded.dictionary.to_pylist()]
    counts = np.bincount(codes, minlength=len(values))
    proposed = _propose(values, counts, column, role, age_bands)
    if preset == "nvdrs":
        proposed |= nvdrs.propose_levels(values, role=role, column=column)
    wanted = {_key(tidy(value)): tidy(level) for value, level in chosen.items()}
    read = [proposed.get(value, value) for value in values]
    named = [wanted.get(_key(value), wanted.get(_key(name), name)) for value, name in zip(values, read, strict=True)]
    levels = _commonest_spellings(named, counts)
    sizes = +_tally(levels, counts)
    order = sorted(
        sizes, key=lambda level: (level == UNKNOWN, -sizes[level] * (role in _COMMONEST_FIRST), _natural(level))
    )
    places = {level: place for place, level in enumerate(order)}
    positions = np.array([places.get(level, 0) for level in levels], np.min_scalar_type(-len(order) - 1))
    shown = read if role in ("age", "year") else values  # Exact ages and dates go no further than this.
    grouping = {value: level for value, level, count in zip(shown, levels, counts, strict=True) if count}
    return Factor(
        pd.Categorical.from_codes(positions.take(codes), pd.Index(order, dtype="str"), validate=False),
        {level: sizes[level] for level in order},
        dict(sorted(grouping.items())),
    )


def _tally(names: Sequence[str], counts: np.ndarray) -> Counter[str]:
    tally = Counter[str]()
    for name, count in zip(names, counts.tolist(), strict=True):
        tally[name] += count
    return tally


def _key(value: str) -> str:
    key = value.casefold()
    return "" if key in _UNKNOWNS else key.replace(" ", "").replace("’", "'").removesuffix(".")


def _commonest_spellings(names: Sequence[str], counts: np.ndarray) -> list[str]:
    used = _tally(names, counts)
    spelling = {_key(name): name for name in sorted(used, key=lambda name: (used[name], name.istitle(), name))}
    spelling[""] = UNKNOWN
    return [spelling[_key(name)] for name in names]


def _natural(level: str) -> tuple[int, float, str]:
    number = re.match(r"(<|under )?\s*(-?\d+(\.\d+)?)", level.casefold())
    return (0, float(number[2]) - 0.5 * bool(number[1]), level) if number else (1, 0, level.casefold())


def _propose(typed: list[str], counts: np.ndarray, column: str, role: str, age_bands: Sequence[int]) -> dict[str, str]:
    """Read ages, years and county codes. A column that mostly holds something else keeps its wording."""
    name = plain_name(column)
    if not role and "fips" not in name:
        return {}
    values = pd.Series(typed, dtype="str", name=column)
    if role == "age" and not re.search("group|band|cat|range", name):
        read = _age_bands(values, age_bands)
    elif role == "sex":
        return {"U": UNKNOWN, "u": UNKNOWN}
    elif role == "year":
        read = to_years(values).astype("str")
    elif role == "county" or "fips" in name:
        read = to_fips(values, width=2 if "state" in name else 5)
        read = read.mask(read.isin(["99999", "88888", "00000"]), UNKNOWN)
    else:
        return {}
    known = counts * (values.map(_key) != "").to_numpy()
    if known[read.notna()].sum() < 0.8 * known.sum():
        if role == "year" and values.str.contains(r"\d[-/.]\d+[-/.]\d").any():
            raise InputError(f"The dates in column {values.name!r} can't be read. Write their years in four digits.")
        return {}
    return dict(zip(values, read.fillna(UNKNOWN), strict=True))


def _age_bands(values: pd.Series, starts: Sequence[int]) -> pd.Series:
    edges = sorted({0, *starts})
    names = [f"{low}-{high - 1}" for low, high in pairwise(edges)] + [f"{edges[-1]}+"]
    parts = values.str.lower().str.extract(
        r"^(?:<(?=\s*1\b))?\s*([\d.,]+(?:e[-+]?\d+)?)\+?\s*(?:(mo|mi|w|d|h)[a-z.]*|y[a-z/. ]*)?$"
    )
    years = to_numbers(parts[0].str.replace(",", ".")) / parts[1].map(_PER_YEAR).astype(float).fillna(1)
    bands = pd.cut(years, [*edges, np.inf], right=False, labels=names).astype("str")
    return bands.mask(years > _OLDEST, UNKNOWN)
