"""Approving words, and making a published study."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..errors import InputError
from ..progress import Progress, silent
from ..released import Released
from ..study.access_log import account
from ..study.concepts import name_for
from ..study.narratives import Narratives
from ..study.study import Study, StudyLike, folder_of, open_study
from ..views import approval
from ..views.approval_again import as_listed
from .questions import Filters, Words, as_entries, as_names, as_where

_LONGEST_TITLE = 120


def approve(
    study: StudyLike,
    *,
    all: bool = False,
    topics: Iterable[int] = (),
    concepts: Iterable[str] = (),
    without: Words = None,
    withdraw: bool = False,
) -> Released:
    """List the words and labels that publishing would show, after approving those chosen (or withdrawing them).

    Words named in `without` are left out of what is approved. What an earlier approval left out stays out.
    """
    opened = open_study(study)
    named: list[int | str] = [*topics, *(name_for(opened, concept) for concept in concepts)]
    chosen = list(approval.proposals(opened)) if all else named
    if (without or withdraw) and not chosen:
        raise InputError("Say which topics or concepts that is for, or that it is for all.")
    wordings = dict.fromkeys(chosen) if withdraw else as_listed(opened, chosen, without=as_entries(without) or ())
    approval.approve(opened, wordings, by=account())
    return approval.approval_list(opened)


def publish(
    study: StudyLike,
    out: StudyLike,
    *,
    title: str = "",
    tables: Iterable[str | Sequence[str]] | None = None,
    where: Filters = None,
    public: Iterable[str] = (),
    without_rare: bool = False,
    again: bool = False,
    by: str = "",
    progress: Progress = silent,
) -> Released:
    """Write a published study and its clearance log to the folder `out`, and sum up each table.

    Each of `tables` names one to three columns. `public` names the county tables that may be published whole.
    `without_rare` leaves out the records at rare levels. `again` allows other numbers than the last publication had.
    """
    from ..publishing.release import write_published

    opened = open_study(study)
    chosen = None if tables is None else [_columns(opened, table) for table in tables]
    if len(title := " ".join(title.split())) > _LONGEST_TITLE:
        raise InputError(f"A title can have at most {_LONGEST_TITLE} characters.")
    return write_published(
        replace(opened, settings=opened.settings.model_copy(update={"title": title})) if title else opened,
        folder_of(out),
        tables=chosen,
        where=as_where(where),
        public=as_names(public),
        without_rare=without_rare,
        again=again,
        by=by or account(),
        progress=progress,
    ).summary


def _columns(study: Study, table: str | Sequence[str]) -> Sequence[str]:
    return study.part(Narratives).factors.split(table) if isinstance(table, str) else table
