"""Logistic regression on categorical terms, for many outcomes at once.

Records with the same level of every term are one row, a pattern. The likelihood is unchanged, so the estimates are
those of a fit on records, and the cost no longer grows with the number of deaths.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import scipy.sparse
from scipy.special import expit

from .threads import map_in_threads

_RIDGE = 1e-6
"""Far too small to move an estimate, but it keeps one finite where the data set no bound on it."""
_UNBOUNDED_VARIANCE = 100.0
"""Ten events a side give a log odds ratio a variance under 1; the ridge alone gives one of many thousands."""
_MOST_ROUNDS = 100
_CELLS_AT_ONCE = 1 << 20
_DENSE_KEYS = 1 << 20


def collapse(codes: Sequence[np.ndarray], sizes: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
    """Find the distinct rows of level codes: returns them as (patterns, terms), and each row's pattern."""
    keys, span = np.zeros(len(codes[0]), np.int64), 1
    for column, size in zip(codes, sizes, strict=True):
        keys *= size
        keys += column
        span *= size
        if span > _DENSE_KEYS:
            distinct, keys = np.unique(keys, return_inverse=True)
            span = len(distinct)
    example = np.full(span, -1)
    example[keys] = np.arange(len(keys))
    seen = example >= 0
    return np.column_stack([column[example[seen]] for column in codes]).astype(np.int64), (np.cumsum(seen) - 1)[keys]


