"""The logistic model on density and latent content, fitted on some speakers and tried on the rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit

from ..stats.auc import delong
from ..stats.calibration import brier, fit_logistic
from ..stats.proportions import Z95
from .content import Probed, Themes

FOLDS = 5
MODELS = {"both": ["density", "content"], "density": ["density"], "content": ["content"], "length": ["length"]}
_UNBOUNDED = 30.0
"""A standard error past this, for a z score, means that the groups don't overlap."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """The model, with nothing about any one speaker."""

    themes: Themes
    """Found in all the training speakers."""
    agreeing_folds: int
    """How many folds chose a cluster with much the same direction."""
    terms: pd.DataFrame
    holdout: pd.DataFrame


def deal(labels: np.ndarray, *, holdout: float, seed: int) -> np.ndarray:
    """Give each speaker a fold, or -1 for the holdout, keeping the share of cases about the same in each."""
    rng, folds = np.random.default_rng(seed), np.empty(len(labels), int)
    for side in (labels, ~labels):
        place = rng.permutation(side.sum()) - max(round(holdout * side.sum()), 2)
        folds[side] = np.where(place < 0, -1, place % FOLDS)
    return folds


def fit_model(measures: pd.DataFrame, probed: Probed, labels: np.ndarray, folds: np.ndarray) -> Fitted:
    """Fit on the speakers with a fold. Each one's content marker comes from a cluster chosen without their fold."""
    training = folds >= 0
    themes = probed.themes(labels, training)
    content, agreeing = themes.marker.copy(), 0
    for fold in range(FOLDS):
        inner = probed.themes(labels, training & (folds != fold))
        content[folds == fold] = inner.marker[folds == fold]
        agreeing += bool(inner.vector @ themes.vector > 0.9)
    raw = pd.DataFrame({"density": measures["density"], "content": content, "length": measures["sentence_length"]})
    scores = (raw - raw[training].mean()) / raw[training].std().clip(1e-9)

    designs = {name: np.column_stack([np.ones(len(labels)), scores[terms]]) for name, terms in MODELS.items()}
    rows = []
    for name, design in designs.items():
        beta = fit_logistic(design[training], labels[training])[0]
        if MODELS[name][-1] == "content":
            # The cluster was chosen for being closer to the cases, so a negative weight is the folds' noise.
            beta[-1] = max(beta[-1], 1e-3)
        log_odds = design[~training] @ beta
        rows.append({"model": name} | _judge(labels[~training], log_odds, labels[training].mean()))
    return Fitted(themes, agreeing, wald_tests(designs["both"][training], labels[training]), pd.DataFrame(rows))


def wald_tests(design: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """Test density and content, the columns after the intercept. Where the groups don't overlap there is no estimate.

    Content's variance is doubled. Any two speakers in different folds each help to choose the other's marker, so
    under the null their chance agreement is counted twice.
    """
    beta, covariance = fit_logistic(design, labels)
    errors = np.sqrt(np.diag(covariance)[1:] * [1, 2])
    beta, errors = (np.where(errors < _UNBOUNDED, values, np.nan) for values in (beta[1:], errors))
    wald = np.square(beta / errors)
    ratios = dict(zip(("odds_ratio", "low", "high"), np.exp(beta + np.outer([0, -Z95, Z95], errors)), strict=True))
    return pd.DataFrame({"term": MODELS["both"], **ratios, "wald": wald, "p": chdtrc(1, wald)})


def _judge(labels: np.ndarray, log_odds: np.ndarray, share: float) -> dict[str, float]:
    area, chances = delong(labels, log_odds), expit(log_odds)
    called = chances >= share
    return {"auc": area.auc, "low": area.low, "high": area.high} | {
        "brier": brier(labels, chances),
        "no_model_brier": float(labels.var()),
        "cases": int(labels.sum()),
        "others": int((~labels).sum()),
        "cases_called": int(called[labels].sum()),
        "others_cleared": int((~called[~labels]).sum()),
    }
