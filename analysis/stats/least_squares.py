"""Weighted least squares with fixed effects and robust errors, for many models that share their columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

from ..errors import NoAnswerError

COLLINEAR = 1e-9
"""A column adds nothing when the others leave less than this share of its variance unexplained."""
FEW_EFFECTIVE_ROWS, FEW_EFFECTIVE_CLUSTERS = 25, 8
"""A weighted fit that rests on fewer takes the jackknife's errors, since the usual robust ones are then too small."""


@dataclass(frozen=True)
class Coefficient:
    """One regressor's estimate."""

    estimate: float
    se: float
    """Robust to unequal variance, and clustered where there are clusters: HC1, or HC3 if `jackknifed`."""
    df: float
    """For intervals and tests: clusters less one, or else the residual degrees of freedom; fewer if `jackknifed`."""
    jackknifed: bool
    """A few rows or clusters dominate, so `df` is their effective number less one (Carter et al. 2017)."""
    classical_se: float
    residual_df: int
    controls: tuple[int, ...]
    """The columns that were adjusted for, without those that the others made redundant."""

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(stdtrit(self.df, 0.975)) * self.se

    @property
    def p(self) -> float:
        """Two-sided, against zero."""
        return float(2 * stdtr(self.df, -abs(self.estimate) / self.se))


@dataclass(frozen=True, eq=False)
class Within:
    """Columns less their weighted group means, times the root of the weights.

    Plain least squares on these equals weighted least squares with a dummy for each group (Frisch and Waugh).
    """

    columns: np.ndarray
    """(rows, columns)"""
    gram: np.ndarray
    groups: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def of(cls, values: np.ndarray, *, weights: np.ndarray | None = None, groups: np.ndarray | None = None) -> Self:
        """Absorb `groups`, which are codes from 0 with none skipped, or else just the intercept."""
        scaled = np.ones(len(values)) if weights is None else weights / weights.mean()
        groups = np.zeros(len(values), dtype=np.intp) if groups is None else groups
        mass = np.bincount(groups, scaled)
        columns = np.empty(values.shape, order="F")
        for source, target in zip(values.T, columns.T, strict=True):
            np.subtract(source, (np.bincount(groups, source * scaled) / mass)[groups], out=target)
        columns *= np.sqrt(scaled)[:, None]
        return cls(columns, columns.T @ columns, groups, weights)

    def independent(self, candidates: Sequence[int]) -> list[int]:
        """Keep, in order, each column that those before it don't already explain."""
        left = self.gram[np.ix_(candidates, candidates)]
        floor = COLLINEAR * np.maximum(left.diagonal(), COLLINEAR * len(self.columns))
        kept = []
        for at, column in enumerate(candidates):
            if left[at, at] > floor[at]:
                kept.append(column)
                left[at:, at:] -= left[at:, at, None] * (left[at, at:] / left[at, at])
        return kept

    def residuals(self, targets: Sequence[int], *, given: Sequence[int]) -> np.ndarray:
        """What independent columns `given` leave of each target, as (rows, targets)."""
        weights = np.zeros((len(self.gram), len(targets)))
        weights[list(given)] = -np.linalg.solve(self.gram[np.ix_(given, given)], self.gram[np.ix_(given, targets)])
        weights[targets, range(len(targets))] += 1
        return self.columns @ weights

    def fit(
        self, outcome: int, regressor: int, *, controls: Sequence[int] = (), clusters: np.ndarray | None = None
    ) -> Coefficient:
        """Estimate one coefficient. Every dummy counts toward the small-sample correction, as in Stata's `areg`."""
        usable = self.independent([*controls, regressor])
        kept = [column for column in usable if column != regressor]
        rows = len(self.columns)
        residual_df = rows - (int(self.groups.max()) + 1) - len(kept) - 1
        if residual_df < 1:
            raise NoAnswerError(f"{rows:,} rows are too few for {len(controls):,} controls. Use fewer controls.")
        if regressor not in usable:
            raise NoAnswerError("The controls and fixed effects leave no variation in the exposure. Remove its twin.")
        y, x = self.residuals([outcome, regressor], given=kept).T
        spread = x @ x
        estimate = x @ y / spread
        errors = y - estimate * x
        if errors @ errors <= COLLINEAR * self.gram[outcome, outcome]:
            raise NoAnswerError("The exposure and controls reproduce the outcome exactly. Remove the outcome's twin.")
        units = np.arange(rows) if clusters is None else clusters
        count = int(units.max()) + 1
        df: float = residual_df if clusters is None else count - 1
        correction, jackknifed = count / (count - 1) * (rows - 1) / residual_df, False
        if self.weights is not None:
            effective = _effective(x * x, units)
            few = FEW_EFFECTIVE_ROWS if clusters is None else FEW_EFFECTIVE_CLUSTERS
            if jackknifed := min(effective, _effective(self.weights, units)) < few:
                df, correction = max(min(effective - 1, df), 1), 1
        left = self._left_out(errors, usable, clusters) if jackknifed else errors
        scores = np.bincount(units, x * left)
        return Coefficient(
            estimate=float(estimate),
            se=float(np.sqrt(correction * (scores @ scores)) / spread),
            df=df,
            jackknifed=jackknifed,
            classical_se=float(np.sqrt(errors @ errors / residual_df / spread)),
            residual_df=residual_df,
            controls=tuple(kept),
        )

    def _left_out(self, errors: np.ndarray, model: Sequence[int], clusters: np.ndarray | None) -> np.ndarray:
        """Give each row's error had it, or its cluster, been left out of the fit (MacKinnon and White 1985)."""
        basis = np.linalg.qr(self.columns[:, model])[0]
        weights = np.ones(len(errors)) if self.weights is None else self.weights
        share_of_group = weights / np.bincount(self.groups, weights)[self.groups]
        if clusters is None:
            return errors * _inflation(share_of_group + (basis**2).sum(axis=1))
        left = errors.copy()
        for rows in np.split(np.argsort(clusters), np.bincount(clusters).cumsum()[:-1]):
            dummies = np.sqrt(share_of_group[rows, None]) * (self.groups[rows, None] == np.unique(self.groups[rows]))
            directions, roots, _ = np.linalg.svd(np.hstack([dummies, basis[rows]]), full_matrices=False)
            left[rows] += directions @ ((_inflation(roots**2) - 1) * (errors[rows] @ directions))
        return left


def _inflation(leverage: np.ndarray) -> np.ndarray:
    """Give 1 / (1 - leverage), and zero for what the model fits exactly, which has no error to inflate."""
    return np.divide(1, 1 - leverage, out=np.zeros_like(leverage), where=leverage < 1 - COLLINEAR)


def _effective(amounts: np.ndarray, units: np.ndarray) -> float:
    """Count the equal units among which `amounts` would be as concentrated as they are among these (Kish 1965)."""
    held = np.bincount(units, amounts)
    return float(held.sum() ** 2 / (held @ held))
