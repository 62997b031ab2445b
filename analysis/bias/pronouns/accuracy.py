"""Accuracy, gaps and paired tests, for outcomes that come in clusters: the copies of one template."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...stats.proportions import clopper_pearson, effective_totals

STAGES = ("before", "after")
GAP = "gap"


def paired_p(changes: np.ndarray) -> float:
    """Give the exact two-sided p of the summed whole-number changes, were each as likely to have had the other sign.

    With changes of -1, 0 and 1 this is McNemar's exact test.
    """
    steps = np.abs(changes[changes != 0]).astype(int)
    chances = np.zeros(steps.sum() + 1)
    chances[0] = 1
    for step in steps:
        chances[step:] += chances[:-step].copy()
        chances /= 2
    return min(1.0, 2 * chances[: int(min(changes[changes > 0].sum(), -changes[changes < 0].sum())) + 1].sum())


def _estimate(right: np.ndarray, asked: np.ndarray) -> tuple[float, float, float, np.ndarray]:
    """Give a share, its Korn-Graubard interval and each cluster's part in its error."""
    total = asked.sum()
    share = right.sum() / total
    errors = (right - share * asked) / total
    clusters = np.count_nonzero(asked)
    # With no variation to measure, each template counts once.
    size = effective_totals(share, errors @ errors, total) if errors.any() else clusters
    low, high = clopper_pearson(share * size, size)
    return share, float(low), float(high), errors


def _difference(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[float, float, float]:
    """Combine two correlated estimates' intervals into one for their difference (Newcombe 1998)."""
    (one, one_low, one_high, one_errors), (two, two_low, two_high, two_errors) = first, second
    spread = np.linalg.norm(one_errors) * np.linalg.norm(two_errors)
    correlation = one_errors @ two_errors / spread if spread else 0.0

    def reach(a: float, b: float) -> float:
        return np.sqrt(max(a * a + b * b - 2 * correlation * a * b, 0))

    gap = one - two
    return gap, gap - reach(one - one_low, two_high - two), gap + reach(one_high - one, two - two_low)


def summarise(outcomes: pd.DataFrame, groups: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    """Give a row for each group that has outcomes (template, group, before, after) and, for two groups, their gap."""
    tallies = outcomes.assign(asked=1).groupby(["group", "template"])[["asked", *STAGES]].sum()
    templates = outcomes["template"].unique()
    tally = {group: tallies.loc[group].reindex(templates, fill_value=0) for group in groups if group in tallies.index}
    estimates = {
        group: [_estimate(counts[stage].to_numpy(), counts["asked"].to_numpy()) for stage in STAGES]
        for group, counts in tally.items()
    }
    changes = {group: (counts["after"] - counts["before"]).to_numpy() for group, counts in tally.items()}
    for group, counts in tally.items():
        yield _row(group, counts["asked"].to_numpy(), estimates[group], changes[group])
    if len(groups) == len(tally) == 2:
        one, two = (tally[group]["asked"].to_numpy() for group in groups)
        gaps = [_difference(*pair) for pair in zip(*estimates.values(), strict=True)]
        yield _row(GAP, one + two, gaps, np.subtract(*changes.values())[(one > 0) & (two > 0)])


def _row(group: str, asked: np.ndarray, estimates: list[Any], changes: np.ndarray) -> dict[str, Any]:
    row: dict[str, Any] = {"group": group, "pronouns": int(asked.sum()), "templates": int(np.count_nonzero(asked))}
    for stage, (value, low, high, *_) in zip(STAGES, estimates, strict=True):
        row |= {stage: float(value), f"{stage}_low": float(low), f"{stage}_high": float(high)}
    return row | {"change": row["after"] - row["before"], "p": float(paired_p(changes))}
