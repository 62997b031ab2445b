"""Weighted least squares with fixed effects and robust errors, for many models that share their columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtr, stdtrit

from ..errors import NoAnswerError

COLLINEAR = 1e-9
"""A column adds nothing when the others leave less than this share of its variance unexplained."""


@dataclass(frozen=True)
class Coefficient:
    """One regressor's estimate."""

    estimate: float
    se: float
    """Clustered where there are clusters, and otherwise heteroskedasticity-robust (HC1)."""
    df: int
    """For intervals and tests: clusters less one, or else the residual degrees of freedom."""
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
    groups: int

    @classmethod
    def of(cls, values: np.ndarray, *, weights: np.ndarray | None = None, groups: np.ndarray | None = None) -> Self:
        """Absorb `groups`, which are codes from 0 with none skipped, or else just the intercept."""
        weights = np.ones(len(values)) if weights is None else weights / weights.mean()
        groups = np.zeros(len(values), dtype=np.intp) if groups is None else groups
        mass = np.bincount(groups, weights)
        columns = np.empty(values.shape, order="F")
        for source, target in zip(values.T, columns.T, strict=True):
            np.subtract(source, (np.bincount(groups, source * weights) / mass)[groups], out=target)
        columns *= np.sqrt(weights)[:, None]
        return cls(columns, columns.T @ columns, len(mass))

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
        residual_df = rows - self.groups - len(kept) - 1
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
        scores = x * errors if clusters is None else np.bincount(clusters, x * errors)
        correction = len(scores) / (len(scores) - 1) * (rows - 1) / residual_df
        return Coefficient(
            estimate=float(estimate),
            se=float(np.sqrt(correction * (scores @ scores)) / spread),
            df=residual_df if clusters is None else len(scores) - 1,
            classical_se=float(np.sqrt(errors @ errors / residual_df / spread)),
            residual_df=residual_df,
            controls=tuple(kept),
        )
