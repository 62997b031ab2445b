"""Topics' names. One that a person gave belongs to (model, topic), so it can never land on another model's topic."""

from ..errors import InputError
from .narratives import Narratives
from .study import Study

LABEL = "topic label"
LONGEST_LABEL = 80


def topic_labels(study: Study) -> list[str]:
    """Name every topic, in order."""
    narratives, given = study.part(Narratives), study.workspace.current(LABEL)
    return [
        given.get(f"{narratives.model_id}/{topic}", automatic)
        for topic, automatic in enumerate(narratives.automatic_labels, 1)
    ]


def label_topic(study: Study, topic: int, label: str) -> None:
    """Name a topic; an empty label restores the automatic one."""
    narratives, label = study.part(Narratives), " ".join(label.split())
    narratives.check_topic(topic)
    if len(label) > LONGEST_LABEL:
        raise InputError(f"A topic's label can have at most {LONGEST_LABEL} characters.")
    study.workspace.save(LABEL, f"{narratives.model_id}/{topic}", label or None)
