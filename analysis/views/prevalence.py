"""What share of each group's narratives mention a subject?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..disclosure.gate import release_shares
from ..released import SHOWN, WITHHELD, Released
from ..stats.prevalence import Tally, adjust_for_length
from ..study.factors import Factor, Where
from ..study.labels import topic_labels
from ..study.narratives import Narratives, Selection
from ..study.study import Study
from ..text.cells import UNKNOWN
from ..topics.presence import Presence
from .subjects import Subject, find_outcome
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


def prevalence(
    study: Study, *, by: str | None, subject: Subject | None = None, where: Where = (), adjust_length: bool = False
) -> Released:
    """Give a row for each group and each topic, or for each group and the one `subject`."""
    narratives = study.part(Narratives)
    factor, selection = narratives.factor(by), narratives.select(where)
    if not subject:
        topics = range(1, narratives.n_topics + 1)
        shares = group_shares(study, selection, factor, narratives.presence, topics, topic_labels(study), adjust_length)
        return shares.described(title=f"Topics by {factor.title.lower()}", notes=missing_note(study, selection))
    outcome = find_outcome(study, subject)
    shares = group_shares(study, selection, factor, outcome.mentioned, [outcome.key], [outcome.label], adjust_length)
    return shares.described(
        title=f"Share of narratives that mention {outcome.phrase}" + (f", by {factor.title.lower()}" if by else ""),
        finding=_finding(shares, factor, outcome.phrase, narratives.noun),
        notes=(outcome.definition, *missing_note(study, selection)),
        figure="shares.share_dots",
    )


def group_shares(
    study: Study,
    selection: Selection,
    factor: Factor,
    mentions: Presence | np.ndarray,
    keys: Sequence[int | str],
    labels: Sequence[str],
    adjust_length: bool,
) -> Released:
    """Count outcomes by group and release them, outcome by outcome."""
    narratives = study.part(Narratives)
    shape = (len(factor.levels), narratives.n_bands if adjust_length else 1)
    cells = factor.codes * np.int32(shape[1]) + narratives.bands if adjust_length else factor.codes.astype(np.int32)
    # Multiplying is many times faster than numpy.where, and leaves -1 for a record that isn't counted.
    cells = (cells + 1) * selection.counted - 1
    records, events = count_cells(cells, shape[0] * shape[1], mentions)
    # Groups that merely have no records stay, since a missing row would reveal that zero.
    groups = selection.levels_of(factor)
    counts = Tally(events.reshape(-1, *shape)[:, groups], records.reshape(shape)[groups])
    outcome = np.repeat(np.arange(len(keys)), len(groups))
    numbered = all(isinstance(key, int) for key in keys)
    columns = {
        "topic": np.array(keys)[outcome] if numbered else pd.array(list(map(str, keys)), "str").take(outcome),
        "label": pd.array(labels, "str").take(outcome),
        "group": pd.array(factor.levels, "str").take(np.tile(groups, len(keys))),
    }
    shares = release_shares(
        columns,
        counts.mentions.sum(axis=2),
        counts.records.sum(axis=1),
        selection.source,
        study.policy,
        adjusted=adjust_for_length(counts) if adjust_length else None,
    )
    return shares.described(
        method=f"{SHARES_METHOD}\n\n{LENGTH_METHOD}" if adjust_length else SHARES_METHOD,
        groups=[factor.levels[code] for code in groups],
        adjusted=adjust_length,
        noun=narratives.noun,
    )


def count_cells(cells: np.ndarray, n_cells: int, mentions: Presence | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count (cells,) records and (outcomes, cells) mentions, given each record's cell or -1 to leave it out."""
    if isinstance(mentions, Presence):
        return mentions.count(cells, n_cells)
    records, events = (np.bincount(among + 1, minlength=n_cells + 1)[1:] for among in (cells, cells[mentions]))
    return records, events[None]


def missing_note(study: Study, selection: Selection) -> tuple[str, ...]:
    """Say how many of the selected records have no narrative, if any."""
    missing = int(np.count_nonzero(selection.matched) - np.count_nonzero(selection.counted))
    noun = study.part(Narratives).noun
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
