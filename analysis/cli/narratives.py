"""Commands that ask a study about its narratives."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..api import narratives as api
from ..study.files import write_record_level
from .terminal import Format, Repeated, filters, print_result, references, tell

StudyFolder = Annotated[Path, Parameter(help="The study's folder.")]
Topic = Annotated[int | None, Parameter(help="The subject is the topic with this number.")]
Concept = Annotated[str | None, Parameter(help="The subject is this concept, such as sedatives.")]
Words = Annotated[str | None, Parameter(help="The subject is any of these whole words or phrases: A,B,...")]
Where = Annotated[Repeated, Parameter(help="Keep records with COL=VALUE. Repeats on one column mean 'or'.")]
ExcludeUnknown = Annotated[
    bool, Parameter(help="Leave out, and count, records with an unknown value instead of giving them a level.")
]
NoLength = Annotated[bool, Parameter(help="Don't adjust for narrative length.")]


def topics(study: StudyFolder, /, *, format: Format = "table") -> None:
    """List each topic's 25 words."""
    print_result(api.topics(study), format)


def label(study: StudyFolder, topic: int, text: str, /) -> None:
    """Name a topic.

    Args:
        topic: The topic's number.
        text: Its name; an empty one restores the automatic label.
    """
    api.label(study, topic, text)


def weights(study: StudyFolder, /, *, out: Path) -> None:
    """Write every record's weight on every topic. The file is as restricted as the records are.

    Args:
        out: The Parquet file to write.
    """
    result = api.weights(study)
    write_record_level(result, out)
    tell(
        f"Wrote {len(result.table):,} records to {out}. {result.source.synthetic or 'Keep it as you keep the records'}."
    )


def prevalence(
    study: StudyFolder,
    /,
    *,
    by: str,
    topic: Topic = None,
    concept: Concept = None,
    words: Words = None,
    where: Where = None,
    adjust_length: bool = False,
    format: Format = "table",
) -> None:
    """Give the share of each group's narratives that mention a subject, or each topic.

    Args:
        by: The column to group by.
        adjust_length: Add shares adjusted for narrative length.
    """
    result = api.prevalence(
        study, by=by, topic=topic, concept=concept, words=words, where=filters(where), adjust_length=adjust_length
    )
    print_result(result, format, brief=result.table.columns.drop("overall"))


def regress(
    study: StudyFolder,
    /,
    *,
    on: list[str],
    topic: Topic = None,
    concept: Concept = None,
    words: Words = None,
    where: Where = None,
    no_length: NoLength = False,
    exclude_unknown: ExcludeUnknown = False,
    format: Format = "table",
) -> None:
    """Give the odds that a narrative mentions a subject, by each column's levels.

    Args:
        on: A column to compare by, as COL or COL=REFERENCE. Repeat it for more.
    """
    result = api.regress(
        study,
        on=references(on),
        topic=topic,
        concept=concept,
        words=words,
        where=filters(where),
        adjust_length=not no_length,
        exclude_unknown=exclude_unknown,
    )
    brief = "term level odds_ratio low high p unadjusted_odds_ratio points records events status"
    print_result(result, format, brief=brief.split())
