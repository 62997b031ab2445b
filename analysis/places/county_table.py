"""A county file as one row a county, whatever shape it came in."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.prose import plural, some
from .county_rows import locate_rows
from .geography import RECODED
from .kinds import is_population, looks_like_count
from .marks import NONE, read_numbers
from .names import named, one_spelling, says
from .outcomes import read_age_band

MOST_COLUMNS = 3_000
MOST_LEVELS = 120
_DIVIDES = r"years?|period|month|quarter|age|ages|race|ethnicity|origin|sex|gender|intent|cause|manner|indicator"
_NOT_DATA = r"(foot)?notes?|(release )?year( code)?|month( code)?|period|column \d+|unnamed.*"


@dataclass(frozen=True, eq=False)
class CountyTable:
    """Numbers by county, indexed by the map's codes."""

    values: pd.DataFrame
    marks: pd.DataFrame
    """Why a cell has no number; see `marks`."""
    notes: tuple[str, ...]


def tidy_counties(table: pd.DataFrame, *, column: str | None = None) -> CountyTable:
    """Keep the numeric columns. Rows by year, race, age or the like become columns such as "Deaths (2019)"."""
    rows = locate_rows(table, column=column)
    if rows is None:
        raise InputError(
            "No column says which county a row is. Give five-digit codes in a column named FIPS, "
            "or names such as 'Cook County, IL' in a column named County."
        )
    cells, fips, notes = rows.table.drop(columns=list(rows.identifiers)), rows.fips, list(rows.notes)
    level = pd.Series("", index=cells.index)
    if fips.duplicated().any():
        keys = _find_keys(cells, fips)
        level = _name_levels(cells[keys])
        notes.append(f"Several rows a county became columns, by {some(keys)}.")
        if totals := int(level.isna().sum()):
            notes.append(f"Set aside {plural(totals, 'row')}: a subtotal, or an age that was not stated.")
        cells = cells.drop(columns=[name for name in cells if name in keys or name.removesuffix(" Code") in keys])
        cells, fips, level = cells[level.notna()], fips[level.notna()], level.dropna()

    cells = cells.drop(columns=named(cells.columns, _NOT_DATA))
    read = {name: found for name in cells if (found := read_numbers(cells[name]))}
    if not read:
        raise InputError("The table has no column of numbers beside the counties.")
    if text := [name for name in cells if name not in read and cells[name].notna().any()]:
        notes.append(f"Left out, because they are not numbers: {some(text)}.")
    for name, (numbers, flags) in read.items():
        unread = cells[name][np.isnan(numbers) & (flags == NONE)].dropna()
        if len(unread):
            notes.append(f"Read as missing: {plural(len(unread), 'cell')} of '{name}' with no usable number.")
    values, marks = _widen(read, fips, level)
    values, marks, merges = _merge_recoded(values, marks)
    return CountyTable(values, marks, (*notes, *merges))


def _find_keys(cells: pd.DataFrame, fips: pd.Series) -> list[str]:
    """Find the few columns that tell a county's rows apart."""

    def told_apart(keys: Collection[str]) -> int:
        spelled = [one_spelling(cells[name]) for name in keys]
        return len(pd.concat([fips, *spelled], axis=1, ignore_index=True).drop_duplicates())

    few = [name for name in cells if cells[name].nunique() <= MOST_LEVELS and not says(name, "(foot)?notes?|rate")]
    dividing = [name for name in few if says(name, _DIVIDES) and not is_population(name) and not says(name, "deaths")]
    keys: list[str] = []
    for name in dividing + [name for name in few if name not in dividing and read_numbers(cells[name]) is None]:
        if told_apart([*keys, name]) > told_apart(keys):
            keys.append(name)
    if repeats := len(cells) - told_apart(keys):
        raise InputError(
            f"{plural(repeats, 'row')} repeat a county with other values, and no column such as year, race or age "
            "tells them apart. Give one row a county, or one for each county and group."
        )
    return keys


