"""Double selection (Belloni, Chernozhukov and Hansen 2014): adjust for whatever predicts outcome or exposure."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..errors import NoAnswerError
from ..stats.least_squares import COLLINEAR, Coefficient, Within
from .lasso import pick_by_cross_validation, pick_by_plug_in
from .sample import EXPOSURE, OUTCOME, Penalty, Sample


@dataclass(frozen=True)
class Estimate:
    """The change in the outcome for one step of the exposure, with a 95% interval."""

    estimate: float
    se: float
    low: float
    high: float
    p: float
    n: int
    controls: tuple[str, ...]
    redundant: tuple[str, ...]
    """Controls that were asked for but are combinations of the others."""
    coefficient: Coefficient
    """The same between z-scores."""


@dataclass(frozen=True)
class Selection:
    """The controls that each target's lasso picked, beside those always kept."""

    always: tuple[str, ...]
    picks: dict[str, tuple[str, ...]]
    candidates: tuple[str, ...]

    @property
    def union(self) -> tuple[str, ...]:
        """What double selection adjusts for."""
        picked = set().union(*self.picks.values())
        return self.always + tuple(name for name in self.candidates if name in picked)

    @property
    def intersection(self) -> tuple[str, ...]:
        """Only what the outcome's and the exposure's lassos both picked. Not a valid estimator; for comparison."""
        return self.always + tuple(
            name for name in self.candidates if all(name in p for p in [*self.picks.values()][:2])
        )


@dataclass(frozen=True)
class DoubleLasso:
    """The models, from least to most adjusted."""

    models: dict[str, Estimate]
    """`unadjusted`, `fixed_effects` (where there are any), `double_lasso`, `all_controls` (where the rows allow)."""
    selection: Selection


def select(sample: Sample, *, penalty: Penalty) -> Selection:
    """Run one unweighted lasso for each target, with fixed effects and always-kept controls taken out first."""
    always = tuple(name for name in sample.controls if penalty == "none" or name in sample.specification.keep)
    candidates, within, count = sample.controls[len(always) :], sample.unweighted, len(sample.targets)
    columns = within.columns
    if always and candidates:
        wanted = [*range(count), *sample.positions(candidates)]
        columns = within.residuals(wanted, given=within.independent(sample.positions(always)))
        varies = np.einsum("ij,ij->j", columns, columns) > COLLINEAR * len(columns)
        varies[:count] = True
        columns, candidates = columns[:, varies], tuple(np.array(candidates, dtype=object)[varies[count:]])
    if not candidates:
        return Selection(always, {}, ())
    pick = pick_by_cross_validation if penalty == "cv" else pick_by_plug_in
    picks = pick(columns[:, count:], columns[:, :count])
    picked = (tuple(candidates[at] for at in np.flatnonzero(row)) for row in picks)
    return Selection(always, dict(zip(sample.targets, picked, strict=True)), candidates)


def estimate(sample: Sample, controls: tuple[str, ...], *, within: Within | None = None) -> Estimate:
    """Fit the exposure beside given controls: by default with the sample's weights and fixed effects."""
    fit = (within or sample.weighted).fit(
        OUTCOME, EXPOSURE, controls=sample.positions(controls), clusters=sample.clusters
    )
    used, value, margin = sample.names(fit), fit.estimate * sample.unit, fit.margin * sample.unit
    return Estimate(
        estimate=value,
        se=fit.se * sample.unit,
        low=value - margin,
        high=value + margin,
        p=fit.p,
        n=len(sample.values),
        controls=used,
        redundant=tuple(name for name in controls if name not in used),
        coefficient=fit,
    )


def double_lasso(sample: Sample) -> DoubleLasso:
    """Estimate the association with no controls, with fixed effects, by double selection and with every control."""
    selection = select(sample, penalty=sample.specification.penalty)
    models = {"unadjusted": estimate(sample, (), within=Within.of(sample.values[:, :2], weights=sample.weights))}
    if sample.groups is not None:
        models["fixed_effects"] = estimate(sample, ())
    models["double_lasso"] = estimate(sample, selection.union)
    with suppress(NoAnswerError):
        models["all_controls"] = estimate(sample, sample.controls)
    return DoubleLasso(models, selection)
