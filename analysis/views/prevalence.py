"""What share of each group's narratives mention a subject?"""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np
import pandas as pd

from ..disclosure.gate import clear, release_cleared
from ..released import SHOWN, WITHHELD, Released
from ..stats.prevalence import Tally, adjust_for_length
from ..study.catalogue import Selection
from ..study.factors import Factor, Where
from ..study.labels import topic_labels
from ..study.narratives import Narratives
from ..study.published import Published, catalogue
from ..study.study import Study
from ..text.cells import UNKNOWN
from ..topics.presence import Presence
from .subjects import Subject, all_outcomes, find_outcome
from .wording import group_in_words, length_clause, percent

SHARES_METHOD = (
    "A share is the part of a group's records, among those with a narrative, that mention the subject at least once. "
    "It is a share of deaths, not a risk of dying. Intervals are exact 95% intervals (Clopper-Pearson). A share is "
    "marked unreliable when it rests on fewer than 30 records or its interval is too wide by the NCHS standard."
)
LENGTH_METHOD = (
    "Longer narratives mention more of everything. An adjusted share is what a logistic model of group and decile "
    "of length predicts for the group if its narratives were as long as those of all the groups together."
)
PUBLISHED_METHOD = (
    "These numbers come from a published study's fixed tables. Beside each small count, others are withheld so that no "
    "sum gives it away. Adjusted figures are rounded. A withheld overall share is taken from the middle of its "
    "published range, or left out under a filter; in an adjusted one, withheld groups enter as counted."
)


def prevalence(
    study: Study, *, by: str | None, subject: Subject | None = None, where: Where = (), adjust_length: bool = False
) -> Released:
    """Give a row for each group and each topic, or for each group and the one `subject`."""
    narratives = catalogue(study)
    factor, selection = narratives.factor(by), narratives.select(where)
    groups = {"group": factor}
    if not subject:
        topics = range(1, narratives.n_topics + 1)
        presence = narratives.presence if isinstance(narratives, Narratives) else all_outcomes(study).presence
        shares = group_shares(study, selection, groups, presence, topics, topic_labels(study), adjust_length)
        return shares.described(title=f"Topics by {factor.title.lower()}", notes=missing_note(study, selection))
    outcome = find_outcome(study, subject)
    shares = group_shares(study, selection, groups, outcome.mentioned, [outcome.key], [outcome.label], adjust_length)
    return shares.described(
        title=f"Share of narratives that mention {outcome.phrase}" + (f", by {factor.title.lower()}" if by else ""),
        finding=_finding(shares, factor, outcome.phrase, narratives.noun),
        notes=(outcome.definition, *missing_note(study, selection)),
        figure="shares.share_dots",
    )


def group_shares(
    study: Study,
    selection: Selection,
    by: Mapping[str, Factor],
    mentions: Presence | np.ndarray,
    keys: Sequence[int | str],
    labels: Sequence[str],
    adjust_length: bool,
) -> Released:
    """Release outcomes, one after another, for each combination of the factors `by` which columns are named."""
    factors = list(by.values())
    levels = [grid.ravel() for grid in np.meshgrid(*map(selection.levels_of, factors), indexing="ij")]
    if study.published:
        cleared = study.part(Published).counts(selection, factors, keys, adjusted=adjust_length)
        # Its zeros are public, so an empty group needs no row.
        cleared, levels = cleared.among(kept := cleared.records != 0), [codes[kept] for codes in levels]
    else:
        # Groups that merely have no records stay, since a missing row would reveal that zero.
        counts = tally(study, selection, factors, mentions, by_length=adjust_length)
        adjusted = adjust_for_length(counts) if adjust_length else None
        cleared = clear(counts.mentions.sum(axis=2), counts.records.sum(axis=1), study.policy, adjusted=adjusted)
    outcome = np.repeat(np.arange(len(keys)), len(levels[0]))
    numbered = all(isinstance(key, int) for key in keys)
    columns = {
        "topic": np.array(keys)[outcome] if numbered else pd.array(list(map(str, keys)), "str").take(outcome),
        "label": pd.array(labels, "str").take(outcome),
    }
    for (name, factor), codes in reversed(list(zip(by.items(), levels, strict=True))):
        columns[name] = pd.array(factor.levels, "str").take(np.tile(codes, len(keys)))
    methods = [SHARES_METHOD, *[LENGTH_METHOD] * adjust_length, *[PUBLISHED_METHOD] * study.published]
    return release_cleared(columns, cleared, selection.source).described(
        method="\n\n".join(methods),
        groups=[factors[0].levels[code] for code in pd.unique(levels[0])],
        adjusted=adjust_length,
        noun=catalogue(study).noun,
    )


