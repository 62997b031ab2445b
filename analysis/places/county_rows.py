"""Which county each row of a file is about. A row that is about none is set aside and counted, never lost."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from ..text.cells import find_column, to_fips, to_numbers
from ..text.prose import plural, some
from .geography import RECODED, counties, find_counties, is_planning_region
from .names import named

_CODE = r"(county |cnty |co |st ?co |5 digit )?(fips|geo ?id) ?(code|county|\d+)?|county (code|id)|geography|fips.*"
_NAME = r"county( name.*)?|name|area name|geographic area name|location|jurisdiction|county of \w+"
_STATE = r"state( name| ab\w*| code)?|st( name)?|stusps"
_CITIES = {
    "New York City": "its five counties have no data unless they are listed too",
    "Kansas City": "Cass, Clay, Jackson and Platte counties, Missouri, may be undercounted",
    "Joplin": "Jasper and Newton counties, Missouri, may be undercounted",
}


@dataclass(frozen=True, eq=False)
class CountyRows:
    """The rows of a table that are about a county."""

    table: pd.DataFrame
    """Without exact repeats."""
    fips: pd.Series
    """As the file has them, before `RECODED`."""
    identifiers: tuple[str, ...]
    """The columns that only say which place a row is."""
    notes: tuple[str, ...]


def locate_rows(table: pd.DataFrame, *, column: str | None = None, by_name: bool = True) -> CountyRows | None:
    """Find the counties by code or else by name, in `column` if given. None if this is not a county table."""
    names = list(table.columns)
    codes, places, states = (named(names, pattern) for pattern in (_CODE, _NAME, _STATE))
    if column:
        codes = places = [find_column(names, column)]
    fips = next((found for found in _readings(table, codes, places * by_name, states) if _mostly_counties(found)), None)
    if fips is None:
        return None

    regions = is_planning_region(fips)
    mixed = (fips.str.startswith("090", na=False) & (fips != "09000")).any()
    unallocated = fips.str.fullmatch(r"00...|[89]....|..99[89]", na=False) & (fips != "00000")
    reasons = {
        "a state or national total": fips.str.endswith("000", na=False),
        "unallocated to any county": unallocated,
        "no county code (a total, a second header row, or a name that is not clearly one county's)": fips.isna(),
        "Connecticut's planning regions, which overlap the counties that the file also has": regions & mixed,
        "the same as an earlier row": table.duplicated() if fips.duplicated().any() else False,
    }
    aside, notes = pd.Series(False, index=table.index), []
    for why, rows in reasons.items():
        if count := int((rows & ~aside).sum()):
            notes.append(f"Set aside {plural(count, 'row')}: {why}.")
            aside |= rows
    # Only these well-known names are ever repeated: in the wrong file, a name could be a person's.
    uncoded = " ".join(table.loc[fips.isna(), places].astype("str").fillna("").to_numpy().ravel()).lower()
    notes += [
        f"{city} has a row with no county code, so {fate}." for city, fate in _CITIES.items() if city.lower() in uncoded
    ]

    fips = fips[~aside]
    if regions.any() and not mixed:
        notes.append(
            "Connecticut is in planning regions, which match neither the map nor tables that use its counties."
        )
    if elsewhere := sorted(set(fips[~is_planning_region(fips)]) - set(counties().index) - set(RECODED)):
        notes.append(f"Kept but not on the map (territories, or codes no longer in use): {some(elsewhere)}.")
    identifiers = [*codes, *places, *states, *named(names, r".*(fips|geo ?id).*|(state|county) ?(fp|code)")]
    return CountyRows(table[~aside], fips, tuple(dict.fromkeys(identifiers)), tuple(notes))


def _readings(table: pd.DataFrame, codes: list[str], places: list[str], states: list[str]) -> Iterator[pd.Series]:
    """Yield each way of reading the counties, the surest first."""
    numbered = named(table.columns, r"state ?(fips|fp)( code)?|fips state|state")
    short = named(table.columns, r"county ?(fips|fp)( code)?|fips county|county")
    for name in dict.fromkeys([*codes, *places]):
        yield to_fips(table[name])
    if numbered and short:
        yield to_fips(to_numbers(table[numbered[0]]) * 1_000 + to_numbers(table[short[0]]))
    for name in places:
        yield find_counties(table[name], states=table[states[0]] if states else None, distinct=True)
        yield find_counties(table[name], distinct=True)


def _mostly_counties(fips: pd.Series) -> bool:
    known = fips.isin([*counties().index, *RECODED]) | is_planning_region(fips)
    # Files by county may hold many totals and a few retired codes, but no other table gets this close by chance.
    return known.mean() > 0.3 and known.sum() >= 0.7 * (fips.notna() & ~fips.str.endswith("000", na=False)).sum()
