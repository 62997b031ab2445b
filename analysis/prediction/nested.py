"""Cross-validation in which tuning and calibration, like the fit itself, never see the items that test them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..progress import Progress, silent
from ..stats.calibration import Sigmoid, brier, fit_sigmoid
from .splits import Block, Plan


@dataclass(frozen=True, eq=False)
class Fit:
    """A model trained on some items, at one or more of its settings."""

    margins: np.ndarray
    """(settings, items) for every item, higher for a case."""
    weights: np.ndarray | None = None
    """Each n-gram's weight at the last setting, where the model is linear in them."""


class Model(Protocol):
    """Anything that can be validated. It holds every item's features, and learns from the `train` rows alone."""

    @property
    def settings(self) -> Sequence[str]:
        """What tuning chooses from, in words."""

    def fit(self, train: np.ndarray, settings: Sequence[int]) -> Fit:
        """Learn from the marked items, at the settings with these numbers."""


@dataclass(frozen=True, eq=False)
class Validated:
    """A model's held-out predictions."""

    chances: np.ndarray
    """(items,) calibrated probabilities."""
    margins: np.ndarray
    setting: str
    """What tuning chose for the model trained on the whole development set."""
    weights: np.ndarray | None
    """That model's weights."""


def cross_validate(model: Model, labels: np.ndarray, plan: Plan, *, progress: Progress = silent) -> Validated:
    """Score every item with a model that neither it nor its cluster helped to tune, train or calibrate."""
    every_setting = range(len(model.settings))
    # Leaving out blocks i and j serves both i's tuning and j's, so five blocks need 15 inner fits and not 25.
    shared: dict[bytes, np.ndarray] = {}
    inner = {train.tobytes() for block in (plan.final, *plan.blocks) for train, _ in block.tuning}
    total, done = len(inner) * len(model.settings) ** 0.7 + plan.folds + 1, 0.0

    def fit(train: np.ndarray, settings: Sequence[int]) -> Fit:
        nonlocal done
        progress("Tuning and fitting inside each fold", min(done / total, 1.0))
        done += len(settings) ** 0.7
        return model.fit(train, settings)

    def inner_margins(train: np.ndarray) -> np.ndarray:
        if (key := train.tobytes()) not in shared:
            shared[key] = fit(train, every_setting).margins
        return shared[key]

    chances, margins = np.full((2, len(labels)), np.nan)
    # The final model comes first, since its inner fits are the outer ones of a five-fold scheme.
    chosen, sigmoid = _tune(plan.final, labels, inner_margins)
    final, (unseen,) = fit(plan.development, [chosen]), plan.final.tests
    margins[unseen] = final.margins[0, unseen]
    chances[unseen] = sigmoid(margins[unseen])
    for block in plan.blocks:
        setting, sigmoid = _tune(block, labels, inner_margins)
        for test in block.tests:
            train = plan.training_for(test)
            known = shared.get(train.tobytes())
            margins[test] = (fit(train, [setting]).margins[0] if known is None else known[setting])[test]
            chances[test] = sigmoid(margins[test])
    return Validated(chances, margins, model.settings[chosen], final.weights)


def length_baseline(words: np.ndarray, labels: np.ndarray, plan: Plan) -> np.ndarray:
    """Give held-out probabilities from the logarithm of the number of words, and nothing else."""
    lengths, chances = np.log(words), np.empty(len(labels))
    for block in (plan.final, *plan.blocks):
        pool = np.any([test for _, test in block.tuning], axis=0)
        tested = np.concatenate(block.tests)
        chances[tested] = fit_sigmoid(labels[pool], lengths[pool])(lengths[tested])
    return chances


def _tune(block: Block, labels: np.ndarray, margins_of: Callable[[np.ndarray], np.ndarray]) -> tuple[int, Sigmoid]:
    """Choose the setting whose calibrated inner predictions have the least Brier score."""
    margins = np.hstack([margins_of(train)[:, test] for train, test in block.tuning])
    truth = np.concatenate([labels[test] for _, test in block.tuning])
    sigmoids = [fit_sigmoid(truth, scores, rising=True) for scores in margins]
    best = int(np.argmin([brier(truth, sigmoid(scores)) for sigmoid, scores in zip(sigmoids, margins, strict=True)]))
    return best, sigmoids[best]
