"""A study's concepts: the built-in ones, and those that people saved in its workspace."""

from dataclasses import asdict

from ..errors import InputError
from ..text.spelling import written_words
from ..topics.concepts import Concept, built_in_concepts
from .study import Study

KIND = "concept"


def concept_name(title: str) -> str:
    """Give the name that commands and links use: "Job loss" is `job-loss`."""
    name = "-".join(written_words(title))
    # Tables name topics and concepts in one column, where digits alone are a topic.
    return f"concept-{name}" if name.isdecimal() else name


def own_concepts(study: Study) -> dict[str, Concept]:
    """Give the concepts that people saved, by name."""
    return {name: Concept.from_json(saved) for name, saved in study.workspace.current(KIND).items()}


def all_concepts(study: Study) -> dict[str, Concept]:
    """Give every concept by name. A saved one takes the place of a built-in one of the same name."""
    return built_in_concepts() | own_concepts(study)


def name_for(study: Study, title: str) -> str:
    """Give the name of the concept that has this name or title, or the name that a new one would have."""
    concepts, wanted = all_concepts(study), concept_name(title)
    titled = (name for name, concept in concepts.items() if concept_name(concept.title) == wanted)
    return wanted if wanted in concepts else next(titled, wanted)


def find_concept(study: Study, wanted: str) -> tuple[str, Concept]:
    """Find a concept by its name or title."""
    concepts, name = all_concepts(study), name_for(study, wanted)
    if name not in concepts:
        raise InputError(f"There is no concept named {wanted!r}. This study has: {', '.join(concepts)}.")
    return name, concepts[name]


def save_concept(study: Study, name: str, concept: Concept | None) -> None:
    """Save a new version of a concept, or with None remove it. Earlier versions stay in the workspace."""
    study.workspace.save(KIND, name, asdict(concept) if concept else None)


def concept_versions(study: Study) -> list[tuple[str, str, Concept]]:
    """List every version that was ever saved, newest first, as (name, when, concept)."""
    revisions = reversed(study.workspace.history(KIND))
    return [
        (revision.key, revision.made, Concept.from_json(revision.value)) for revision in revisions if revision.value
    ]
