"""Ratings as one long table, from a file laid out in any of the usual ways."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.cells import find_column, to_numbers
from ..text.prose import some
from .agreement import Ratings

MAX_VALUES = 200
MAX_CODERS = 10_000

_CODER = "coder|rater|annotator|reviewer|abstractor|judge|observer|reader|worker"
_NAMES = {
    "coder": rf"({_CODER})( ?(id|name|initials|number))?",
    "value": r"value|rating|answer|label|response|decision|verdict|score|category",
    "code": r"code( ?name)?|variable|question|theme",
    "batch": r"batch( ?(id|name|number))?",
    "round": r"round( ?number)?",
    "record": r"(.* )?(id|key)|(record|item|unit|subject|case|doc|document|narrative|incident|person|row)"
    r" ?(id|no|number)?|index|no|number|column 1|unnamed 0",
}
_A_CODER = rf"(?P<coder>(?:{_CODER})[ _.-]?(?:\d+|[a-z]))"
_CODER_AND_CODE = (rf"(?i){_A_CODER}[ _.:-]+(?P<code>.+)", rf"(?i)(?P<code>.+?)[ _.:-]+{_A_CODER}")
_NOT_A_CODE = r"id|name|initials|notes|comments?|text|date|time(stamp)?|year"
_NOT_A_CODER = (
    rf"{_NOT_A_CODE}|note|gold|sex|gender|age|race|manner|site|state|county"
    r"|(.* )?(consensus|final|adjudicated|resolved|majority|(dis)?agree(d|ment)?|(mis)?match)( .*)?"
)
_GAPS = {"", "nat", "na", "n/a", "nan", "null", "<na>", "-", "--", "–", "—"}
_SHEET_ERROR = r"#(n/a|[a-z/0]+[!?])"
_SAME = dict.fromkeys(("yes", "y", "true", "present"), "1") | dict.fromkeys(("no", "n", "false", "absent"), "0")


@dataclass(frozen=True, eq=False)
class LongTable:
    """Ratings, and how their file was understood."""

    table: pd.DataFrame
    """A row a rating: record, coder, value, and whichever of code, batch and round are known."""
    notes: tuple[str, ...] = ()


def to_long(frame: pd.DataFrame, *, roles: Mapping[str, str] | None = None, coders: Sequence[str] = ()) -> LongTable:
    """Recognise a column a coder, a column a coder and code, or long form.

    `roles` names the record, coder, value or code column where its name doesn't say. `coders` keeps only these.
    """
    given = {role: find_column(frame.columns, name) for role, name in (roles or {}).items()}
    free = [name for name in frame.columns if name not in given.values()]
    named = {
        role: [given[role]] if role in given else [name for name in free if re.fullmatch(pattern, _spaced(name))]
        for role, pattern in _NAMES.items()
    }
    named["record"] = [name for name in named["record"] if name not in named["coder"] + named["batch"]]
    if "coder" in given or _is_long(frame, named):
        table, note = _from_long(frame, named, coders)
    else:
        table, note = _from_wide(frame, named, coders)
    table["value"] = _comparable(table["value"])
    table = table.dropna(subset="value") if table["value"].hasnans else table
    if "round" in table:
        table["round"] = to_numbers(table["round"].astype("str").str.replace(r"(?i)^round\s*", "", regex=True))
    if table.empty:
        raise InputError("The file holds no ratings. Check that they are below the coders' names.")
    if blank := [name for name in table if table[name].hasnans]:
        raise InputError(f"Some ratings have no {blank[0]}{' number' * (blank[0] == 'round')}. Fill in every row.")
    if len(table["coder"].cat.categories) > MAX_CODERS:
        raise InputError(f"There are more than {MAX_CODERS:,} coders. Check which column names them (--coder).")
    return LongTable(table, (f"{note} Different answers given: {len(table['value'].cat.categories):,}.",))


def keep_coders(table: pd.DataFrame, coders: Sequence[str]) -> pd.DataFrame:
    """Keep the ratings by these coders, in any letter case; or all, if none is named."""
    spelled = {str(name).casefold(): name for name in table["coder"].unique()}
    if unknown := [name for name in coders if name.casefold() not in spelled]:
        raise InputError(f"No rating is by a coder named {unknown[0]!r}.")
    return table[table["coder"].isin([spelled[name.casefold()] for name in coders])] if coders else table


def as_of_round(table: pd.DataFrame, round: float) -> pd.DataFrame:
    """Give each coder's ratings as they stood after a round: a recoding replaces the earlier answer."""
    keys = [name for name in ("record", "coder", "code", "batch") if name in table]
    earlier = table[table["round"] <= round].sort_values("round", kind="stable")
    return earlier.drop_duplicates(keys, keep="last").assign(round=round)


