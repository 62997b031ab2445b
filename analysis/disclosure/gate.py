"""Turning exact results into ones that are safe to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..released import SHOWN, UNRELIABLE, WITHHELD, Released, Source
from ..stats.prevalence import Adjusted
from ..stats.proportions import clopper_pearson
from .policy import Policy

_STATUSES = pd.array([SHOWN, UNRELIABLE, WITHHELD], "str")


@dataclass(frozen=True, eq=False)
class Cleared:
    """Counts by group once it is settled which may be shown; the others are -1."""

    records: np.ndarray
    """(groups,)"""
    mentions: np.ndarray
    """(outcomes, groups)"""
    adjusted: Adjusted | None
    overall: np.ndarray
    """(outcomes,) each share across the groups, from which no withheld count can be worked out."""

    def among(self, groups: np.ndarray) -> "Cleared":
        """Keep the marked groups."""
        adjusted = self.adjusted and Adjusted(
            self.adjusted.shares[:, groups], self.adjusted.effective_records[:, groups]
        )
        return Cleared(self.records[groups], self.mentions[:, groups], adjusted, self.overall)


def release_public(table: pd.DataFrame, source: Source) -> Released:
    """Pass a table that counts no deaths: public data, model summaries, or words already past the vocabulary floor."""
    return Released(table, source)


def partners(hidden: ArrayLike, counts: ArrayLike, within: ArrayLike | None = None) -> np.ndarray:
    """Mark what to withhold beside `hidden` cells, where the cells of each `within` group add up to a shown total.

    A lone withheld cell is that total less the others, so the smallest other that isn't zero goes with it.
    """
    withheld, sizes = np.asarray(hidden, bool), np.asarray(counts, float)
    groups = np.zeros(len(withheld), int) if within is None else pd.factorize(np.asarray(within))[0]
    marked = np.zeros(len(withheld), bool)
    for group in np.flatnonzero(np.bincount(groups, withheld) == 1):
        if len(others := np.flatnonzero((groups == group) & ~withheld & (sizes > 0))):
            marked[others[sizes[others].argmin()]] = True
    return marked


def release_parts(table: pd.DataFrame, source: Source, policy: Policy, *, count: str) -> Released:
    """Release counts that add up to a total which is shown beside them."""
    counts = table[count].to_numpy()
    hidden = policy.is_small(counts) | partners(policy.is_small(counts), counts)
    return Released(table.assign(**{count: masked_counts(counts, hidden), "status": _status(hidden, hidden)}), source)


def release_counts(
    table: pd.DataFrame, source: Source, policy: Policy, *, count: str, derived: Sequence[str] = (), rates: bool = False
) -> Released:
    """Withhold each small `count`, and the `derived` columns that would reveal it. `rates` flags unreliable ones."""
    counts = table[count].to_numpy(float, na_value=np.nan)
    hidden = policy.is_small(counts)
    protected = table.assign(**{column: table[column].mask(hidden) for column in derived})
    protected[count] = masked_counts(np.nan_to_num(counts), hidden | np.isnan(counts))
    return Released(protected.assign(status=_status(hidden, rates & (counts < policy.min_reliable))), source)


def release_shares(
    labels: Mapping[str, ArrayLike], mentions: np.ndarray, records: np.ndarray, source: Source, policy: Policy
) -> Released:
    """Release (outcomes, groups) `mentions` out of (groups,) `records`, a row a cell, after the `labels` columns."""
    return release_cleared(labels, clear(mentions, records, policy), source)


def clear(mentions: np.ndarray, records: np.ndarray, policy: Policy, *, adjusted: Adjusted | None = None) -> Cleared:
    """Withhold by the policy, cell by cell.

    The overall share is adjusted if the groups' are. It counts each withheld cell at the middle of its range, since the
    exact total would give a lone withheld cell away by subtraction.
    """
    hidden, few, middle = policy.hides_share(mentions, records), records < policy.min_count, policy.min_count / 2
    expected = adjusted.shares * records if adjusted else mentions
    blurred = np.where(hidden, np.where(mentions < policy.min_count, middle, records - middle), expected)
    with np.errstate(divide="ignore", invalid="ignore"):
        overall = np.where(few, 0, blurred).sum(axis=1) / records[~few].sum()
    return Cleared(np.where(few, -1, records), np.where(hidden, -1, mentions), adjusted, overall)


def release_cleared(labels: Mapping[str, ArrayLike], cleared: Cleared, source: Source) -> Released:
    """Give each cell that may be shown its share and interval, a row a cell, after the `labels` columns."""
    records, adjusted, overall, hidden = cleared.records, cleared.adjusted, cleared.overall, cleared.mentions < 0
    mentions, totals = np.maximum(cleared.mentions, 0), np.broadcast_to(records, hidden.shape)

    def shown(values: np.ndarray) -> np.ndarray:
        return np.where(hidden, np.nan, values).ravel()

    size = np.maximum(totals, 1)
    share, (low, high) = mentions / size, clopper_pearson(mentions, size)
    columns = {
        **labels,
        "records": masked_counts(totals.ravel(), totals.ravel() < 0),
        "mentions": masked_counts(mentions.ravel(), hidden.ravel()),
        "share": shown(share),
        "low": shown(low),
        "high": shown(high),
    }
    if adjusted:
        share, size = adjusted.shares, adjusted.effective_records
        low, high = clopper_pearson(share * size, size)
        columns |= {"adjusted_share": shown(share), "adjusted_low": shown(low), "adjusted_high": shown(high)}
    unreliable = is_unreliable(share, low, high, size=size)
    columns |= {"overall": np.repeat(overall, len(records)), "status": _status(hidden.ravel(), unreliable.ravel())}
    return Released(pd.DataFrame(columns, copy=False), source)


def is_unreliable(share: np.ndarray, low: np.ndarray, high: np.ndarray, *, size: np.ndarray) -> np.ndarray:
    """Mark the shares that fail the NCHS standard for proportions (Parker et al. 2017)."""
    width = high - low
    return (size < 30) | (width >= 0.3) | (width > np.maximum(0.05, 1.3 * share))


_UNADJUSTED = ("unadjusted_odds_ratio", "unadjusted_low", "unadjusted_high")
ODDS_COLUMNS = ("odds_ratio", "low", "high", "p", *_UNADJUSTED, "adjusted_share", "points", "points_low", "points_high")
FEW_EVENTS = "too few"
FEW_IN_REFERENCE = "too few in the reference"
NO_OVERLAP = "separation"
COLLINEAR = "collinear"
AUDITED = "protects a small count"
AUDITED_REFERENCE = "the reference is withheld"


def release_odds(
    table: Mapping[str, np.ndarray],
    source: Source,
    policy: Policy,
    *,
    within: str,
    every_level: bool = False,
    audited: tuple[np.ndarray, np.ndarray] | None = None,
) -> Released:
    """Release rows of `odds_table`, with a `collinear` mark added; each `within` group holds one reference.

    A withheld row's `reason` says which rule or obstacle applied. If `every_level` will be shown, a lone withheld
    count takes a second with it, and the unadjusted ratio that would give that one back. `audited` marks the
    rows whose records, and whose events, an audit withheld; their estimates go with them, all under one reason.
    """
    events, records = table["events"], table["records"]
    smaller_side, comparison = np.minimum(events, records - events), pd.factorize(table[within])[0]
    reference_side = np.zeros(comparison.max() + 1, np.int64)
    is_reference = table["reference"]
    reference_side[comparison[is_reference]] = smaller_side[is_reference]
    obstacles = {}
    if audited:
        obstacles = {AUDITED: audited[1], AUDITED_REFERENCE: np.isin(comparison, comparison[is_reference & audited[1]])}
    obstacles |= {
        FEW_EVENTS: ~policy.supports_odds(events, records),
        FEW_IN_REFERENCE: reference_side[comparison] < policy.min_count,
        COLLINEAR: table["collinear"],
        NO_OVERLAP: np.isnan(table["odds_ratio"]),
    }
    reason = np.select(list(obstacles.values()), list(obstacles), "")
    hidden = reason != ""
    columns: dict[str, ArrayLike] = {name: table[name] for name in table if name != "collinear"}
    columns |= {name: np.where(hidden, np.nan, columns[name]) for name in ODDS_COLUMNS}
    no_records, no_events = audited or (policy.is_small(records), policy.hides_share(events, records))
    if every_level:
        # The reference goes last, since every unadjusted ratio rests on it.
        last = is_reference * records.sum()
        no_records |= partners(no_records, records + last, comparison)
        no_events |= partners(no_events, np.where(events > 0, events + last, 0), comparison)
        columns |= {name: np.where(no_records | no_events, np.nan, columns[name]) for name in _UNADJUSTED}
    columns |= {
        "records": masked_counts(records, no_records),
        "events": masked_counts(events, no_events),
        "status": _status(hidden, np.minimum(smaller_side, reference_side[comparison]) < policy.min_reliable),
        "reason": reason,
    }
    return Released(pd.DataFrame(columns), source)


def masked_counts(counts: np.ndarray, hidden: np.ndarray) -> pd.arrays.IntegerArray:
    """Blank the hidden counts, leaving the others whole numbers."""
    # A masked array keeps the values under its mask, and Arrow would send them to the browser.
    return pd.arrays.IntegerArray(np.where(hidden, 0, counts).astype(np.int64), hidden.copy())


def _status(hidden: np.ndarray, unreliable: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return _STATUSES.take(np.where(hidden, 2, unreliable))
