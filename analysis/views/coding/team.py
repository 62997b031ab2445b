"""What a study's own coders found: their ratings, and a code's prevalence between groups."""

from collections.abc import Iterable

import numpy as np
from scipy.special import chdtrc

from ...disclosure.gate import release_shares
from ...errors import InputError, NoAnswerError
from ...released import WITHHELD, Released
from ...study.coding.entries import Batch, Item
from ...study.coding.log import Log, open_log
from ...study.coding.samples import read_random_batches
from ...study.study import Study
from ...text.cells import UNKNOWN
from ..wording import group_in_words, p_value, percent
from .agreement import Rated
from .records import long_table

_METHOD = (
    "Shares are of the narratives read in simple random batches, where the coders agreed, or an adjudicator decided, "
    "that the code is documented. Practice, batches of likely cases and stratified samples are left out, since they "
    "hold more cases than the records do. Intervals are exact 95% intervals. The test is Pearson's chi-square across "
    "the groups shown, without Unknown. These are shares of deaths, not risks, and are not adjusted for anything."
)


def study_ratings(study: Study, *, code: str | None = None, batch: int | None = None) -> Rated:
    """Gather the answers on one code or all, in the batch with this number or in all but practice."""
    log = open_log(study)
    batches = [one for one in log.batches.values() if (one.number == batch if batch else one.kind != "practice")]
    if batch and not batches:
        raise InputError(f"This study has no batch {batch}.")
    codes = [log.find_sheet(code).key] if code else list(log.sheets)
    if (table := long_table(log, batches, codes)).empty:
        raise NoAnswerError(f"Nobody has coded a narrative {'in this batch' if batch else 'outside practice'} yet.")
    used = [one for one in batches if one.title in set(table["batch"])]
    items = [item for key in codes for _, _, item in log.items_of(key, used)]
    return Rated(table, log.source(used), changed_note(items))


def changed_note(items: Iterable[Item]) -> tuple[str, ...]:
    """Explain the answers that were set aside because their narratives changed."""
    if not (changed := sum(item.changed and not (item.standing or item.decision) for item in items)):
        return ()
    return (
        f"The text of {changed:,} coded narrative{'s' * (changed > 1)} has changed since. The old answers are set "
        "aside, and the Coding page will ask again.",
    )


def code_prevalence(study: Study, *, code: str, by: str) -> Released:
    """Compare the share of randomly chosen narratives in which coders found a code."""
    log = open_log(study)
    sheet, factor = log.find_sheet(code), log.narratives.factors.find(by)
    sample = read_random_batches(log, sheet.key)
    groups = sample.tally(factor.codes, len(factor.levels))
    reviewed, present, unsettled = (
        np.array([getattr(group, name).sum() for group in groups]) for name in ("reviewed", "present", "unsettled")
    )
    if not reviewed.any():
        raise NoAnswerError(
            "To compare groups here, code a random batch. For a stratified sample, use the Corrected count page."
        )
    labels = {"code": sheet.name, "group": factor.levels}
    released = release_shares(labels, present[None], reviewed, log.source(sample.batches), study.policy)
    released = released.derive(lambda table: table.rename(columns={"records": "reviewed", "mentions": "confirmed"}))
    open_ones = study.policy.count_in_words(int(unsettled.sum()))
    return released.derive(lambda table: table.drop(columns="overall")).described(
        title=f"{sheet.name} by {factor.title.lower()}",
        finding=_comparison(log, released, sheet.name, by),
        notes=(f"Disputed or unclear, and so not confirmed: {open_ones}.",) * bool(unsettled.any()),
        method=_METHOD,
        figure="coding.group_shares",
    )


def batch_titles(batches: Iterable[Batch]) -> dict[int, str]:
    """Title batches by number, newest first."""
    return {batch.number: batch.title for batch in sorted(batches, key=lambda batch: -batch.number)}


def _comparison(log: Log, released: Released, name: str, by: str) -> str:
    table, factor = released.table, log.narratives.factors.find(by)
    shown = table[(table["status"] != WITHHELD) & (table["group"] != UNKNOWN)].sort_values("share")
    if len(shown) < 2:
        return "Fewer than two groups have enough reviews to show. Code another random batch, or choose larger groups."
    reviewed, confirmed = shown["reviewed"].to_numpy(float), shown["confirmed"].to_numpy(float)
    pooled = confirmed.sum() / reviewed.sum()
    high, low = (
        f"{percent(row['share'])} of {group_in_words(factor, row['group'], log.narratives.noun)}"
        for row in (shown.iloc[-1], shown.iloc[0])
    )
    if (reviewed * min(pooled, 1 - pooled)).min() < 5:
        test = "there are too few cases to test the difference"
    else:
        p = chdtrc(len(shown) - 1, ((confirmed - reviewed * pooled) ** 2 / reviewed).sum() / (pooled * (1 - pooled)))
        verdict = "the groups differ by more than" if p < 0.05 else "the groups differ by no more than"
        test = f"{verdict} chance would explain ({p_value(p)})"
    return f"Among the narratives read, “{name}” is documented for {high} and {low}; {test}."
