"""Tract counts: the Census's for 2010, which ship with the product, or a user's own."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..text.cells import find_column, to_fips, to_numbers
from ..text.prose import plural
from .geography import FOLDER, RECODED
from .names import named, race_in, says, words
from .segregation import GROUPS, Tracts

# Line numbers in the two Census Bureau tables of Hispanic origin by race.
_LINES = {
    "b03002": {1: "total", 3: "white", 4: "black", 6: "asian", 7: "asian", 12: "hispanic"}
    | dict.fromkeys((5, 8, 9), "other"),
    "p2": {1: "total", 5: "white", 6: "black", 8: "asian", 9: "asian", 2: "hispanic"}
    | dict.fromkeys((7, 10, 11), "other"),
}
_TOTAL = r"(total|tot|totpop|population|pop|total pop\w*|pop\w* total|residents|all)( \d{4})?"
_NOT_COUNTS = r"pct|percent\w*|share|prop\w*|moe|margin|annotation"
_ID = r"geo ?id\d*|tract ?(id|fips|geoid|code)?|census tract|fips( code)?|gisjoin|geography|geocode|id"


def census_2010() -> Tracts:
    """The 73,057 tracts of the 2010 Census."""
    table = pq.ParquetFile(FOLDER / "tracts_2010.parquet").read()
    county = table["county"].cast(pa.int32()).to_numpy()
    return Tracts(_recode(county), np.stack([table[group].to_numpy() for group in GROUPS]))


def read_tracts(table: pd.DataFrame, *, groups: Mapping[str, str] | None = None) -> Tracts:
    """Find the tract code and the groups in ACS table B03002, Census table P2, or columns named for groups.

    `groups` names columns where that fails: each of `GROUPS` or "total" to a column, or several joined by "+".
    """
    ids = _tract_ids(table)
    columns = _named_groups(table, groups) if groups else _find_groups(list(table.columns))
    is_tract = ids > 0
    rows = table if is_tract.all() else table[is_tract]
    found = {group: sum(_counts(rows[name]) for name in names) for group, names in columns.items()}
    counts = np.stack([found.get(group, np.zeros(len(rows))) for group in GROUPS])
    if "total" in found:
        rest = found["total"] - counts[:-1].sum(axis=0)
        if (overlap := np.count_nonzero(rest < -1e-6 * found["total"])) > 0:
            raise InputError(
                f"The groups add up to more than the total in {plural(int(overlap), 'tract')}, so they overlap. "
                "Use counts in which Hispanic residents are not also counted under a race, as in ACS table B03002."
            )
        counts[-1] = rest.clip(min=0)
    _check_not_shares(counts)

    ids, repeated = ids[is_tract], pd.Series(ids[is_tract]).duplicated().to_numpy()
    if repeated.any() and (repeated != pd.DataFrame(counts.T).assign(id=ids).duplicated()).any():
        raise InputError(
            f"{plural(repeated.sum(), 'row')} repeat a tract with other counts. Keep one year, with one row a tract."
        )
    blank = np.isnan(counts).any(axis=0)
    reasons = {
        "no tract code (a second header, or a county or state total)": np.count_nonzero(~is_tract),
        "the same as an earlier row": repeated.sum(),
        "a blank or negative count; their counties' indices rest on the other tracts": (blank & ~repeated).sum(),
    }
    notes = [f"Set aside {plural(int(count), 'row')}: {why}." for why, count in reasons.items() if count]
    if absent := [group for group in GROUPS[:-1] if group not in found]:
        fate = "are counted with everyone else" if "total" in found else "are not counted"
        notes.append(f"No column was found for these groups, which {fate}: {', '.join(absent)}.")
    usable = ~blank & ~repeated
    if not usable.any():
        raise InputError("No tract has a number for every group. Check that the group columns hold counts.")
    county = ids[usable] // 1_000_000
    if moved := [f"{old} into {new}" for old, new in RECODED.items() if (county == int(old)).any()]:
        notes.append(f"Recoded to the map's counties: {', '.join(moved)}.")
    return Tracts(_recode(county), counts[:, usable], tuple(notes))


def _recode(county: np.ndarray) -> np.ndarray:
    current = np.arange(100_000)
    current[[int(code) for code in RECODED]] = [int(code) for code in RECODED.values()]
    return current[county]


def _counts(cells: pd.Series) -> np.ndarray:
    numbers = to_numbers(cells).to_numpy(dtype=float)
    # The Census Bureau writes large negative numbers where it has no estimate.
    return np.where(numbers >= 0, numbers, np.nan)


def _check_not_shares(counts: np.ndarray) -> None:
    residents = counts.sum(axis=0)
    residents = residents[residents > 0]
    fractional = (counts % 1 > 0).any()
    if len(residents) and fractional and any(np.allclose(residents, whole, rtol=0.05) for whole in (1, 100)):
        raise InputError("The group columns hold shares of each tract. The indices need counts of residents.")


def _tract_ids(table: pd.DataFrame) -> np.ndarray:
    """Give each row's 11-digit code as a number, or 0 for a row that is not a tract."""
    for name in named(table.columns, _ID):
        if (ids := _whole_codes(table[name])).any():
            return ids
    parts = [named(table.columns, rf"{part} ?(fp|ce|a|fips)?\d*") for part in ("state", "county", "tract")]
    if all(parts):
        state, county, tract = (to_numbers(table[names[0]]).fillna(0).to_numpy(dtype=np.int64) for names in parts)
        if (is_tract := (state > 0) & (state < 100) & (county > 0) & (tract > 0) & (tract < 1e6)).any():
            return np.where(is_tract, (state * 1_000 + county % 1_000) * 1_000_000 + tract, 0)
    raise InputError("No column holds tract codes. Name it GEOID and give all 11 digits: state, county and tract.")