def encode(table: pd.DataFrame) -> tuple[Ratings, list[str]]:
    """Number one code's ratings, and name its coders. A record that comes up in two batches counts in each."""
    records = pd.factorize(table["record"])[0]
    if "batch" in table:
        batches, distinct = pd.factorize(table["batch"])
        records = pd.factorize(records * len(distinct) + batches)[0]
    (coders, names), (values, kinds) = pd.factorize(table["coder"]), pd.factorize(table["value"])
    if len(kinds) > MAX_VALUES:
        raise InputError(
            f"The ratings take more than {MAX_VALUES} different values. If a column holds ids or comments, name the "
            "coders' columns with --coders, or the id with --record."
        )
    numbers = pd.to_numeric(np.asarray(kinds, object), errors="coerce").astype(float)
    if not np.isfinite(numbers).all():
        return Ratings(records, coders, values), list(names)
    return Ratings(records, coders, numbers.argsort().argsort()[values], np.sort(numbers)), list(names)


def _spaced(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def _is_long(frame: pd.DataFrame, named: dict[str, list[str]]) -> bool:
    """Tell a column that names each row's coder from one that holds a coder's answers, as in id, abstractor, lead."""
    if len(named["coder"]) != 1 or not (named["record"] or len(frame.columns) > 2):
        return False
    if named["value"] or named["code"] or not named["record"] or frame.duplicated(named["record"]).any():
        return True
    return all(_values(frame[name]) != _values(frame[named["coder"][0]]) for name in _unnamed(frame, named))


def _unnamed(frame: pd.DataFrame, named: dict[str, list[str]]) -> list[str]:
    return [name for name in frame.columns if not any(name in names for names in named.values())]


def _from_long(frame: pd.DataFrame, named: dict[str, list[str]], coders: Sequence[str]) -> tuple[pd.DataFrame, str]:
    if not named["value"] and named["code"]:
        named = named | {"value": named["code"], "code": []}
    if len(named["record"]) > 1:  # An id that never repeats numbers the file's rows, not its records.
        named = named | {"record": [name for name in named["record"] if not frame[name].is_unique] or named["record"]}
    if not named["record"] and len(others := _unnamed(frame, named)) == 1:
        named = named | {"record": others}
    for role, unclear in (("record", not named["record"]), ("value", len(named["value"]) > 1)):
        if unclear:
            raise InputError(f"This file has a row for each rating, but which column is the {role}? Give --{role}.")
    # With no column named for the value, each of the others holds the answers on one code.
    answers = named["value"] or [
        name for name in _unnamed(frame, named) if not re.fullmatch(_NOT_A_CODE, _spaced(name))
    ]
    if not answers:
        raise InputError("This file has a row for each rating, but which column is the value? Give --value.")
    record = frame.groupby([_same_spelling(frame[name]) for name in named["record"]], sort=False).ngroup()
    table = pd.DataFrame({"record": record})
    for role in ("coder", "code", "batch", "round"):
        if named[role]:
            table[role] = _same_spelling(frame[named[role][0]])
    if len(answers) == 1:
        table["value"] = frame[answers[0]]
    else:
        table = pd.concat([table.assign(code=name, value=frame[name].astype("str")) for name in answers])
    read = ", ".join(
        f"{role} from {' + '.join(names)}"
        for role, names in (named | {"value": [_first_few(answers)]}).items()
        if names
    )
    return _once_each(keep_coders(table, coders)), f"Read as a row for each rating: {read}."


def _once_each(table: pd.DataFrame) -> pd.DataFrame:
    table = table.dropna(subset="value")
    keys = [name for name in table if name != "value"]
    if not table.duplicated(keys).any():
        return table
    table = table.assign(value=_comparable(table["value"])).dropna(subset="value").drop_duplicates()
    if (twice := table.duplicated(keys)).any():
        raise InputError(
            f"A coder gave one record two different ratings, first in row {twice.idxmax() + 1} of the data. Remove "
            "one, add a `round` column, or name the column that tells them apart (--record or --code)."
        )
    return table


def _from_wide(frame: pd.DataFrame, named: dict[str, list[str]], coders: Sequence[str]) -> tuple[pd.DataFrame, str]:
    groups = {role: named[role][0] for role in ("code", "batch", "round") if len(named[role]) == 1}
    rest = [name for name in frame.columns if name not in (*groups.values(), *named["record"])]
    paired = {
        name: match.group("coder", "code")
        for pattern in reversed(_CODER_AND_CODE)
        for name in rest
        if (match := re.fullmatch(pattern, name)) and not re.fullmatch(_NOT_A_CODE, _spaced(match["code"]))
    }
    if coders:
        columns = list(dict.fromkeys(find_column(frame.columns, name) for name in coders))
    elif len(paired) > 1:
        columns = list(paired)
    else:
        columns = _coder_columns(frame, rest)
        _refuse_other_layouts(frame, named, columns)
    if len(columns) < 2:
        raise InputError(
            "Agreement needs two or more coders, and this file has ratings from one coder at most. Give a column for "
            "each coder, or the columns record, coder and value."
        )
    by_code = "code" not in groups and all(name in paired for name in columns)
    by_code = by_code and len({paired[name][1] for name in columns}) < len(columns)
    rows, places = np.tile(np.arange(len(frame)), len(columns)), np.repeat(np.arange(len(columns)), len(frame))
    ids = [name for name in named["record"] if name not in columns]
    # Only rounds return to a record. Otherwise each row is one, whatever its id.
    records = frame.groupby(ids, dropna=False).ngroup().to_numpy()[rows] if ids and "round" in groups else rows
    table = pd.DataFrame(
        {
            "record": records,
            "coder": pd.Categorical([paired[name][0] if by_code else name for name in columns])[places],
            "value": pd.concat([frame[name].astype("str") for name in columns], ignore_index=True),
            **({"code": pd.Categorical([paired[name][1] for name in columns])[places]} if by_code else {}),
            **{role: _same_spelling(frame[name]).array[rows] for role, name in groups.items()},
        }
    )
    left_out = [name[:40] for name in frame.columns if name not in (*columns, *groups.values())]
    note = f"Read as a column for each coder{' and code' * by_code}: {_first_few(columns)}."
    return table, f"{note} Left out: {_first_few(left_out)}." if left_out else note


def _refuse_other_layouts(frame: pd.DataFrame, named: dict[str, list[str]], columns: list[str]) -> None:
    """Stop where taking each column for a coder would compare things that aren't coders."""
    keys = [name for role in ("record", "code", "batch", "round") for name in named[role]]
    if named["record"] and (len(columns) < 2 or set(columns) & set(named["value"])) and frame.duplicated(keys).any():
        raise InputError("This file seems to have a row for each rating, but which column is the coder? Give --coder.")
    for split in (str.partition, str.rpartition):
        firsts, lasts = ({split(_spaced(name), " ")[end] for name in columns} - {""} for end in (0, 2))
        if min(len(firsts), len(lasts)) > 1 and len(firsts) * len(lasts) == len(columns):
            raise InputError(
                f"The columns {_first_few(columns)} seem to pair coders with codes, but which is which? Name them like "
                "coder1_debt, or give one code's columns with --coders."
            )


def _values(cells: pd.Series) -> set[str | None]:
    return {_meaning(cell) for cell in cells.unique().tolist() if cell is not None} - {None}


def _coder_columns(frame: pd.DataFrame, names: list[str]) -> list[str]:
    """Tell coders from ids and comments: by name if names say, or else as the columns that use the same values."""
    if len(called := [name for name in names if re.fullmatch(_A_CODER, name, re.IGNORECASE)]) > 1:
        return called
    names = [name for name in names if not re.fullmatch(_NOT_A_CODER, _spaced(name))]
    values = {name: _values(frame[name]) for name in names}
    names = [name for name in names if values[name]]
    users = Counter(value for name in names for value in values[name])
    alike = [name for name in names if 2 * sum(users[value] > 1 for value in values[name]) >= len(values[name])]
    # A coder who uses values that nobody else does still repeats them, which an id never does.
    alike += [
        name
        for name in names
        if 2 * len(values[name]) <= frame[name].count() and any(users[value] > 1 for value in values[name])
    ]
    return [name for name in names if name in alike or not alike]


def _same_spelling(cells: pd.Series) -> pd.Series:
    """Make "Ana" and "ANA ", or 7 and "007", one value, under the spelling that comes first."""
    codes, distinct = pd.factorize(cells)
    text = pd.Series(distinct).astype("str").str.strip()
    plain = text.str.normalize("NFKC").str.lower().str.replace(r"\s+", " ", regex=True).str.rstrip(".")
    same, _ = pd.factorize(plain.str.replace(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", regex=True))
    first = text[~pd.Series(same).duplicated()]
    return pd.Series(pd.Categorical.from_codes(np.append(same, -1)[codes], first), cells.index, name=cells.name)


def _comparable(cells: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(cells)
    same, kinds = pd.factorize(np.array([_meaning(cell) for cell in distinct.tolist()], object))
    return pd.Series(pd.Categorical.from_codes(np.append(same, -1)[codes], kinds), cells.index)


def _meaning(cell: object) -> str | None:
    """Make "Yes", "TRUE", "1" and "1.0" one value, and "NA" a gap."""
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).casefold().split()).removesuffix(".")
    if re.fullmatch(r"[+-]?\d+([.,]\d+)?(e[+-]?\d+)?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return None if text in _GAPS or re.fullmatch(_SHEET_ERROR, text) else _SAME.get(text, text)


def _first_few(names: Sequence[str]) -> str:
    return some([name[:40] for name in names], most=12)
