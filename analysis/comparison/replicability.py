"""On how many data sets an effect holds, and on which (Dror, Baumer, Bogomolov and Reichart 2017)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from ..stats.discovery import holm


@dataclass(frozen=True, eq=False)
class Replicability:
    """Entry u - 1 of `bonferroni` and `fisher` is the p of "at least u data sets show an effect"."""

    bonferroni: np.ndarray
    """Holds however the data sets depend on each other."""
    fisher: np.ndarray
    """Holds only if they are independent."""
    holm: np.ndarray
    """Each data set's adjusted p, in the order given."""


def replicability(p: ArrayLike) -> Replicability:
    """Give the partial conjunction p values of one p a data set."""
    ordered, adjusted = np.sort(np.asarray(p, float)), holm(p)
    with np.errstate(divide="ignore"):
        tails = np.cumsum(-2 * np.log(ordered[::-1]))[::-1]
    fisher = chdtrc(2 * np.arange(len(ordered), 0, -1), tails)
    return Replicability(np.sort(adjusted), np.maximum.accumulate(fisher), adjusted)
