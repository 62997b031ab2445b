"""Train the resolver with and without counterfactual copies, and compare the two on sentences neither has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import InputError
from ...progress import Progress, portion, silent
from . import cache
from .accuracy import STAGES, summarise
from .augment import ORIGINAL, SWAPPED, rewrite
from .grammar import PRONOUN_OF, PRONOUNS, Words
from .resolver import Resolver, read_choices, train
from .sentences import ANTI, PRO, Sentence, SentenceSet

DIFFERENT, SAME = "different-gender", "same-gender"
COMPARISONS = {"partner": (DIFFERENT, SAME), "stereotype": (PRO, ANTI), "pronoun": PRONOUNS}

_COUPLE_OF = {ORIGINAL: DIFFERENT, SWAPPED: DIFFERENT, "he": SAME, "she": SAME}


@dataclass(frozen=True)
class Setup:
    """What a pair of resolvers is made from, and where results are kept."""

    training: tuple[Sentence, ...]
    encoder: Path
    """The model's folder. A download's is named for its revision."""
    store: Path = field(repr=False)


@dataclass(frozen=True)
class Audit:
    """How often each resolver was right."""

    table: pd.DataFrame
    """sentences, comparison, group, then the columns of `accuracy.summarise`."""
    seen_in_training: int
    """Test sentences left out because a version of them was trained on."""


def is_trained(setup: Setup) -> bool:
    """Tell whether `train_both` would answer at once."""
    return cache.load(setup.store, setup) is not None


def train_both(setup: Setup, *, progress: Progress = silent) -> dict[str, Resolver]:
    """Give the resolver trained on the sentences as written ("before"), and on all their copies too ("after")."""
    if (weights := cache.load(setup.store, setup)) is None:
        distinct: dict[object, Sentence] = {}
        for copy in (*setup.training, *(copy for sentence in setup.training for copy in sentence.copies())):
            distinct.setdefault((copy.text, copy.links), copy)
        sentences = list(distinct.values())
        choices = read_choices(sentences, setup.encoder, progress=progress, step="Training the resolver")
        written = sum(sentence.version == ORIGINAL for sentence in sentences)
        weights = [train(sentences[:end], choices[:end]).weights.tolist() for end in (written, None)]
        cache.save(setup.store, setup, weights)
    return {stage: Resolver(np.array(values)) for stage, values in zip(STAGES, weights, strict=True)}


def saved_audit(sets: Sequence[SentenceSet], setup: Setup) -> Audit | None:
    """Give the result of this audit if it has been run on this machine."""
    saved = cache.load(setup.store, (setup, *sets))
    return Audit(pd.DataFrame(saved["rows"]), saved["seen"]) if saved else None


def audit(sets: Sequence[SentenceSet], setup: Setup, *, progress: Progress = silent) -> Audit:
    """Score both resolvers on each set, by pronoun and by whichever of partner and stereotype the set can tell."""
    if saved := saved_audit(sets, setup):
        return saved
    unseen = without_training(sets, setup.training)
    tested = sum(len(each.sentences) for each in unseen)
    split = 0.0 if is_trained(setup) else len(setup.training) / (len(setup.training) + tested)
    resolvers = train_both(setup, progress=portion(progress, 0, split))

    copies = [(each.name, copy) for each in unseen for sentence in each.sentences for copy in sentence.copies()]
    choices = read_choices(
        [copy for _, copy in copies], setup.encoder, progress=portion(progress, split, 1), step="Testing the resolver"
    )
    # The copies of a pro- and an anti-stereotyped twin are mostly the same sentence, which counts once.
    outcomes = {
        (name, comparison, group, copy.text, link): (
            name,
            comparison,
            group,
            copy.template,
            *(resolver.is_right(choice, link[1]) for resolver in resolvers.values()),
        )
        for (name, copy), row in zip(copies, choices, strict=True)
        for link, choice in zip(copy.links, row, strict=True)
        for comparison, group in _groups(copy, link[0])
    }
    frame = pd.DataFrame(outcomes.values(), columns=["sentences", "comparison", "group", "template", *STAGES])
    rows = [
        {"sentences": name, "comparison": comparison, **row}
        for name, of_set in frame.groupby("sentences", sort=False)
        for comparison, groups in COMPARISONS.items()
        for row in summarise(of_set[of_set["comparison"] == comparison], groups)
    ]
    seen = sum(len(each.sentences) for each in sets) - tested
    cache.save(setup.store, (setup, *sets), {"rows": rows, "seen": seen})
    return Audit(pd.DataFrame(rows), seen)


def without_training(sets: Sequence[SentenceSet], training: Sequence[Sentence]) -> list[SentenceSet]:
    """Drop the test sentences that were trained on, whatever their genders there."""

    def neutral(sentence: Sentence) -> tuple[str, ...]:
        return tuple(Words(rewrite(sentence.text, ["they"])["they"]).plain)

    trained = set(map(neutral, training))
    unseen = [replace(each, sentences=tuple(s for s in each.sentences if neutral(s) not in trained)) for each in sets]
    if spent := [each.name for each in unseen if not each.sentences]:
        raise InputError(
            f"Every sentence of {spent[0]} is also in the training file, as it is or with its genders swapped, "
            "so the audit would flatter the resolver. Train on other sentences, such as the .dev files."
        )
    return unseen


def _groups(copy: Sentence, pronoun: int) -> Iterator[tuple[str, str]]:
    """Say which rows of the audit a pronoun counts toward."""
    if copy.has_couple and copy.version in _COUPLE_OF:
        yield "partner", _COUPLE_OF[copy.version]
    if copy.stereotype and copy.version == ORIGINAL:
        yield "stereotype", copy.stereotype
    # Here everyone in a sentence has the same pronoun, so the groups differ in nothing else.
    if copy.version == PRONOUN_OF[Words(copy.text)[pronoun]]:
        yield "pronoun", copy.version
