"""Commands that ask what differs between groups, and what has changed over the years."""

from typing import Annotated

from cyclopts import Parameter

from ..api import changes as api
from .narratives import Concept, ExcludeUnknown, NoLength, StudyFolder, Topic, Where, Words
from .terminal import Format, filters, print_result, references, tell

On = Annotated[
    list[str], Parameter(help="COL or COL=REFERENCE. The first is the one compared; repeats are adjusted for.")
]
Level = Annotated[str | None, Parameter(help="The first column's level to compare. The default is its largest other.")]
ConstantSites = Annotated[bool, Parameter(help="Keep only the sites that reported in every year.")]


def differences(
    study: StudyFolder,
    /,
    *,
    on: On,
    level: Level = None,
    where: Where = None,
    no_length: NoLength = False,
    exclude_unknown: ExcludeUnknown = False,
    format: Format = "table",
) -> None:
    """Compare two groups on every topic and concept, controlling false discoveries."""
    result = api.differences(
        study,
        on=references(on),
        level=level,
        where=filters(where),
        adjust_length=not no_length,
        exclude_unknown=exclude_unknown,
    )
    print_result(result, format, brief=["topic", "label", "odds_ratio", "low", "high", "p", "q", "status"])


def paperwork(
    study: StudyFolder,
    /,
    *,
    on: On,
    level: Level = None,
    topic: Topic = None,
    concept: Concept = None,
    words: Words = None,
    where: Where = None,
    exclude_unknown: ExcludeUnknown = False,
    format: Format = "table",
) -> None:
    """Give one odds ratio raw, then adjusted in turn for length, missing narratives and site."""
    result = api.paperwork(
        study,
        on=references(on),
        level=level,
        topic=topic,
        concept=concept,
        words=words,
        where=filters(where),
        exclude_unknown=exclude_unknown,
    )
    print_result(result, format, brief=["step", "level", "odds_ratio", "low", "high", "p", "status"])


def trend(
    study: StudyFolder,
    /,
    *,
    topic: Topic = None,
    concept: Concept = None,
    words: Words = None,
    split: str | None = None,
    where: Where = None,
    no_length: NoLength = False,
    constant_sites: ConstantSites = False,
    format: Format = "table",
) -> None:
    """Give the share of narratives that mention a subject in each year.

    Args:
        split: A column to give a series for each level of.
    """
    result = api.trend(
        study,
        topic=topic,
        concept=concept,
        words=words,
        split=split,
        where=filters(where),
        adjust_length=not no_length,
        constant_sites=constant_sites,
    )
    tell(result.details["warning"])
    print_result(result, format, brief=result.table.columns.drop(["topic", "label"]))


def movers(
    study: StudyFolder,
    /,
    *,
    where: Where = None,
    no_length: NoLength = False,
    constant_sites: ConstantSites = False,
    format: Format = "table",
) -> None:
    """List the topics and concepts by how much they rose or fell."""
    result = api.movers(study, where=filters(where), adjust_length=not no_length, constant_sites=constant_sites)
    tell(result.details["warning"])
    print_result(result, format, brief=["topic", "label", "reference_share", "adjusted_share", "points", "q", "status"])
