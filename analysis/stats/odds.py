"""Odds ratios for every level of every term, adjusted and not."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from .logit import Fit
from .proportions import Z95


@dataclass(frozen=True, eq=False)
class LevelCounts:
    """A term's exact counts."""

    records: np.ndarray
    """(levels,)"""
    events: np.ndarray
    """(outcomes, levels)"""


def count_levels(codes: np.ndarray, totals: np.ndarray, events: np.ndarray, size: int) -> LevelCounts:
    """Add up patterns' `totals` and (outcomes, patterns) `events` by one term's level `codes`."""
    by_level = np.array([np.bincount(codes, outcome, size) for outcome in events])
    return LevelCounts(np.bincount(codes, totals, size).astype(np.int64), by_level.astype(np.int64))


def odds_table(fit: Fit, term: int, counts: LevelCounts) -> dict[str, np.ndarray]:
    """Give (outcomes, levels) columns for `term`, with 95% Wald intervals. Nothing in them is protected yet."""
    reference = fit.design.references[term]
    is_reference = np.arange(len(counts.records)) == reference
    log_ratio, error = fit.log_odds_ratios(term)
    misses = counts.records - counts.events
    with np.errstate(divide="ignore", invalid="ignore"):
        log_odds, spread = np.log(counts.events / misses), 1 / counts.events + 1 / misses
        raw, raw_error = log_odds - log_odds[:, [reference]], np.sqrt(spread + spread[:, [reference]])
        shares, gradients = fit.standardised_shares(term)
        points = 100 * (shares - shares[:, [reference]])
        points_error = 100 * np.sqrt(fit.variance_of(gradients - gradients[:, [reference]]))
        for errors in (raw_error, points_error):
            errors[:, reference] = np.nan
        columns = {
            "odds_ratio": np.where(is_reference, 1, np.exp(log_ratio)),
            "low": np.exp(log_ratio - Z95 * error),
            "high": np.exp(log_ratio + Z95 * error),
            "p": 2 * ndtr(-np.abs(log_ratio / error)),
            "reference": is_reference,
            "records": counts.records,
            "events": counts.events,
            "unadjusted_odds_ratio": np.exp(raw),
            "unadjusted_low": np.exp(raw - Z95 * raw_error),
            "unadjusted_high": np.exp(raw + Z95 * raw_error),
            "adjusted_share": shares,
            "points": points,
            "points_low": points - Z95 * points_error,
            "points_high": points + Z95 * points_error,
        }
    return {name: np.broadcast_to(values, shares.shape) for name, values in columns.items()}
