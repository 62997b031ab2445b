"""The topics and concepts that a published study counts, under the words that were approved."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from ..study.approvals import Approval
from ..study.concepts import all_concepts, concept_name, own_concepts
from ..study.study import Study
from ..topics.presence import Presence
from ..views.approval import standing_approvals
from ..views.atlas import related_topics
from ..views.subjects import all_outcomes, in_brief, match_concept, numbered


@dataclass(frozen=True, eq=False)
class Subjects:
    """Every topic, then the concepts that may be published."""

    described: list[dict[str, Any]]
    """As `Published.subjects` has them."""
    presence: Presence
    families: list[list[int]]
    """The places of subjects that count the same mentions, or of which one is made from the others."""
    approvals: dict[int | str, Approval]
    """By published key."""
    left_out: int
    """How many of the study's own concepts aren't approved."""


def gather_subjects(study: Study) -> Subjects:
    """Describe each subject with no word from the narratives that a person has not approved."""
    outcomes, approved = all_outcomes(study), standing_approvals(study)
    concepts, own = all_concepts(study), own_concepts(study)
    described: list[dict[str, Any]] = []
    made_of = {}
    places: list[int] = []
    used: dict[int | str, Approval] = {}
    for place, key in enumerate(outcomes.keys):
        approval, is_own = approved.get(key), bool(outcomes.own[place])
        if isinstance(key, int):
            subject = _topic(key, approval) | {
                "related": related_topics(study, place),
                "own": is_own and bool(approval),
            }
        # A built-in concept that nothing mentions would be a row of withheld zeros.
        elif not approval if key in own else outcomes.hidden[place]:
            continue
        else:
            match = match_concept(study, concepts[key])
            approval = approval if key in own else None
            title = approval.wording.label if approval else concepts[key].title
            # A name is made from the title as it was typed, which may not be the one that was approved.
            name = concept_name(title) if approval else key
            name += f"-{place}" * (name != key and (name in concepts or name in used))
            subject = _concept(name, title, by_words=match.uses_words, by_topics=bool(match.topics), own=is_own)
            made_of[len(places)] = match.topics
        described.append(subject | {"hidden": bool(outcomes.hidden[place])})
        places.append(place)
        used |= {described[-1]["key"]: approval} if approval else {}

    bits = outcomes.presence.bits.take(places, axis=1)
    firsts: dict[bytes, int] = {}
    linked = np.zeros((len(places), len(places)), bool)
    for place, column in enumerate(bits.T):
        linked[place, [firsts.setdefault(column.tobytes(), place), *made_of.get(place, ())]] = True
    count, family = connected_components(linked, directed=False)
    families = [np.flatnonzero(family == one).tolist() for one in range(count)]
    left_out = sum(name not in approved for name in own)
    return Subjects(described, replace(outcomes.presence, bits=bits), families, used, left_out)


def _topic(number: int, approval: Approval | None) -> dict[str, Any]:
    label, words = (approval.wording.label, list(approval.wording.words)) if approval else (numbered(number), [])
    whose = f", whose words include {in_brief(words)}" if words else ""
    return {
        "key": number,
        "label": label,
        "words": words,
        "phrase": f"the topic “{label}”" if approval else label.lower(),
        "definition": f"A mention is any passage that the model gave to topic {number}{whose}.",
    }


def _concept(name: str, title: str, *, by_words: bool, by_topics: bool, own: bool) -> dict[str, Any]:
    ways = ["one of the concept's listed words"] * by_words + [
        "a passage that the model gave to a topic about it"
    ] * by_topics
    return {
        "key": name,
        "label": title,
        "words": [],
        "phrase": f"“{title}”" if own else title.lower(),
        "definition": f"A mention is {', or '.join(ways)}." if ways else "",
        "own": own,
    }
