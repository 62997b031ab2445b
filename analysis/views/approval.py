"""Which words and labels would a published study show? Nothing learned from the narratives is shown unapproved."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache

import pandas as pd

from ..bias.slurs import is_slur, without_slurs
from ..disclosure.gate import release_public
from ..disclosure.substances import by_class
from ..errors import InputError
from ..released import Released
from ..stats.threads import map_in_threads
from ..study.approvals import Approval, Wording, approvals, save_approvals
from ..study.concepts import own_concepts
from ..study.labels import LONGEST_LABEL, given_labels
from ..study.narratives import Narratives
from ..study.study import Study
from ..text.spelling import written_words
from ..topics.words import LEADING_WORDS
from .one_site import from_one_site
from .subjects import numbered

APPROVED, CHANGED, WAITING = "approved", "approved as shown; now has another name", "not approved"
# A manner of death that is a bare number could be any.
_MAY_BE_SUICIDE = re.compile(r"suic|self.?(harm|inflict)|^(s|sui|\d+)$", re.IGNORECASE)


@dataclass(frozen=True)
class Proposal:
    """A wording that is ready to approve, and the words that the rules took out of it."""

    wording: Wording
    left_out: tuple[str, ...] = ()


def counts_suicides(study: Study) -> bool:
    """Say whether the study may have deaths by suicide, as far as its manners of death or else its words tell."""
    narratives = study.part(Narratives)
    if manner := narratives.factors.get("manner"):
        return any(map(_MAY_BE_SUICIDE.search, manner.levels))
    return any("suicid" in term for term in narratives.terms)


def proposals(study: Study, *, without: Collection[str] = ()) -> dict[int | str, Proposal]:
    """Word every topic and each of the study's own concepts, by the rules and `without` some words."""
    narratives, given, screen = study.part(Narratives), given_labels(study), study.part(_screen)
    struck = [f" {' '.join(written_words(word))} " for word in without]

    def allowed(text: str) -> bool:
        return not struck or not any(word in f" {' '.join(written_words(text))} " for word in struck)

    def screened(terms: Iterable[str]) -> list[str]:
        shown = (screen(term) for term in terms if allowed(term))
        return list(dict.fromkeys(term for term in shown if term is not None and allowed(term)))

    found: dict[int | str, Proposal] = {}
    for topic, (ranked, automatic) in enumerate(zip(narratives.top_words, narratives.automatic_labels, strict=True), 1):
        words = tuple(word.replace(" ", "_") for word in screened(ranked[:LEADING_WORDS]))
        named = (
            screened([given[topic]] if topic in given else []) or screened(automatic.split(", ")) or screened(words[:3])
        )
        left_out = tuple(word for word in ranked[:LEADING_WORDS] if word not in words)
        found[topic] = Proposal(Wording(", ".join(named).replace("_", " ") or numbered(topic), words), left_out)
    for name, concept in own_concepts(study).items():
        for title in screened([concept.title]):
            found[name] = Proposal(Wording(title))
    return found


def standing_approvals(study: Study) -> dict[int | str, Approval]:
    """Give the approvals that today's rules still allow. Records that are added, or a tighter policy, can void one."""
    proposed, is_risky = proposals(study), study.part(_risk)
    return {
        key: approval
        for key, approval in approvals(study).items()
        if key in proposed
        and set(approval.wording.words) <= set(proposed[key].wording.words)
        and fit_to_show(study, label := approval.wording.label) == label
        and not any(is_risky(part.replace(" ", "_")) for part in label.split(", "))
    }


def fit_to_show(study: Study, text: str) -> str:
    """Hide slurs and, beside deaths by suicide, the names of substances."""
    return without_slurs(by_class(text) if study.part(counts_suicides) else text)


def approve(study: Study, wordings: Mapping[int | str, Wording | None], *, by: str) -> None:
    """Approve wordings, or with None take an approval back. A label may be rewritten, and words taken out."""
    # One that has lapsed can be taken back too, or it would return when the rules changed.
    proposed, before = proposals(study), approvals(study)
    checked: dict[int | str, Wording | None] = {}
    for key, wording in wordings.items():
        if key not in proposed:
            raise InputError(f"There is no topic, or concept of this study's own, named {key!r}.")
        if wording:
            label = " ".join(fit_to_show(study, wording.label).split())
            if not 0 < len(label) <= LONGEST_LABEL * 2:
                raise InputError(f"Give {_named(key)} a label of at most {LONGEST_LABEL * 2} characters.")
            words = {"_".join(word.replace("_", " ").lower().split()) for word in wording.words}
            if not words <= set(proposed[key].wording.words):
                raise InputError(f"Words can be taken out of {_named(key)}, but not added or changed.")
            wording = Wording(label, tuple(word for word in proposed[key].wording.words if word in words))
        if wording != (before[key].wording if key in before else None):
            checked[key] = wording
    if checked:
        save_approvals(study, checked, by=by)


def approval_list(study: Study) -> Released:
    """Give a row for each topic and own concept: what is approved, or else what would be."""
    approved, given, rows = standing_approvals(study), given_labels(study), []
    for key, proposal in proposals(study).items():
        wording = approved[key].wording if key in approved else proposal.wording
        renamed = key in given and wording.label != proposal.wording.label
        state = WAITING if key not in approved else CHANGED if renamed else APPROVED
        rows.append((str(key), state, wording.label, _spaced(wording.words), _spaced(proposal.left_out)))
    table = pd.DataFrame(rows, columns=["topic", "approval", "label", "words", "left_out"])
    done = int((table["approval"] != WAITING).sum())
    rules = "Slurs, and words that come mostly from one site, are left out."
    rules += " Substances are shown by class, since the study may have deaths by suicide." * study.part(counts_suicides)
    return release_public(table, study.part(Narratives).source()).described(
        title="Words and labels for publication",
        finding=f"{done or 'None'} of {len(table)} topics and concepts {'is' if done < 2 else 'are'} approved.",
        notes=(
            "Read them for names, places and anything else that could point to a person. A topic that isn't approved "
            "is published by number only, and a concept of your own not at all. Built-in ones need no approval.",
            rules,
        ),
    )


def _risk(study: Study) -> Callable[[str], bool]:
    """Tell a topic's word that could be a name or place, or that a tighter policy would have kept out."""
    narratives, floor = study.part(Narratives), study.policy.min_word_records
    words, is_local = {word for ranked in narratives.top_words for word in ranked}, from_one_site(narratives)
    is_tighter = floor > narratives.stages["vocabulary"].facts["floor"]

    @cache
    def is_risky(word: str) -> bool:
        return word in words and (
            is_slur(word) or is_local(word) or (is_tighter and narratives.index.mentions([word]).sum() < floor)
        )

    # Every list asks about the leading words, and the answers are remembered.
    map_in_threads(is_risky, {word for ranked in narratives.top_words for word in ranked[:LEADING_WORDS]})
    return is_risky


def _screen(study: Study) -> Callable[[str], str | None]:
    """Give a term or label as it may be shown, or None if it may not."""
    is_risky = study.part(_risk)

    @cache
    def screen(text: str) -> str | None:
        shown = fit_to_show(study, text)
        return None if any(is_risky(one.replace(" ", "_")) for one in (text, shown)) else shown

    return screen


def _spaced(words: Iterable[str]) -> str:
    return ", ".join(words).replace("_", " ")


def _named(key: int | str) -> str:
    return f"topic {key}" if isinstance(key, int) else f"the concept {key}"
