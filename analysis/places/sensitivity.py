"""How strong an unmeasured confounder would have to be. Both analyses use the weights of the fit."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..errors import NoAnswerError
from ..stats.least_squares import COLLINEAR
from .double_selection import Estimate
from .sample import EXPOSURE, OUTCOME, Sample

Line = Literal["zero", "halved", "not_significant"]
Strength = float | np.ndarray

SHARE_REMOVED = {"zero": 1.0, "halved": 0.5, "not_significant": 1.0}


def partial_correlations(sample: Sample, fit: Estimate) -> pd.DataFrame:
    """Correlate each control with the exposure and the outcome, given the model's other controls.

    `r_outcome_given_exposure` holds the exposure fixed too. Controls that the model makes redundant are left out.
    """
    gram, inside = sample.weighted.gram, list(fit.coefficient.controls)
    inverse = np.linalg.inv(gram[np.ix_(inside, inside)])
    slopes = inverse @ gram[inside]
    left = gram - gram[:, inside] @ slopes
    rows = {}
    for name, at in zip(sample.controls, sample.positions(sample.controls), strict=True):
        three = [at, EXPOSURE, OUTCOME]
        spread = left[np.ix_(three, three)]
        if at in inside:
            # Taking a control back out of the model restores a rank-one piece of the covariance.
            own = inside.index(at)
            spread = spread + np.outer(slopes[own, three], slopes[own, three]) / inverse[own, own]
        if spread[0, 0] > COLLINEAR * gram[at, at]:
            scale = np.sqrt(spread.diagonal())
            (_, exposure, outcome), (_, _, between), _ = spread / np.outer(scale, scale)
            room = max((1 - exposure**2) * (1 - between**2), COLLINEAR)
            rows[name] = (exposure, outcome, (outcome - exposure * between) / np.sqrt(room), at in inside)
    columns = ["r_exposure", "r_outcome", "r_outcome_given_exposure", "in_model"]
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=columns)


@dataclass(frozen=True)
class ImpactThreshold:
    """Frank (2000): the product of a confounder's two partial correlations that would carry the estimate to a line."""

    impact: float
    """Of the estimate's sign when the confounder must weaken it, and the opposite when it must strengthen it."""
    observed_r: float
    line_r: float


def impact_threshold(fit: Estimate, *, line: Line = "not_significant") -> ImpactThreshold:
    """Find the threshold from the reported t and the residual degrees of freedom."""
    df, t = fit.coefficient.residual_df, abs(fit.estimate) / fit.se
    critical_t = stdtrit(fit.coefficient.df if fit.coefficient.jackknifed else df, 0.975)
    line_t = critical_t if line == "not_significant" else t * (1 - SHARE_REMOVED[line])
    observed, target = t / np.sqrt(t**2 + df), line_t / np.sqrt(line_t**2 + df)
    impact = (observed - target) / (1 - target if observed >= target else 1 + target)
    sign = np.copysign(1, fit.estimate)
    return ImpactThreshold(float(sign * impact), float(sign * observed), float(sign * target))


@dataclass(frozen=True)
class OmittedVariable:
    """Cinelli and Hazlett (2020): an estimate as a function of a confounder's two partial R².

    The confounder is taken to work against the estimate, whatever its sign. The formulas need classical errors.
    """

    estimate: float
    se: float
    df: int

    @classmethod
    def of(cls, sample: Sample, fit: Estimate) -> "OmittedVariable":
        """Take what the formulas need from a fit."""
        if fit.coefficient.residual_df < 2:
            raise NoAnswerError("The model has no room for one more control. Use fewer controls.")
        return cls(fit.estimate, fit.coefficient.classical_se * sample.unit, fit.coefficient.residual_df)

    @property
    def critical_t(self) -> float:
        """At 5%, once the confounder has taken its degree of freedom."""
        return float(stdtrit(self.df - 1, 0.975))

    def adjusted_estimate(self, r2_exposure: Strength, r2_outcome: Strength) -> Strength:
        """The estimate, had the confounder been in the model."""
        bias = self.se * np.sqrt(self.df * r2_outcome * r2_exposure / (1 - r2_exposure))
        return self.estimate - np.copysign(bias, self.estimate)

    def adjusted_t(self, r2_exposure: Strength, r2_outcome: Strength) -> Strength:
        """Its t statistic."""
        se = self.se * np.sqrt((1 - r2_outcome) / (1 - r2_exposure) * self.df / (self.df - 1))
        return self.adjusted_estimate(r2_exposure, r2_outcome) / se

    def robustness_value(self, line: Line = "zero") -> float:
        """The least partial R², with both exposure and outcome, that lets a confounder reach the line."""
        f = SHARE_REMOVED[line] * abs(self.estimate) / self.se / np.sqrt(self.df)
        critical = self.critical_t / np.sqrt(self.df - 1) if line == "not_significant" else 0.0
        if f <= critical:
            return 0.0
        if f * critical > 1:
            # Past this point, explaining more of the outcome shrinks the error faster than the estimate.
            return float((f**2 - critical**2) / (1 + f**2))
        return float(2 / (1 + np.sqrt(1 + 4 / (f - critical) ** 2)))


def strongest_multiple(r2_exposure: float, r2_outcome: float) -> float:
    """The multiple of a control at which a confounder would explain all that is left of exposure or outcome."""
    low, high = 0.0, (1 - r2_exposure) / max(r2_exposure, COLLINEAR)
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if max(bound(r2_exposure, r2_outcome, multiple=middle)) < 1 else (low, middle)
    return low


def bound(r2_exposure: float, r2_outcome: float, *, multiple: float) -> tuple[float, float]:
    """The two partial R² of a confounder `multiple` times as strong as a control that has the given ones.

    A result of 1 or more means that no such confounder can exist.
    """
    with_exposure = multiple * r2_exposure / (1 - r2_exposure)
    if with_exposure >= 1:
        return with_exposure, 1.0
    shared = multiple * r2_exposure**2 / ((1 - multiple * r2_exposure) * (1 - r2_exposure))
    inflation = (np.sqrt(multiple) + np.sqrt(shared)) ** 2 / (1 - shared)
    return with_exposure, float(inflation * r2_outcome / (1 - r2_outcome))
