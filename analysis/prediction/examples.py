"""From a table's cells to labelled items, with everything that was set aside counted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from ..errors import InputError
from ..text.cells import UNKNOWN
from ..text.labels import read_binary
from .choices import ValidationChoices

FEWEST = {"development": 10, "external": 5}
"""People with and without the outcome that a set must have."""
MOST_TEXTS, MOST_SVM_TEXTS, MOST_WORDS = 100_000, 10_000, 25_000_000
COPY_WORDS = 8
"""Equal texts this long are copies. Shorter ones, such as a cause of death, can be equal by chance."""


@dataclass(frozen=True, eq=False)
class Rows:
    """A row a text, from one or two files. Levels are tidied text, with `UNKNOWN` for a blank."""

    texts: pd.Series
    """Null where there is none."""
    labels: pd.Series
    external: np.ndarray
    people: pd.Series | None
    sites: pd.Series | None
    subgroups: Mapping[str, pd.Series]
    """Categoricals, in display order."""
    tiers: Sequence[np.ndarray]
    """For each tier, (rows, targets) numbers."""


@dataclass(frozen=True, eq=False)
class Examples:
    """The items of a validation: texts, or people if their texts are pooled. Arrays have a row an item."""

    texts: list[str]
    owners: np.ndarray
    """(texts,) the item that each belongs to."""
    labels: np.ndarray
    external: np.ndarray
    clusters: np.ndarray
    """Items of one person, and of people who share a copied text, have the same number."""
    sites: np.ndarray
    words: np.ndarray
    subgroups: pd.DataFrame
    tiers: Sequence[np.ndarray]
    positive: str
    """The label that marks a case."""
    positive_note: str
    """How that was chosen, if it was neither named nor evident."""
    counts: Mapping[str, int]
    """Texts left out for `no_text`, `no_label` and `no_site`; `unsampled`; external ones that are `repeated`."""


def gather(rows: Rows, choices: ValidationChoices) -> Examples:
    """Check the rows and make items of them."""
    no_text = rows.texts.isna().to_numpy()
    if no_text.all():
        raise InputError("Every text is empty. Check that the right column was chosen as the text.")
    binary = read_binary(rows.labels.mask(no_text).rename(choices.label), choices.positive)
    kept = binary.cases.notna().to_numpy(copy=True)
    counts = {"no_text": no_text.sum(), "no_label": (~kept & ~no_text).sum()}
    sites = np.zeros(len(kept), int) if rows.sites is None else _codes(rows.sites)
    if choices.scheme == "site":
        counts["no_site"] = (kept & ~rows.external & (sites < 0)).sum()
        kept &= rows.external | (sites >= 0)
        if len(np.unique(sites[kept & ~rows.external])) < 2:
            raise InputError("The data comes from a single site, so no site can be left out. Use k-fold instead.")

    people = np.full(len(kept), -1) if rows.people is None else _codes(rows.people)
    people = np.where(people < 0, len(people) + np.arange(len(people)), people)
    if choices.sample and kept.sum() > choices.sample:
        drawn = _draw(people[kept], choices.sample, choices.seed)
        counts["unsampled"], kept[kept] = (~drawn).sum(), drawn
    texts, people, external = rows.texts[kept], people[kept], rows.external[kept]
    _refuse_past(len(texts), MOST_SVM_TEXTS if choices.model == "ngram-svm" else MOST_TEXTS, "texts")
    plain = texts.str.lower().str.replace(r"[^\pL\pN]+", " ", regex=True).str.strip()
    words, wording = plain.str.count(" ").to_numpy() + 1, pd.factorize(plain)[0]
    _refuse_past(words.sum(), MOST_WORDS, "words")
    counts["repeated"] = _repeats(wording, words, external)

    labels = binary.cases[kept].to_numpy(bool)
    owners = pd.factorize(people * 2 + external)[0] if choices.pool else np.arange(len(texts))
    first = np.unique(owners, return_index=True)[1]
    if (labels != labels[first][owners]).any():
        raise InputError("Some people's texts have different labels, so they can't be pooled. Turn pooling off.")
    examples = Examples(
        texts=texts.tolist(),
        owners=owners,
        labels=labels[first],
        external=external[first],
        clusters=_link(people, wording, words >= COPY_WORDS)[first],
        sites=sites[kept][first],
        words=np.bincount(owners, words),
        subgroups=pd.DataFrame({name: levels.array[kept][first] for name, levels in rows.subgroups.items()}),
        tiers=[pd.DataFrame(tier[kept]).groupby(owners).mean().to_numpy() for tier in rows.tiers],
        positive=binary.name,
        positive_note=binary.note,
        counts={reason: int(count) for reason, count in counts.items()},
    )
    _check_sizes(examples, "development", ~examples.external, choices.subject)
    if rows.external.any():
        _check_sizes(examples, "external", examples.external, choices.subject)
    return examples


def _codes(levels: pd.Series) -> np.ndarray:
    return pd.factorize(levels.mask(levels == UNKNOWN))[0]


def _draw(people: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Mark the texts of people drawn at random, up to `size` texts."""
    _, codes, sizes = np.unique(people, return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(sizes))
    return np.isin(codes, order[np.cumsum(sizes[order]) <= size])


def _refuse_past(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(
            f"There are {count:,} {things}, and this model takes up to {limit:,}. Use a random sample (--sample N)."
        )


def _repeats(wording: np.ndarray, words: np.ndarray, external: np.ndarray) -> int:
    """Count the external texts that the development set has too, and refuse a set that is largely such copies."""
    repeated = np.isin(wording[external], wording[~external])
    if external.any() and (repeated.mean() > 0.9 or (repeated & (words[external] >= COPY_WORDS)).mean() > 0.1):
        raise InputError(
            f"The same texts are in the training and external sets: {repeated.mean():.0%} of the external ones "
            "overlap. That is no external test. Remove the duplicates from one of the sets."
        )
    return repeated.sum()


def _link(people: np.ndarray, wording: np.ndarray, copyable: np.ndarray) -> np.ndarray:
    """Number the groups of texts that a person or a copy joins."""
    people = pd.factorize(people)[0]
    start = people.max() + 1
    edges = (np.ones(copyable.sum()), (people[copyable], start + wording[copyable]))
    graph = scipy.sparse.coo_array(edges, shape=(start + len(wording),) * 2)
    return pd.factorize(connected_components(graph, directed=False)[1][people])[0]


def _check_sizes(examples: Examples, name: str, marked: np.ndarray, subject: str | None) -> None:
    fewest = min(len(np.unique(examples.clusters[marked & (examples.labels == side)])) for side in (True, False))
    if not fewest:
        found = "only one class" if marked.any() else "no text with a label"
        raise InputError(f"The {name} set has {found}. It needs both cases and non-cases.")
    if fewest < FEWEST[name]:
        raise InputError(
            f"The {name} set has too few cases or non-cases. It needs at least {FEWEST[name]} of each, from different "
            "people; copies of one text count once."
            + (f" Column {subject!r} is taken to name the person; --subject changes that." if subject else "")
        )
