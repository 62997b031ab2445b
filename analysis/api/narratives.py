"""Asking a study about its narratives."""

from typing import TYPE_CHECKING

from ..released import RecordLevel, Released
from ..study.access_log import note
from ..study.labels import edit_topic
from ..study.study import StudyLike, open_study
from ..views import prevalence as prevalence_views
from ..views.regression import regression
from ..views.topics import topic_weights, topic_words
from .questions import Columns, Filters, Words, as_on, as_subject, as_where

if TYPE_CHECKING:
    from ..views.heatmap import Measure, Rows


def topics(study: StudyLike) -> Released:
    """List each topic's 25 words."""
    return topic_words(open_study(study))


def label(study: StudyLike, topic: int, text: str) -> None:
    """Name a topic. The name lasts as long as the model does; an empty one restores the automatic label."""
    edit_topic(open_study(study), topic, "label", text)


def weights(study: StudyLike) -> RecordLevel:
    """Give every record's weight on every topic. This is as restricted as the records are."""
    opened = open_study(study)
    result = topic_weights(opened)
    note(opened, "Exported topic weights", f"{len(result.table):,} records")
    return result


def prevalence(
    study: StudyLike,
    *,
    by: str,
    topic: int | None = None,
    concept: str | None = None,
    words: Words = None,
    where: Filters = None,
    adjust_length: bool = False,
) -> Released:
    """Give the share of each group's narratives that mention a subject, or each topic if none is named."""
    subject = None if topic is None and concept is None and words is None else as_subject(topic, concept, words)
    return prevalence_views.prevalence(
        open_study(study), by=by, subject=subject, where=as_where(where), adjust_length=adjust_length
    )


def heatmap(
    study: StudyLike,
    *,
    by: str = "manner",
    where: Filters = None,
    measure: "Measure" = "ratio",
    adjust_length: bool = True,
    rows: "Rows" = "distinctive",
    search: str = "",
) -> Released:
    """Give the heatmap page's table, in its clustered order."""
    from ..views.heatmap import heatmap  # Clustering is slow to import, and no other question here needs it.

    return heatmap(
        open_study(study),
        by=by,
        where=as_where(where),
        measure=measure,
        search=search,
        adjust_length=adjust_length,
        rows_shown=rows,
    )


def regress(
    study: StudyLike,
    *,
    on: Columns,
    topic: int | None = None,
    concept: str | None = None,
    words: Words = None,
    where: Filters = None,
    adjust_length: bool = True,
    exclude_unknown: bool = False,
) -> Released:
    """Regress mentions of a subject on columns. `on` lists them, or maps each to its reference level or None."""
    return regression(
        open_study(study),
        subject=as_subject(topic, concept, words),
        on=as_on(on),
        where=as_where(where),
        adjust_length=adjust_length,
        exclude_unknown=exclude_unknown,
    )
