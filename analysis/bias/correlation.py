"""How closely two measures of the same topics agree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import NoAnswerError
from ..stats.ranks import spearman_interval

FEWEST = 6


@dataclass(frozen=True)
class Correlation:
    """Spearman's rank correlation with its 95% interval."""

    rho: float
    low: float
    high: float
    n: int


def rank_correlation(x: pd.Series, y: pd.Series) -> Correlation:
    """Correlate the ranks of two measures."""
    if len(x) < FEWEST or min(x.nunique(), y.nunique()) < 2:
        raise NoAnswerError(
            f"Fewer than {FEWEST} topics can be compared between these groups, or they don't differ. Try larger groups."
        )
    rho = float(x.rank().corr(y.rank()))
    return Correlation(rho, *spearman_interval(rho, len(x)), len(x))


def ratio_of_shares(top: np.ndarray, bottom: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Divide shares given as rows of (share, low, high), combining their intervals on the log scale.

    This is the method of variance estimates recovery (Zou and Donner 2008). A zero share gives NaN.
    """
    (a, a_low, a_high), (b, b_low, b_high) = (np.log(np.where(side > 0, side, np.nan)).T for side in (top, bottom))
    below, above = np.hypot(a - a_low, b_high - b), np.hypot(a_high - a, b - b_low)
    return np.exp(a - b), np.exp(a - b - below), np.exp(a - b + above)
