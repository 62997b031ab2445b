"""A file of records, read into ids, narratives and the columns to group them by."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..text.cells import UNKNOWN, find_column, plain_name
from . import nvdrs
from .choices import ROLES, RecordChoices
from .columns import identifies, propose_id, propose_roles, propose_text
from .formats import as_text
from .ids import make_ids, match_rows
from .levels import Factor, make_factor
from .placeholders import without_placeholders
from .tables import TableFile

MAX_LEVELS = 100
"""A column with more distinct values than this groups records only if it has a role or is kept by name."""
MAX_CHOSEN_LEVELS = 10_000
TOO_VARIED = "has too many distinct values to group by"
_LONGEST_LEVEL = 150
SAMPLE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Records:
    """One row a death, in the file's order."""

    ids: pa.Array
    narratives: pa.Table | None
    """A string column for each narrative, null where it is empty or a placeholder; None if they were stored instead."""
    factors: pd.DataFrame
    """A categorical for each column that can group: roles first, no nulls, levels in display order."""
    sources: dict[str, str]
    """The file's column behind each factor."""
    choices: RecordChoices
    """The choices with every proposal filled in."""
    report: dict[str, Any]
    """Counts only: the rows read and set aside, the narratives missing, and why columns were left out."""
    groupings: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each factor, the level of each value in the file."""


def read_records(
    choices: RecordChoices, *, rows: int | None = None, store: Callable[[pa.Table], None] | None = None
) -> Records:
    """Read a file of records, or its first `rows`, proposing whatever `choices` leaves open.

    With `store`, a whole file's narratives are handed to it, in order, and are not kept.
    """
    file = TableFile(choices.file)
    second = TableFile(choices.narratives_file) if choices.narratives_file else None
    head = file.read(file.names, rows=SAMPLE_ROWS).table
    choices = _resolve(choices, head, second)
    sources, left_out = _groupable(choices, head)
    own_text = [name for name in choices.text if second is None or name not in second.names]
    plain = list(dict.fromkeys([*own_text, *choices.id]))
    coded = [name for name in dict.fromkeys(sources.values()) if name not in plain]
    tallies = {name: Counter[str]() for name in choices.text}

    def without_text(part: pa.Table) -> pa.Table:
        if store is None or second is not None:
            return part
        store(_narratives(part, tallies))
        # Blanked and not dropped, since Arrow forgets how many rows a table with no columns has.
        needed = {*choices.id, *sources.values()}
        return pa.table({name: part[name] if name in needed else pa.nulls(len(part)) for name in part.column_names})

    cells = file.read([*plain, *coded], coded=coded, rows=rows, keep=without_text)
    table = cells.table

    ids = make_ids(table, choices.id, file=file.path.name)
    report: dict[str, Any] = {
        "rows_read": len(ids) + sum(cells.set_aside.values()),
        "set_aside": cells.set_aside,
        "records": len(ids),
        "whole_file": cells.whole,
    }
    narratives = None
    if second is not None:
        joined, report["narratives_without_record"] = _join(table, second, choices, None if cells.whole else rows)
        narratives = _narratives({name: table[name] for name in own_text} | joined, tallies)
        if store is not None:
            store(narratives)
    elif store is None:
        narratives = _narratives(table, tallies)
    report["narratives"] = {name: dict(tally) for name, tally in tallies.items()}

    factors = {}
    for name, column in sources.items():
        factor = _factor(table[column], name, column, choices)
        if reason := _unfit(factor, column, choices):
            left_out[column] = reason
        else:
            factors[name] = factor
    report["columns_left_out"] = {name: left_out[name] for name in file.names if name in left_out}
    return Records(
        ids=ids,
        narratives=None if store else narratives,
        factors=pd.DataFrame({name: factor.values for name, factor in factors.items()}, index=pd.RangeIndex(len(ids))),
        sources={name: sources[name] for name in factors},
        choices=choices,
        report=report,
        groupings={name: factor.grouping for name, factor in factors.items()},
    )


def _resolve(choices: RecordChoices, head: pa.Table, second: TableFile | None) -> RecordChoices:
    """Fill in the proposals, and spell every column as the file does."""
    names = head.column_names
    both = list(dict.fromkeys([*(second.names if second else []), *names]))

    def found(wanted: tuple[str, ...], among: list[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(find_column(among, name) for name in wanted))

    text = found(choices.text, both) or propose_text(
        second.read(second.names, rows=SAMPLE_ROWS).table if second else head
    )
    return choices.model_copy(
        update={
            "text": text,
            "id": () if choices.number_rows else found(choices.id, names) or propose_id(names),
            "roles": propose_roles([name for name in names if name not in text], choices.roles),
            "preset": choices.preset if choices.preset != "auto" else "nvdrs" if nvdrs.is_export(both) else "none",
            "keep": found(choices.keep, names),
            "leave_out": found(choices.leave_out, names),
        }
    )


def _groupable(choices: RecordChoices, head: pa.Table) -> tuple[dict[str, str], dict[str, str]]:
    """Name the factors worth reading, each with its column, and say why the other columns are not."""
    sources = {role: column for role, column in choices.roles.items() if column and column not in choices.leave_out}
    used = {*choices.text, *choices.id, *sources.values()}
    left_out = {}
    for name in head.column_names:
        if name in used and plain_name(name) != "fips":
            continue
        if name in choices.leave_out:
            left_out[name] = "was not wanted"
        elif name not in choices.keep and (reason := identifies(name, head[name])):
            left_out[name] = reason
        elif not _may_vary(name, choices) and pc.count_distinct(as_text(head[name])).as_py() > 3 * MAX_LEVELS:
            left_out[name] = TOO_VARIED
        else:
            sources[
                f"{name} (file)" if plain_name(name) in ROLES else "fips" if plain_name(name) == "fips" else name
            ] = name
    for name in choices.levels:
        find_column({*sources, *sources.values(), *left_out}, name)
    return sources, left_out


def _may_vary(column: str, choices: RecordChoices) -> bool:
    return column in choices.keep or column in choices.roles.values() or "fips" in plain_name(column)


def _factor(cells: pa.ChunkedArray, name: str, column: str, choices: RecordChoices) -> Factor:
    if not pa.types.is_dictionary(cells.type):  # Part of the id as well.
        cells = pc.dictionary_encode(pc.fill_null(as_text(cells), ""))
    # A column named like a role that it doesn't have must not take that role's regrouping.
    known_as = {plain_name(name), *({plain_name(column)} - {*ROLES})}
    chosen = next((levels for key, levels in choices.levels.items() if plain_name(key) in known_as), {})
    role = name if name in ROLES else ""
    return make_factor(
        cells, column=column, role=role, chosen=chosen, preset=choices.preset, age_bands=choices.age_bands
    )


def _unfit(factor: Factor, column: str, choices: RecordChoices) -> str:
    """Say why a column can't group records after all. Free text never can: its levels would be the records."""
    levels = factor.sizes
    if list(levels) == [UNKNOWN]:
        return "is empty"
    if max(map(len, levels)) > _LONGEST_LEVEL:
        return "holds free text"
    if _may_vary(column, choices):
        return TOO_VARIED if len(levels) > MAX_CHOSEN_LEVELS else ""
    known = len(factor.values) - levels.get(UNKNOWN, 0)
    return TOO_VARIED if len(levels) > min(MAX_LEVELS, max(known / 2, 5)) else ""


