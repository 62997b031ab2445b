"""Finding the column that says whose text a row is. Missing one would put a person on both sides of a split."""

import re
from collections.abc import Callable, Iterable

import pandas as pd

from ..text.cells import plain_name

_PERSON = re.compile(
    r"(subject|subj|participant|patient|person|user|author|speaker|respondent|client|interviewee|decedent|victim)"
    r"(id|name|no|num|number|code)?"
)
_PERHAPS = (
    re.compile(r"group|groupid|p?id|mrn"),
    re.compile(r"(case|incident|record|study)(id|no|number)"),
    re.compile(r"(transcript|interview|conversation|dialogue|session)id"),
)
_FEWEST = 20


def person_like(names: Iterable[str]) -> list[str]:
    """List the columns whose names could mean a person, the likeliest first."""
    plain = {name: plain_name(name) for name in names}
    return [name for pattern in (_PERSON, *_PERHAPS) for name in plain if pattern.fullmatch(plain[name])]


def person_column(names: Iterable[str], read: Callable[[str], pd.Series]) -> str:
    """Name the column of people, or give ""."""
    few = []
    for name in person_like(names):
        cells, certain = read(name), _PERSON.fullmatch(plain_name(name))
        # "speaker" may hold only a role, "group" may mean case or control, and an id that never repeats joins nothing.
        if cells.nunique() >= _FEWEST and (certain or cells.nunique() < cells.count()):
            return name
        few += [name] if certain else []
    return few[0] if few else ""
