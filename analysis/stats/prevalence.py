"""How often outcomes occur in groups, as counted and as if narratives were equally long."""

from dataclasses import dataclass

import numpy as np

from .logit import Design, fit_logit
from .proportions import effective_totals


@dataclass(frozen=True, eq=False)
class Tally:
    """Exact counts by group and band of narrative length; never shown until released."""

    mentions: np.ndarray
    """(outcomes, groups, bands)"""
    records: np.ndarray
    """(groups, bands)"""


@dataclass(frozen=True, eq=False)
class Adjusted:
    """Shares standardised to one mix of narrative lengths; both arrays are (outcomes, groups)."""

    shares: np.ndarray
    effective_records: np.ndarray


def adjust_for_length(counts: Tally) -> Adjusted:
    """Fit each outcome on group and length band, then predict each group at the lengths of all groups together."""
    occupied = counts.records > 0
    references = [int(counts.records.sum(axis=1).argmax()), int(counts.records.sum(axis=0).argmax())]
    design = Design(np.argwhere(occupied), counts.records[occupied], occupied.shape, references)
    fit = fit_logit(design, counts.mentions[:, occupied])
    shares, gradients = fit.standardised_shares(0)
    mentions, records = counts.mentions.sum(axis=2), counts.records.sum(axis=1)
    effective = effective_totals(shares, fit.variance_of(gradients), records)
    # With none or all, the model's limit is 0 or 1 at every length.
    extreme = (mentions == 0) | (mentions == records)
    return Adjusted(np.where(extreme, mentions > 0, shares), np.where(extreme, records, effective))