def _join(
    table: pa.Table, second: TableFile, choices: RecordChoices, limit: int | None
) -> tuple[dict[str, pa.ChunkedArray], int]:
    """Fetch each record's narratives from the second file, and count those that belong to no record."""
    theirs = {plain_name(name): name for name in second.names}
    key = {name: theirs[plain_name(name)] for name in choices.id if plain_name(name) in theirs}
    if not key:
        raise InputError(f"{second.path.name} has no id column in common with the records. Choose one (--id).")
    text = [name for name in choices.text if name in second.names]
    other = second.read(list(dict.fromkeys([*key.values(), *text])), rows=limit).table
    rows = match_rows(table, other, key, files=(choices.file.name, second.path.name))
    if rows.null_count == len(rows) and limit is None:
        raise InputError(f"No id in {second.path.name} matches a record's. Check that the files are of one export.")
    joined = {name: as_text(other[name]).cast(pa.large_string()).take(rows) for name in text}
    return joined, other.num_rows - (len(rows) - rows.null_count)


def _narratives(texts: pa.Table | Mapping[str, pa.ChunkedArray], tallies: Mapping[str, Counter[str]]) -> pa.Table:
    """Blank the placeholders in the columns that `tallies` names, and add their counts to it."""
    columns = {}
    for name, tally in tallies.items():
        cells = texts[name]
        columns[name] = without_placeholders(as_text(cells).cast(pa.large_string()))
        missing = columns[name].null_count
        tally.update(text=len(cells) - missing, placeholder=missing - cells.null_count, empty=cells.null_count)
    return pa.table(columns)
