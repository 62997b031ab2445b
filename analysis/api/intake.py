"""Asking a study how complete its records are."""

from typing import Literal

from ..errors import InputError
from ..released import Released
from ..study.study import StudyLike, open_study
from ..views import quality as views
from ..views.statement import statement, write_section
from .questions import Filters, as_where

Check = Literal["rows", "missing", "lengths", "sites"]


def quality(study: StudyLike, *, check: Check | None = None, by: str | None = None, where: Filters = None) -> Released:
    """Give one table of the data quality page: `rows` unless told, or `lengths` if there is a column to group `by`."""
    opened, check = open_study(study), check or ("lengths" if by else "rows")
    if (check == "lengths") != bool(by):
        raise InputError("Lengths need a column to group by (--by), and the other checks take none.")
    if by:
        return views.lengths(opened, by=by, where=as_where(where))
    if check == "sites":
        return views.sites(opened, where=as_where(where))
    if check not in ("rows", "missing"):
        raise InputError(f"There is no check {check!r}. Choose rows, missing, lengths or sites.")
    if where:
        raise InputError(f"The {check} check is about whole files, so it takes no filter.")
    return views.rows(opened) if check == "rows" else views.missing(opened)


def data_statement(study: StudyLike) -> Released:
    """Give the data statement, a row a section. Its `finding` is the short form."""
    return statement(open_study(study))


def write_statement(study: StudyLike, section: str, text: str) -> None:
    """Put your own words in a section of the data statement; empty text removes them."""
    write_section(open_study(study), section, text)
