"""Whether probabilities mean what they say, and how to mend them when they don't."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

_EDGE = 1e-12
_RIDGE = 1e-9
_FOLDS = 10


@dataclass(frozen=True)
class Calibration:
    """Well-calibrated probabilities have intercept 0 and slope 1."""

    brier: float
    no_model_brier: float
    """The Brier score of giving every item the set's own share of cases."""
    observed_over_expected: float
    intercept: float
    """With the slope held at 1. Below 0, the probabilities are too high."""
    intercept_se: float
    slope: float
    """Below 1, they are too extreme."""
    slope_se: float

    @property
    def scaled_brier(self) -> float:
        """The share of the no-model Brier score that the model removes."""
        return 1 - self.brier / self.no_model_brier


def log_odds(chances: np.ndarray) -> np.ndarray:
    """Give log odds that stay finite at 0 and 1."""
    return logit(np.clip(chances, _EDGE, 1 - _EDGE))


def brier(labels: np.ndarray, chances: np.ndarray) -> float:
    """Give the mean squared gap between probability and outcome."""
    return float(np.mean(np.square(chances - labels)))


def calibration(labels: np.ndarray, chances: np.ndarray, *, clusters: np.ndarray | None = None) -> Calibration:
    """Regress outcomes on the log odds (Cox 1958). Errors are robust to `clusters` if any has several items."""
    odds, ones, share = log_odds(chances), np.ones((len(labels), 1)), labels.mean()
    estimates = []
    for design, offset in ((ones, odds), (np.column_stack([ones, odds]), np.zeros(len(odds)))):
        beta, covariance = fit_logistic(design, labels, offset)
        if clusters is not None and len(np.unique(clusters)) < len(clusters):
            pulls = design * (labels - expit(design @ beta + offset))[:, None] @ covariance
            covariance = np.diag([np.square(np.bincount(clusters, pull)).sum() for pull in pulls.T])
        estimates += [float(beta[-1]), float(np.sqrt(covariance[-1, -1]))]
    return Calibration(brier(labels, chances), float(share * (1 - share)), float(share / chances.mean()), *estimates)


@dataclass(frozen=True)
class Sigmoid:
    """A map from scores to probabilities."""

    intercept: float
    slope: float

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """Give the probability at each score."""
        return expit(self.intercept + self.slope * scores)


def fit_sigmoid(labels: np.ndarray, scores: np.ndarray, *, rising: bool = False) -> Sigmoid:
    """Fit Platt's (1999) sigmoid, whose softened targets keep it finite when the classes don't overlap.

    If `rising`, scores that seem to run backwards get an almost flat map, which keeps their order.
    """
    cases, others = labels.sum(), (~labels).sum()
    targets = np.where(labels, (cases + 1) / (cases + 2), 1 / (others + 2))
    centre, spread = scores.mean(), scores.std() if np.ptp(scores) > 1e-12 else np.inf
    design = np.column_stack([np.ones(len(scores)), (scores - centre) / spread])
    intercept, slope = fit_logistic(design, targets)[0]
    if rising and slope < 0.05:
        intercept, slope = logit(targets.mean()), 0.05
    return Sigmoid(float(intercept - slope * centre / spread), float(slope / spread))


def recalibrated(labels: np.ndarray, chances: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Refit intercept and slope to this set. Each item gets a fit that left its cluster out, so the gain is honest."""
    codes, odds = np.unique(clusters, return_inverse=True)[1], log_odds(chances)
    # Dealing the clusters out in order of their share of cases gives every fold about the same share.
    order = np.argsort(np.bincount(codes, labels) / np.bincount(codes), kind="stable")
    fold, mended = np.argsort(order)[codes] % _FOLDS, np.empty(len(labels))
    for held in (fold == number for number in np.unique(fold)):
        mended[held] = fit_sigmoid(labels[~held], odds[~held], rising=True)(odds[held])
    return mended


def fit_logistic(
    design: np.ndarray, targets: np.ndarray, offset: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a small logistic regression; returns the coefficients and their covariance."""

    def loss(beta: np.ndarray) -> float:
        odds = design @ beta + offset
        return np.logaddexp(0, odds).sum() - targets @ odds

    beta = np.zeros(design.shape[1])
    for _ in range(60):
        chance = expit(design @ beta + offset)
        covariance = np.linalg.inv((design.T * (chance * (1 - chance))) @ design + _RIDGE * np.eye(len(beta)))
        gradient = design.T @ (targets - chance)
        step = covariance @ gradient
        if step @ gradient < 1e-16:
            break
        # Far from the optimum a full step can overshoot.
        while step @ gradient > 1e-2 and loss(beta + step) > loss(beta):
            step /= 2
        beta += step
    return beta, covariance