def _whole_codes(cells: pd.Series) -> np.ndarray:
    text = cells.astype("str")
    if not (text.str.isdecimal() & (text.str.len() <= 12)).all():
        text = to_fips(text.str.replace(r"^G(\d\d)0(\d{3})0(\d{6})$", r"\1\2\3", regex=True), width=11)
    ids = np.asarray(pa.array(text).cast(pa.int64()).fill_null(0))
    # A block group's 12 digits, less a leading zero, would pass for a tract in another state.
    return np.where((ids >= 1e9) & (ids.max() < 1e11), ids, 0)


def _named_groups(table: pd.DataFrame, groups: Mapping[str, str]) -> dict[str, list[str]]:
    if unknown := set(groups) - {*GROUPS, "total"}:
        raise InputError(f"'{unknown.pop()}' is not a group. The groups are {', '.join(GROUPS)} and total.")
    return {
        group: [find_column(list(table.columns), name) for name in given.split("+")] for group, given in groups.items()
    }


def _find_groups(names: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for read in (_by_line_number, _by_census_label, _by_name):
        for name in names:
            if group := read(name):
                found.setdefault(group, []).append(name)
        if found:
            break
    advice = "Name the columns white, black, asian, hispanic and other (or total), or use ACS table B03002."
    if len(found) < 2:
        raise InputError(f"The table does not have counts for two groups. {advice}")
    for group, columns in found.items():
        if len(columns) > {"asian": 2, "other": 4}.get(group, 1):
            raise InputError(f"Both '{columns[0]}' and '{columns[1]}' could be the {group} count. {advice}")
    return found


def _by_line_number(name: str) -> str | None:
    match = re.fullmatch(r"(b03002|p2)[_ ]?e?(\d{1,3})[en]?", name.lower())
    return _LINES[match[1]].get(int(match[2])) if match else None


def _by_census_label(name: str) -> str | None:
    """Read a label such as "Estimate!!Total:!!Not Hispanic or Latino:!!White alone"."""
    steps = [words(step) for step in name.split("!!") if words(step) not in ("", "estimate", "population of one race")]
    if "!!" not in name or steps[:1] != ["total"]:
        return None
    if len(steps) == 3 and steps[1].startswith("not hispanic"):
        return race_in(steps[2])
    return {(): "total", ("hispanic or latino",): "hispanic"}.get(tuple(steps[1:]))


def _by_name(name: str) -> str | None:
    if says(name, _NOT_COUNTS):
        return None
    return "total" if re.fullmatch(_TOTAL, words(name)) else race_in(name)
