"""The words and labels that a person has cleared for publication, and the releases that a study has had."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from .narratives import Narratives
from .study import Study

_APPROVAL, _RELEASE = "approval", "release"


@dataclass(frozen=True)
class Wording:
    """What a published study calls a topic or a concept."""

    label: str
    words: tuple[str, ...] = ()


@dataclass(frozen=True)
class Approval:
    """A wording, exactly as someone approved it."""

    wording: Wording
    by: str
    made: str
    revision: int


def approvals(study: Study) -> dict[int | str, Approval]:
    """Give what stands approved, by this model's topic numbers and by concepts' names."""
    owners = {study.part(Narratives).model_id: int, "concept": str}
    latest = {revision.key: revision for revision in study.workspace.history(_APPROVAL)}
    found = {}
    for key, revision in latest.items():
        owner, _, name = key.partition("/")
        if revision.value and owner in owners:
            wording = Wording(revision.value["label"], tuple(revision.value["words"]))
            found[owners[owner](name)] = Approval(wording, revision.author, revision.made, revision.number)
    return found


def save_approvals(study: Study, wordings: Mapping[int | str, Wording | None], *, by: str) -> None:
    """Approve each wording, or with None take its approval back."""
    model = study.part(Narratives).model_id
    entries = (
        (f"{model if isinstance(key, int) else 'concept'}/{key}", wording and asdict(wording), by)
        for key, wording in wordings.items()
    )
    study.workspace.save_all(_APPROVAL, entries)


def releases(study: Study) -> list[tuple[str, dict[str, str]]]:
    """List the study's publications, oldest first: when each was made, and a digest of each of its parts."""
    return [(revision.made, revision.value) for revision in study.workspace.history(_RELEASE)]


def note_release(study: Study, parts: Mapping[str, str], *, by: str) -> None:
    """Remember a publication, so that a later one with other numbers is not made unawares."""
    study.workspace.save(_RELEASE, study.build.id, dict(parts), author=by)
