"""Approving by command keeps what an earlier approval took out or rewrote."""

from collections.abc import Collection, Iterable

from ..study import concepts, labels
from ..study.approvals import Wording
from ..study.narratives import Narratives
from ..study.study import Study
from ..text.spelling import find_spans
from .approval import proposals, standing_approvals
from .subjects import numbered


def as_listed(study: Study, keys: Iterable[int | str], *, without: Collection[str]) -> dict[int | str, Wording | None]:
    """Word these topics and concepts as the list shows them, `without` some words, and under any newer name.

    None is for one that can't be worded.
    """
    proposed, approved = proposals(study, without=without), standing_approvals(study)
    named_at, given = _last_named(study), labels.given_labels(study)

    def wording(key: int | str) -> Wording | None:
        if key not in proposed or key not in approved:
            return proposed[key].wording if key in proposed else None
        new, old = proposed[key].wording, approved[key].wording
        words, label, unwanted = tuple(word for word in new.words if word in old.words), old.label, [*without]
        if named_at.get(key, 0) > approved[key].revision:
            label = new.label
            unwanted += [] if key in given else [word.replace("_", " ") for word in new.words if word not in words]
        parts = [part for part in label.split(", ") if not find_spans(part, unwanted)]
        label = ", ".join(parts or [word.replace("_", " ") for word in words[:3]])
        return Wording(label or numbered(key), words) if isinstance(key, int) else Wording(label) if label else None

    return {key: wording(key) for key in keys}


def _last_named(study: Study) -> dict[int | str, int]:
    """Give the revision at which each topic's name, or concept's title, last changed."""
    found: dict[int | str, int] = {}
    model, topics, titles = study.part(Narratives).model_id, dict[int, int](), dict[str, str]()
    for one in study.workspace.history(labels.KIND):
        if one.value.get("aspect") == "label" and one.value["model"] == model:
            topics[one.number] = one.value["topic"]
        if topic := topics.get(one.value.get("undoes", one.number)):
            found[topic] = one.number
    for one in study.workspace.history(concepts.KIND):
        if one.value and one.value["title"] != titles.get(one.key):
            found[one.key], titles[one.key] = one.number, one.value["title"]
    return found