def tally(
    study: Study, selection: Selection, by: Sequence[Factor], mentions: Presence | np.ndarray, *, by_length: bool
) -> Tally:
    """Count outcomes for each combination of the selected levels of some factors, the last changing fastest."""
    narratives = study.part(Narratives)
    sizes, bands = [len(factor.levels) for factor in by], narratives.n_bands if by_length else 1
    cells = by[0].codes.astype(np.int32) if by else np.zeros(narratives.n_records, np.int32)
    for factor in [*by[1:], *[narratives.length] * by_length]:
        cells = cells * np.int32(len(factor.levels)) + factor.codes
    # Multiplying is many times faster than numpy.where, and leaves -1 for a record that isn't counted.
    records, events = count_cells((cells + 1) * selection.counted - 1, prod(sizes) * bands, mentions)
    groups = np.arange(prod(sizes)).reshape(sizes)[np.ix_(*map(selection.levels_of, by))].ravel()
    return Tally(events.reshape(len(events), -1, bands)[:, groups], records.reshape(-1, bands)[groups])


def count_cells(cells: np.ndarray, n_cells: int, mentions: Presence | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count (cells,) records and (outcomes, cells) mentions, given each record's cell or -1 to leave it out."""
    if isinstance(mentions, Presence):
        return mentions.count(cells, n_cells)
    records, events = (np.bincount(among + 1, minlength=n_cells + 1)[1:] for among in (cells, cells[mentions]))
    return records, events[None]


def missing_note(study: Study, selection: Selection) -> tuple[str, ...]:
    """Say how many of the selected records have no narrative, if any."""
    missing = int(np.count_nonzero(selection.matched) - np.count_nonzero(selection.counted))
    noun = catalogue(study).noun
    return (f"Left out: {study.policy.count_in_words(missing)} {noun} with no narrative.",) if missing else ()


def _finding(shares: Released, factor: Factor, phrase: str, noun: str) -> str:
    table, adjusted = shares.table, shares.details["adjusted"]
    column = "adjusted_share" if adjusted else "share"
    if len(table) == 1 and (only := table.iloc[0])["status"] != WITHHELD:
        return f"{only['mentions']:,} of {only['records']:,} narratives mention {phrase} ({percent(only['share'])})."
    known = table[table["group"] != UNKNOWN]
    reliable = known[known["status"] == SHOWN].sort_values(column)
    if reliable.empty:
        return f"Too few {noun} mention {phrase}, or too few don't, for a reliable share."
    least, most = (
        f"{percent(row[column])} for {group_in_words(factor, row['group'], noun)}"
        for _, row in reliable.iloc[[0, -1]].iterrows()
    )
    if len(reliable) == 1:
        spread = f"is {most}"
    elif reliable[column].nunique() == 1:
        spread = f"is {percent(reliable[column].iloc[0])} in every group"
    else:
        spread = f"runs from {least} to {most}"
    opening = "The" if len(reliable) == len(known) else "Where it can be reliably shown, the"
    return f"{opening} share of narratives that mention {phrase} {spread}{length_clause(adjusted)}."
