"""Help with defining a concept: what it counts, and what it might be missing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..disclosure.gate import masked_counts, partners, release_public, release_shares
from ..released import WITHHELD, Released
from ..stats.directions import unit
from ..study.concepts import all_concepts, own_concepts
from ..study.factors import Where
from ..study.narratives import Narratives
from ..study.published import Published
from ..study.study import Study
from ..text.spelling import stop_words, written_words
from ..topics.concepts import Concept
from .prevalence import prevalence
from .subjects import Subject, match_concept

_SUGGESTED = 14
_WORDS_COUNTED = 200


@dataclass(frozen=True)
class Suggestions:
    """Words and topics that a concept might want. Every word is past the policy's floor."""

    neighbours: tuple[str, ...]
    spellings: tuple[str, ...]
    topics: tuple[int, ...]


def concept_list(study: Study) -> Released:
    """List the study's concepts. A published study has their names, and not their words."""
    if study.published:
        published = study.part(Published)
        named = [(one["key"], one["label"], not one["own"]) for one in published.subjects[published.n_topics :]]
        return release_public(pd.DataFrame(named, columns=["concept", "title", "built_in"]), study.source()).described(
            title="Concepts"
        )
    own = own_concepts(study)
    rows = [
        (
            name,
            concept.title,
            name not in own,
            list(concept.words),
            len(concept.topics),
            list(concept.exclusions),
            concept.negation,
        )
        for name, concept in all_concepts(study).items()
    ]
    table = pd.DataFrame(rows, columns=["concept", "title", "built_in", "words", "topics", "exclusions", "negation"])
    return release_public(table, study.source()).described(title="Concepts")


def concept_count(study: Study, *, concept: Concept, where: Where = ()) -> Released:
    """Count the records that each of a concept's words is in; the finding counts the concept as a whole."""
    narratives, match = study.part(Narratives), match_concept(study, concept)
    selection, words = narratives.select_enough(where), concept.words[:_WORDS_COUNTED]
    whole = prevalence(study, by=None, subject=Subject(concept=concept), where=where)
    counts = np.array([np.count_nonzero(narratives.index.mentions([word]) & selection.counted) for word in words], int)
    records = np.array([np.count_nonzero(selection.counted)])
    released = release_shares({"word": list(words)}, counts[:, None], records, selection.source, study.policy)
    total = whole.table["mentions"].to_numpy(float, na_value=np.nan)[0]

    def by_count(table: pd.DataFrame) -> pd.DataFrame:
        mentions = table["mentions"].to_numpy(int, na_value=0)
        # A word's count, set against the sentence's, would give the few records in which it is denied.
        hidden = table["mentions"].isna().to_numpy() | study.policy.is_small(np.abs(mentions - total))
        counted = table[["word"]].assign(
            mentions=masked_counts(mentions, hidden), status=table["status"].mask(hidden, WITHHELD)
        )
        return counted.sort_values("mentions", ascending=False, kind="stable", ignore_index=True)

    notes = whole.notes
    dropped = int(np.count_nonzero(match.written & ~match.mentioned & selection.counted))
    # Beside a withheld total, this and a word's count would give the total away.
    if match.uses_words and dropped and whole.table["status"].iloc[0] != WITHHELD:
        notes += (
            f"Not counted: {study.policy.count_in_words(dropped)} more in which every one of the words is denied or "
            "excluded.",
        )
    return released.derive(by_count).described(
        title=f"Narratives that use each word of “{concept.title}”",
        finding=whole.finding,
        notes=notes,
        method=(
            "The table counts each word wherever it is written, and withholds a count that is within a few of the "
            "concept's. The sentence counts the concept, after its "
            "exclusions and negation. A word is taken as denied when a cue such as “no”, “denied” or “did not take” "
            "stands up to five words before it, or one such as “not found” just after, within one clause. Such rules "
            "miss some denials and invent a few; the Corrected count page measures the error by reading a sample."
        ),
    )


def concept_shares(study: Study, *, concept: Concept, by: str | None, where: Where = ()) -> Released:
    """Give each group's share, to go beside the concept's total, which would give a lone withheld count away."""
    study.part(Narratives).select_enough(where)
    whole, shares = (prevalence(study, by=name, subject=Subject(concept=concept), where=where) for name in (None, by))

    def with_partners(table: pd.DataFrame) -> pd.DataFrame:
        records, mentions = (table[name].to_numpy(int, na_value=0) for name in ("records", "mentions"))
        no_records, hidden = (table[name].isna().to_numpy() for name in ("records", "mentions"))
        no_records = no_records | partners(no_records, records)
        hidden = hidden | no_records | partners(hidden | no_records, mentions)
        return table.assign(
            records=masked_counts(records, no_records),
            mentions=masked_counts(mentions, hidden),
            **{name: table[name].mask(hidden) for name in ("share", "low", "high")},
            overall=whole.table["share"].iloc[0],
            status=table["status"].mask(hidden, WITHHELD),
        )

    return shares.derive(with_partners).described(
        finding=whole.finding,
        method=f"{shares.method} Where one group is withheld, so is the next smallest, since the total would give it "
        "away.",
    )


def suggestions(study: Study, *, concept: Concept) -> Suggestions:
    """Find the terms nearest to a concept's words, their other spellings, and the topics about them."""
    narratives, index = study.part(Narratives), study.part(Narratives).index
    entries = ["_".join(written_words(entry)) for entry in concept.words]
    near = {
        slip
        for entry in entries[:_WORDS_COUNTED]
        if len(entry) > 4
        for slip in index.near_spellings(entry)
        if slip[0] == entry[0]
    }
    floor = study.policy.min_word_records
    spellings = sorted(
        slip for slip in near - set(entries) - narratives.cleaning.masked if index.count_records(slip) >= floor
    )
    known = [narratives.term_numbers[entry] for entry in entries if entry in narratives.term_numbers]
    neighbours: list[str] = []
    if known:
        closeness = unit(narratives.vectors) @ narratives.vectors[known].sum(axis=0)
        skipped = {*entries, *spellings, *stop_words()}
        for term in (narratives.terms[place] for place in np.argsort(-closeness)[: 40 * _SUGGESTED]):
            # A term that the model made by expanding shorthand may never be written that way.
            if (
                len(neighbours) < _SUGGESTED
                and skipped.isdisjoint([term, *term.split("_")])
                and np.count_nonzero(index.mentions([term])) >= floor
            ):
                neighbours.append(term.replace("_", " "))
    match = match_concept(study, concept)
    about = set(match.related) - set(match.topics)
    return Suggestions(tuple(neighbours), tuple(spellings[:_SUGGESTED]), tuple(place + 1 for place in sorted(about)))
