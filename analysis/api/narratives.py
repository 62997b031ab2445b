"""Asking a study about its narratives."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ..released import RecordLevel, Released
from ..study.labels import label_topic
from ..study.study import StudyLike, open_study
from ..views import prevalence as prevalence_views
from ..views.regression import regression
from ..views.topics import topic_weights, topic_words
from .questions import Filters, Words, as_subject, as_where

if TYPE_CHECKING:
    from ..views.heatmap import Measure


def topics(study: StudyLike) -> Released:
    """List each topic's 25 words."""
    return topic_words(open_study(study))


def label(study: StudyLike, topic: int, text: str) -> None:
    """Name a topic. The name lasts as long as the model does; an empty one restores the automatic label."""
    label_topic(open_study(study), topic, text)


def weights(study: StudyLike) -> RecordLevel:
    """Give every record's weight on every topic. This is as restricted as the records are."""
    return topic_weights(open_study(study))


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
    all_topics: bool = False,
    search: str = "",
) -> Released:
    """Give the heatmap page's table, in its clustered order."""
    from ..views.heatmap import heatmap  # Clustering is slow to import, and no other question here needs it.

    options = {"adjust_length": adjust_length, "all_topics": all_topics}
    return heatmap(open_study(study), by=by, where=as_where(where), measure=measure, search=search, **options)


def regress(
    study: StudyLike,
    *,
    on: str | Iterable[str] | Mapping[str, object],
    topic: int | None = None,
    concept: str | None = None,
    words: Words = None,
    where: Filters = None,
    adjust_length: bool = True,
    exclude_unknown: bool = False,
) -> Released:
    """Regress mentions of a subject on columns. `on` lists them, or maps each to its reference level or None."""
    references = on if isinstance(on, Mapping) else dict.fromkeys([on] if isinstance(on, str) else on)
    return regression(
        open_study(study),
        subject=as_subject(topic, concept, words),
        on=tuple((name, None if level is None else str(level)) for name, level in references.items()),
        where=as_where(where),
        adjust_length=adjust_length,
        exclude_unknown=exclude_unknown,
    )
