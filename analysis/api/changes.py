"""Asking what differs between groups, and what has changed over the years."""

from ..released import Released
from ..study.study import StudyLike, open_study
from ..views import contrasts, trends
from .questions import Columns, Filters, Words, as_on, as_subject, as_where


def differences(
    study: StudyLike,
    *,
    on: Columns,
    level: str | None = None,
    where: Filters = None,
    adjust_length: bool = True,
    exclude_unknown: bool = False,
) -> Released:
    """Compare `level` of the first column with its reference for every topic, controlling false discoveries."""
    return contrasts.differences(
        open_study(study),
        on=as_on(on),
        level=level,
        where=as_where(where),
        adjust_length=adjust_length,
        exclude_unknown=exclude_unknown,
    )


def paperwork(
    study: StudyLike,
    *,
    on: Columns,
    level: str | None = None,
    topic: int | None = None,
    concept: str | None = None,
    words: Words = None,
    where: Filters = None,
    exclude_unknown: bool = False,
) -> Released:
    """Give one odds ratio raw, then adjusted in turn for other columns, length, missing narratives and site."""
    subject = as_subject(topic, concept, words)
    return contrasts.paperwork(
        open_study(study),
        subject=subject,
        on=as_on(on),
        level=level,
        where=as_where(where),
        exclude_unknown=exclude_unknown,
    )


def trend(
    study: StudyLike,
    *,
    topic: int | None = None,
    concept: str | None = None,
    words: Words = None,
    split: str | None = None,
    where: Filters = None,
    adjust_length: bool = True,
    constant_sites: bool = False,
) -> Released:
    """Give the share of narratives that mention a subject in each year, for each level of `split`."""
    subject = as_subject(topic, concept, words)
    return trends.trend(
        open_study(study),
        subject=subject,
        split=split,
        where=as_where(where),
        adjust_length=adjust_length,
        constant_sites=constant_sites,
    )


def movers(
    study: StudyLike, *, where: Filters = None, adjust_length: bool = True, constant_sites: bool = False
) -> Released:
    """Compare the last third of the years with the first, for every topic and concept."""
    return trends.movers(
        open_study(study), where=as_where(where), adjust_length=adjust_length, constant_sites=constant_sites
    )
