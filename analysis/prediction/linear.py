"""Ridge logistic regression on any features, and the average of two such models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from .nested import Fit

Features = Callable[[np.ndarray], Any]
"""Given the marks of the training items, every item's features as learned from those alone, of about unit length."""

STRENGTHS = (0.3, 1.0, 3.0, 10.0, 30.0)
UNTUNED = (3.0,)


@dataclass(frozen=True, eq=False)
class Logistic:
    """Classes weigh equally, so that leaving out a case doesn't itself lower the score that the case then gets."""

    features: Features
    labels: np.ndarray
    strengths: Sequence[float] = STRENGTHS
    """Values of C, the inverse of the penalty."""

    @property
    def settings(self) -> list[str]:
        """What tuning chooses from, in words."""
        return [f"C = {strength:g}" for strength in self.strengths]

    def fit(self, train: np.ndarray, settings: Sequence[int]) -> Fit:
        """Fit each strength, starting from the one before."""
        features, labels = self.features(train), self.labels[train]
        rows, balance = features[train], (len(labels) / (2 * np.bincount(labels)))[labels.astype(int)]
        beta, margins = np.zeros(features.shape[1] + 1), []
        for number in settings:
            beta = _minimise(rows, labels, balance * self.strengths[number], beta)
            margins.append(features @ beta[1:] + beta[0])
        return Fit(np.array(margins), beta[1:])


@dataclass(frozen=True, eq=False)
class Average:
    """The mean of two models' log odds. Tuning the two penalties together also sets how much each model counts."""

    encoder: Logistic
    words: Logistic

    @property
    def settings(self) -> list[str]:
        """Every pair of the two models' settings."""
        return [f"encoder {one}, TF-IDF {other}" for one in self.encoder.settings for other in self.words.settings]

    def fit(self, train: np.ndarray, settings: Sequence[int]) -> Fit:
        """Fit each model once at each strength that these pairs need."""
        margins = np.zeros((len(settings), len(train)))
        for model, numbers in zip(
            (self.encoder, self.words), np.divmod(settings, len(self.words.settings)), strict=True
        ):
            needed, places = np.unique(numbers, return_inverse=True)
            margins += model.fit(train, needed.tolist()).margins[places] / 2
        return Fit(margins)


def centred(vectors: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Centre dense features on the training items, and scale them so that those have unit length on average."""
    moved = vectors - vectors[train].mean(axis=0)
    return moved / (np.sqrt(np.square(moved[train]).sum(axis=1).mean()) or 1)


def _minimise(rows: Any, labels: np.ndarray, costs: np.ndarray, beta: np.ndarray) -> np.ndarray:
    """Minimise the weighted log loss plus half the squared weights, by Newton steps that conjugate gradients solve.

    `beta[0]` is the intercept, which has no penalty.
    """
    columns = rows.T

    def forward(vector: np.ndarray) -> np.ndarray:
        return rows @ vector[1:] + vector[0]

    def backward(pulls: np.ndarray, vector: np.ndarray) -> np.ndarray:
        return np.concatenate([[pulls.sum()], columns @ pulls + vector[1:]])

    def loss(odds: np.ndarray, vector: np.ndarray) -> float:
        return costs @ (np.logaddexp(0, odds) - labels * odds) + vector[1:] @ vector[1:] / 2

    odds = forward(beta)
    for _ in range(50):
        chance = expit(odds)
        residual = -backward(costs * (chance - labels), beta)
        if (size := residual @ residual) < 1e-7 * costs.sum():
            break
        curve, step, direction, goal = costs * chance * (1 - chance), np.zeros(len(beta)), residual, size / 100
        while size > goal:
            bent = backward(curve * forward(direction), direction)
            length = size / (direction @ bent)
            step, residual = step + length * direction, residual - length * bent
            direction = residual + direction * (residual @ residual / size)
            size = residual @ residual
        change, before = forward(step), loss(odds, beta)
        while loss(odds + change, beta + step) > before:
            step, change = step / 2, change / 2
        beta, odds = beta + step, odds + change
    return beta
