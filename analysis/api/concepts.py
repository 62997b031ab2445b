"""Listing and defining concepts."""

from collections.abc import Iterable

from ..released import Released
from ..study.concepts import name_for, save_concept
from ..study.narratives import Narratives
from ..study.study import StudyLike, open_study
from ..topics.concepts import Concept
from ..views.concepts import concept_count, concept_list
from .questions import Words, as_entries


def concepts(study: StudyLike) -> Released:
    """List the study's concepts, built in and saved."""
    return concept_list(open_study(study))


def define(
    study: StudyLike,
    title: str,
    *,
    words: Words = None,
    topics: Iterable[int] = (),
    exclusions: Words = None,
    negation: bool = True,
    misspellings: bool = False,
) -> Released:
    """Save a concept, or a new version of the one with this title, and count it."""
    opened = open_study(study)
    leading = tuple(map(opened.part(Narratives).leading_words, topics))
    concept = Concept(
        title.strip(), as_entries(words) or (), leading, as_entries(exclusions) or (), negation, misspellings
    )
    save_concept(opened, name := name_for(opened, title), concept)
    return concept_count(opened, concept=concept).described(notes=(f"Saved as the concept `{name}`.",))
