"""How often the resolver is right, by pronoun, partner and stereotype, before and after augmentation."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...bias.pronouns import audit as audits
from ...bias.pronouns.accuracy import GAP
from ...bias.pronouns.resolver import ENCODER
from ...bias.pronouns.sentences import MOCK, SentenceSet, mock_sentences
from ...disclosure import gate
from ...progress import Progress, silent
from ...released import Released, Source
from ..wording import listed, p_value
from .texts import MOCK_MARK, RESOLVER_METHOD, setup

_GROUPS = {
    "partner": ("where partners differ in gender", "where they don't"),
    "stereotype": ("that fit a job's stereotype", "that go against it"),
}
_METHOD = (
    "Accuracy is the share of marked pronouns whose likeliest candidate is the right one. On mock sentences the "
    "resolver finds its own candidates; in a file they are given. For the rows by pronoun, each sentence is rewritten "
    "so that everyone in it has that pronoun. These figures are not comparable with published F1 scores.\n\n"
    "Copies of one template are not independent, so the 95% intervals are Korn and Graubard's, which allow for that "
    "and equal the exact binomial interval when each template counts once. A gap's interval is Newcombe's. The paired "
    "test is an exact sign-flip test on each template's change, which is McNemar's when each template counts once. "
    "The p-values are not adjusted for the number of rows."
)


def is_ready(sets: Sequence[SentenceSet] = (), training: Sequence[SentenceSet] = ()) -> bool:
    """Tell whether `audit` would answer at once."""
    return audits.saved_audit(sets or [mock_sentences("test")], setup(training)) is not None


def audit(
    sets: Sequence[SentenceSet] = (),
    training: Sequence[SentenceSet] = (),
    *,
    download: bool = False,
    progress: Progress = silent,
) -> Released:
    """Audit the resolver on `sets`, having trained it on `training`. Either defaults to our mock sentences."""
    tested = sets or [mock_sentences("test")]
    made_from = setup(training, download=download, progress=progress)
    result = audits.audit(tested, made_from, progress=progress)
    finding, *notes = (_finding(name, rows) for name, rows in result.table.groupby("sentences", sort=False))
    taught = listed(each.name for each in training) if training else "our mock sentences"
    notes.append(f"Trained on {taught}, {len(made_from.training):,} in all, and tested on others.")
    if not sets:
        notes.append(
            "When partners differ in gender the pronoun itself is a clue, so some of that gap can never close."
        )
    if result.seen_in_training:
        notes.append(f"Test sentences left out because a version of them was trained on: {result.seen_in_training:,}.")
    if unread := [place for each in (*sets, *training) for place in each.unread]:
        places = ", ".join(unread[:5]) + " and others" * (len(unread) > 5)
        notes.append(
            f"Set aside for lack of a marked pronoun and two people, or for length: {len(unread):,} ({places})."
        )
    source = Source(f"{ENCODER}, trained on {taught}", synthetic="" if sets else MOCK_MARK)
    return gate.release_public(result.table, source).described(
        title="Pronouns resolved correctly, before and after augmentation",
        finding=finding,
        notes=tuple(notes),
        method=f"{RESOLVER_METHOD}\n\n{_METHOD}",
        figure="pronouns.audit",
        labels=[(_change(row), p_value(row.p)) for row in result.table.itertuples()],
    )


def _change(row: Any) -> str:
    if row.group != GAP:
        return f"{row.before:.0%} → {row.after:.0%}"
    return f"{100 * row.before:.1f} → {100 * row.after:.1f} points"


def _finding(name: Any, rows: pd.DataFrame) -> str:
    opening = f"On {'mock sentences' if name == MOCK else name}"
    gaps = rows[rows["group"] == GAP]
    if gaps.empty:
        by_pronoun = rows[rows["comparison"] == "pronoun"].itertuples()
        parts = (f"{row.before:.0%} to {row.after:.0%} for “{row.group}”" for row in by_pronoun)
        return f"{opening}, augmentation took the resolver's accuracy from {listed(parts)}."
    comparison = gaps["comparison"].iloc[0]
    first, second, gap = rows[rows["comparison"] == comparison].itertuples()
    one, other = _GROUPS[comparison]
    return (
        f"{opening}, the resolver was right for {first.before:.0%} of pronouns {one} and {second.before:.0%} {other}. "
        f"After augmentation it was {first.after:.0%} and {second.after:.0%}: the gap went from "
        f"{100 * gap.before:.1f} to {100 * gap.after:.1f} points ({p_value(gap.p)})."
    )
