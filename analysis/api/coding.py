"""Coder agreement, and what a study's coding has found."""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from ..coding.agreement import Scale
from ..coding.ratings import keep_coders, to_long
from ..errors import InputError
from ..released import RecordLevel, Released, Source
from ..study.access_log import note
from ..study.study import Study, StudyLike, open_study
from ..views.coding import agreement as views

if TYPE_CHECKING:
    from .questions import Filters

# A study's views are imported where they are used, so that a file of ratings doesn't wait for them.


def agreement(
    ratings: pd.DataFrame | Study | str | PathLike[str],
    *,
    by: str | Iterable[str] = (),
    coders: str | Iterable[str] = (),
    scale: Scale = "nominal",
    each_coder: bool = False,
    record: str | None = None,
    coder: str | None = None,
    value: str | None = None,
    code: str | None = None,
) -> Released:
    """Measure agreement on each code in a file or frame of ratings, wide or long, or in a study's own coding.

    `by` splits by "batch" or "round", `coders` keeps only these, and `each_coder` lists the coders instead, most
    discrepant first. `record`, `coder`, `value` and `code` name columns whose names don't say what they are; for a
    study, `code` keeps one code.
    """
    named = {"record": record, "coder": coder, "value": value, "code": code}
    roles, kept = {role: name for role, name in named.items() if name}, _listed(coders)
    if isinstance(ratings, pd.DataFrame):
        long = to_long(ratings.rename(columns=str).reset_index(drop=True), roles=roles, coders=kept)
        rated = views.Rated(long.table, Source("ratings"), long.notes)
    elif isinstance(ratings, Study) or Path(ratings).expanduser().is_dir():
        from ..views.coding.team import study_ratings

        if roles.keys() - {"code"}:
            raise InputError(f"--{next(iter(roles))} names a file's column. For a study, leave it out.")
        rated = study_ratings(open_study(ratings), code=code)
        rated = replace(rated, table=keep_coders(rated.table, kept))
    else:
        rated = views.read_ratings(Path(ratings), roles=roles, coders=kept)
    return views.coders(rated, by=_listed(by)) if each_coder else views.agreement(rated, by=_listed(by), scale=scale)


def count(
    study: StudyLike,
    *,
    code: str | None = None,
    by: str | None = None,
    periods: int | None = None,
    where: "Filters" = None,
    sample: int | None = None,
    width: float | None = None,
) -> Released:
    """Give a code's corrected share and count from its newest sample, or the one with this batch number.

    `periods` pools years. `width` adds a note on the reviews needed for an interval this many points wide.
    """
    from ..views.coding.count import corrected_count, plan_reviews
    from .questions import as_where

    opened = open_study(study)
    result = corrected_count(opened, code=code, sample=sample, by=by, periods=periods, where=as_where(where))
    if width is None:
        return result
    more, sentence = plan_reviews(opened, code=code, sample=sample, width=width)
    return result.described(notes=(sentence,), reviews_to_draw=more)


def codebook(study: StudyLike, *, all_versions: bool = False) -> Released:
    """List the code sheets in use, or every version of every one."""
    from ..views.coding.codebook import codebook

    return codebook(open_study(study), all_versions=all_versions)


def answers(study: StudyLike) -> RecordLevel:
    """Give every coder's answer on every record, outside practice. This is as restricted as the records are."""
    from ..views.coding.records import answers

    opened = open_study(study)
    result = answers(opened)
    note(opened, "Exported coders' answers", f"{len(result.table):,} answers")
    return result


def _listed(names: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, names.split(",") if isinstance(names, str) else map(str, names))))
