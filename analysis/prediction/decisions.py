"""What follows from calling every item at or above a threshold a case."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Calls:
    """Counts at each threshold."""

    thresholds: np.ndarray
    true_positives: np.ndarray
    false_positives: np.ndarray
    cases: int
    others: int

    @property
    def sensitivity(self) -> np.ndarray:
        """The share of cases that are called."""
        return self.true_positives / self.cases

    @property
    def specificity(self) -> np.ndarray:
        """The share of non-cases that are not."""
        return 1 - self.false_positives / self.others

    def predictive_values(self, prevalence: float) -> tuple[np.ndarray, np.ndarray]:
        """Give PPV and NPV where this share of people are cases; NaN where nobody gets the call."""
        found, cleared = self.sensitivity * prevalence, self.specificity * (1 - prevalence)
        alarms, misses = (1 - self.specificity) * (1 - prevalence), (1 - self.sensitivity) * prevalence
        with np.errstate(invalid="ignore"):
            return found / (found + alarms), cleared / (cleared + misses)

    def net_benefit(self, prevalence: float) -> np.ndarray:
        """Give true positives a person, less false ones weighed by the threshold's odds (Vickers and Elkin 2006)."""
        odds = self.thresholds / (1 - self.thresholds)
        return self.sensitivity * prevalence - (1 - self.specificity) * (1 - prevalence) * odds


def count_calls(labels: np.ndarray, chances: np.ndarray, thresholds: ArrayLike) -> Calls:
    """Count the cases and non-cases at or above each threshold."""
    cuts, sides = np.asarray(thresholds, float), (np.sort(chances[labels]), np.sort(chances[~labels]))
    hits, alarms = (len(side) - np.searchsorted(side, cuts) for side in sides)
    return Calls(cuts, hits, alarms, len(sides[0]), len(sides[1]))