def _name_levels(keys: pd.DataFrame) -> pd.Series:
    """Name each row's level; null for a subtotal or an unknown age."""
    parts = []
    for name in keys:
        part = one_spelling(keys[name])
        if says(name, "ages?"):
            ages = {label: f"{label} years" if label.isdigit() else label for label in part.dropna().unique()}
            part = part.map({label: age for label, age in ages.items() if read_age_band(age)} or ages).astype("str")
        parts.append(part)
    return parts[0].str.cat(parts[1:], sep=", ") if len(parts) > 1 else parts[0]


def _widen(
    read: dict[str, tuple[np.ndarray, np.ndarray]], fips: pd.Series, level: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    (county_at, codes), (level_at, levels) = pd.factorize(fips, sort=True), pd.factorize(level)
    if len(read) * len(levels) > MOST_COLUMNS:
        raise InputError(f"The table would have more than {MOST_COLUMNS:,} columns. Export fewer years or groups.")
    values, marks = {}, {}
    for name, (numbers, flags) in read.items():
        grid, why = np.full((len(levels), len(codes)), np.nan), np.zeros((len(levels), len(codes)), dtype=np.int8)
        grid[level_at, county_at], why[level_at, county_at] = numbers, flags
        highest, lowest = np.fmax.reduce(grid), np.fmin.reduce(grid)
        repeated = np.isfinite(grid).sum(axis=0) > 1
        # A value that is only repeated down a county's rows, such as its population, stays one column.
        if len(levels) == 1 or (repeated.any() and (highest == lowest)[repeated].all() and not why.any()):
            values[name], marks[name] = highest, why[0]
        else:
            wide = [f"{name} ({label})" for label in levels]
            values |= zip(wide, grid, strict=True)
            marks |= zip(wide, why, strict=True)
    index = pd.Index(codes, name="fips")
    return pd.DataFrame(values, index=index), pd.DataFrame(marks, index=index)


def _merge_recoded(values: pd.DataFrame, marks: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Add up the counts of a county's parts, and average the rest by population."""
    old = [code for code in RECODED if code in values.index]
    if not old:
        return values, marks, []
    populations = [name for name in values if is_population(name)]
    size = values[populations[0]] if populations else None
    additive = [name for name in values if name in populations or looks_like_count(values[name], size)]
    merged, reasons, notes = {}, {}, []
    for new in dict.fromkeys(RECODED[code] for code in old):
        former = [code for code in old if RECODED[code] == new]
        parts = values.loc[[code for code in (new, *former) if code in values.index]]
        parts = parts[parts.notna().any(axis=1)] if parts.notna().any(axis=None) else parts
        # Adding a part's residents without its deaths would lower the rate.
        if new in parts.index and (parts[additive].isna() & parts.loc[new, additive].notna()).any(axis=None):
            notes.append(f"Set aside {some(former)}, now part of {new}: it lacks counts that {new} has.")
            continue
        if size is None or not size[parts.index].sum() > 0:
            row = parts.loc[new].copy() if new in parts.index else parts.mean()
        else:
            weights = parts.notna().mul(size[parts.index], axis=0)
            row = (parts * weights).sum() / weights.sum()
        row[additive] = parts[additive].sum(skipna=False)
        merged[new], reasons[new] = row, marks.loc[parts.index].max().where(row.isna() | (len(parts) == 1), NONE)
        notes.append(f"{'Merged' if len(parts) > 1 else 'Recoded'} {some(former)} into {new}.")

    def replaced(table: pd.DataFrame, rows: dict[str, pd.Series]) -> pd.DataFrame:
        rest = table.drop(index=[*old, *rows], errors="ignore")
        return pd.concat([rest, pd.DataFrame(rows).T]).sort_index().rename_axis("fips") if rows else rest

    return replaced(values, merged), replaced(marks, reasons).astype(np.int8), notes