@dataclass(frozen=True, eq=False)
class Design:
    """An intercept, and a coefficient for every level of every term but its reference."""

    patterns: np.ndarray
    """(patterns, terms) level codes."""
    totals: np.ndarray
    """Records in each pattern."""
    sizes: Sequence[int]
    references: Sequence[int]

    @cached_property
    def columns(self) -> list[np.ndarray]:
        """For each term, its levels' coefficients; 0 for the reference and for levels that no record has."""
        columns, used = [], 1
        for term, (size, reference) in enumerate(zip(self.sizes, self.references, strict=True)):
            fitted = np.bincount(self.patterns[:, term], minlength=size) > 0
            fitted[reference] = False
            columns.append(np.where(fitted, used + np.cumsum(fitted) - 1, 0))
            used += int(fitted.sum())
        return columns

    @property
    def width(self) -> int:
        """How many coefficients there are."""
        return 1 + max(int(columns.max()) for columns in self.columns)

    def entries(self, patterns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give each pattern's columns, and whether each is switched on; both (patterns, terms + 1)."""
        chosen = [columns[patterns[:, term]] for term, columns in enumerate(self.columns)]
        places = np.column_stack([np.zeros(len(patterns), int), *chosen])
        return places, (places > 0) | (np.arange(places.shape[1]) == 0)

    def matrix(self, patterns: np.ndarray) -> scipy.sparse.csr_array:
        """Give the (patterns, width) design matrix."""
        return _sparse_rows(*self.entries(patterns), self.width)

    def collinear(self) -> np.ndarray:
        """Mark the coefficients that other columns make redundant, whatever the outcome."""
        matrix = self.matrix(self.patterns)
        values, vectors = np.linalg.eigh((matrix.T @ matrix).toarray())
        return np.square(vectors[:, values < 1e-7]).sum(axis=1) > 1e-9


@dataclass(frozen=True, eq=False)
class Fit:
    """Maximum-likelihood estimates for each outcome."""

    design: Design
    coefficients: np.ndarray
    """(outcomes, width)"""
    covariance: np.ndarray
    """(outcomes, width, width)"""

    def log_odds_ratios(self, term: int) -> tuple[np.ndarray, np.ndarray]:
        """Give (outcomes, levels) estimates against the reference, and their standard errors.

        Both are NaN at the reference, and wherever separation or collinearity leaves no finite answer.
        """
        columns = self.design.columns[term]
        variances = self.covariance[:, columns, columns]
        bounded = (columns > 0) & (variances < _UNBOUNDED_VARIANCE)
        return np.where(bounded, self.coefficients[:, columns], np.nan), np.sqrt(np.where(bounded, variances, np.nan))

    def standardised_shares(self, term: int) -> tuple[np.ndarray, np.ndarray]:
        """Predict the share if every record had each level of `term`, and kept its other terms.

        Returns (outcomes, levels) shares and their (outcomes, levels, width) gradients, for `variance_of`.
        """
        design = self.design
        at_reference = design.patterns.copy()
        at_reference[:, term] = design.references[term]
        others, places = collapse(list(at_reference.T), design.sizes)
        weights = np.bincount(places, design.totals)[:, None] / design.totals.sum()
        matrix = design.matrix(others)
        base = matrix @ self.coefficients.T
        shares = np.empty((len(self.coefficients), design.sizes[term]))
        gradients = np.empty((*shares.shape, design.width))
        for level, column in enumerate(design.columns[term]):
            chance = expit(base + self.coefficients[:, column] * (column > 0))
            slope = weights * chance * (1 - chance)
            shares[:, level] = (weights * chance).sum(axis=0)
            gradients[:, level] = (matrix.T @ slope).T
            if column:
                gradients[:, level, column] = slope.sum(axis=0)
        return shares, gradients

    def variance_of(self, gradients: np.ndarray) -> np.ndarray:
        """Apply the delta method to (outcomes, levels, width) gradients."""
        return np.maximum(((gradients @ self.covariance) * gradients).sum(axis=-1), 0)


def fit_logit(design: Design, events: np.ndarray) -> Fit:
    """Fit (outcomes, patterns) event counts by Newton's method."""
    at_once = max(1, _CELLS_AT_ONCE // max(len(design.totals), design.width**2))
    fits = map_in_threads(partial(_newton, design), np.split(events, range(at_once, len(events), at_once)))
    return Fit(design, *map(np.concatenate, zip(*fits, strict=True)))


def _newton(design: Design, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width, totals = design.width, design.totals[:, None].astype(float)
    matrix = design.matrix(design.patterns)
    places, on = design.entries(design.patterns)
    first, second = np.triu_indices(places.shape[1])
    # Row r of `pairs` is the upper triangle of the outer product of row r, so one product gives every Hessian.
    pairs = _sparse_rows(places[:, first] * width + places[:, second], on[:, first] & on[:, second], width**2).T
    hits = np.ascontiguousarray(events.T, float)

    def slopes(beta: np.ndarray, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = expit(matrix @ beta.T)
        expected = totals * chance
        gradient = (matrix.T @ (hits[:, outcomes] - expected)).T - _RIDGE * beta
        upper = (pairs @ (expected * (1 - chance))).T.reshape(-1, width, width)
        return gradient, upper + np.triu(upper, 1).transpose(0, 2, 1) + _RIDGE * np.eye(width)

    beta = np.zeros((len(events), width))
    beta[:, 0] = np.log((hits.sum(axis=0) + 0.5) / (totals.sum() - hits.sum(axis=0) + 0.5))
    information = np.empty((len(events), width, width))
    moving = np.arange(len(events))
    for done in range(_MOST_ROUNDS):
        gradient, information[moving] = slopes(beta[moving], moving)
        step = np.linalg.solve(information[moving], gradient[..., None])[..., 0]
        # Newton's step can leap far past the optimum from a flat stretch. A cap that shrinks cures that, and also
        # ends any swing between two points.
        cap = 2 / (1 + done / 10)
        beta[moving] += step * np.minimum(1, cap / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1e-300))
        moving = moving[(step * gradient).sum(axis=1) > 1e-10]
        if not len(moving):
            break
    # An outcome that never settled has no estimate, and says so as an unbounded one does.
    information[moving] = _RIDGE * np.eye(width)
    return beta, np.linalg.inv(information)


def _sparse_rows(places: np.ndarray, on: np.ndarray, width: int) -> scipy.sparse.csr_array:
    ends = np.concatenate([[0], np.cumsum(on.sum(axis=1))])
    return scipy.sparse.csr_array((np.ones(ends[-1]), places[on], ends), shape=(len(places), width))
