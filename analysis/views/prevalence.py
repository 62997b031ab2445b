"""What share of each group's narratives mention a subject?"""

import numpy as np
import pandas as pd

from ..disclosure.gate import release_shares
from ..released import Released
from ..stats.prevalence import Tally, adjust_for_length, tally
from ..study.factors import Where
from ..study.labels import topic_labels
from ..study.narratives import Narratives, Selection
from ..study.study import Study
from .subjects import Subject, find_outcome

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
    study: Study, *, by: str, subject: Subject | None = None, where: Where = (), adjust_length: bool = False
) -> Released:
    """Give a row for each group and each topic, or for each group and the one `subject`."""
    narratives = study.part(Narratives)
    factor, selection = narratives.factors.find(by), narratives.select(where)
    notes = missing_note(study, selection)
    keys: np.ndarray | list[int | str]
    if subject:
        outcome, kept = find_outcome(study, subject), np.flatnonzero(selection.counted)
        shape = (len(factor.levels), narratives.n_bands)
        counts = tally(outcome.mentioned[kept], factor.codes[kept], narratives.bands[kept], shape=shape)
        keys, labels, notes = [outcome.key], [outcome.label], (outcome.definition, *notes)
    else:
        # Multiplying is many times faster than numpy.where, and leaves -1 for a record that isn't counted.
        counts = narratives.presence.tally((factor.codes + 1) * selection.counted - 1, len(factor.levels))
        keys, labels = np.arange(1, narratives.n_topics + 1), topic_labels(study)

    # Groups that merely have no records stay, since a missing row would reveal that zero.
    groups = selection.levels_of(factor)
    counts = Tally(counts.mentions[:, groups], counts.records[groups])
    columns = {
        "topic": np.repeat(keys, len(groups)),
        "label": pd.array(labels, "str").take(np.repeat(np.arange(len(labels)), len(groups))),
        "group": pd.array(factor.levels, "str").take(np.tile(groups, len(labels))),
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
        title=f"{labels[0] if subject else 'Topics'} by {factor.title.lower()}",
        notes=notes,
        method=f"{SHARES_METHOD}\n\n{LENGTH_METHOD}" if adjust_length else SHARES_METHOD,
        groups=[factor.levels[code] for code in groups],
    )


def missing_note(study: Study, selection: Selection) -> tuple[str, ...]:
    """Say how many of the selected records have no narrative, if any."""
    missing = int(np.count_nonzero(selection.matched) - np.count_nonzero(selection.counted))
    noun = study.part(Narratives).noun
    return (f"Left out: {study.policy.count_in_words(missing)} {noun} with no narrative.",) if missing else ()
