"""The question put to a county table, and the rows and columns that can answer it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import InputError, NoAnswerError
from ..stats.least_squares import COLLINEAR, Coefficient, Within

Penalty = Literal["plugin", "cv", "none"]

FEWEST_ROWS = 10
FEW_CLUSTERS = 20
MOST_CONTROLS = 1_000
OUTCOME, EXPOSURE = 0, 1


@dataclass(frozen=True, kw_only=True)
class Specification:
    """A model, in the column names of one table."""

    outcome: str
    exposure: str
    controls: tuple[str, ...] = ()
    """The candidates that the lassos choose among."""
    keep: tuple[str, ...] = ()
    """Controls that are in the model whatever the lassos pick."""
    also_select_on: tuple[str, ...] = ()
    """Further outcomes or exposures whose lassos join the union."""
    fixed_effects: str | None = None
    weights: str | None = None
    cluster: str | None = None
    penalty: Penalty = "plugin"
    raw_exposure: bool = False


@dataclass(frozen=True, eq=False)
class Sample:
    """Complete rows as z-scores. The columns are the outcome, the exposure, other targets, then controls."""

    specification: Specification
    targets: tuple[str, ...]
    controls: tuple[str, ...]
    """Always-kept ones first; without those that don't vary."""
    values: np.ndarray
    unit: float
    """Turns a coefficient between z-scores into units of the outcome for one step of the exposure."""
    exposure_sd: float
    weights: np.ndarray | None
    groups: np.ndarray | None
    clusters: np.ndarray | None
    kept: np.ndarray
    """Which of the table's rows these are."""
    excluded: dict[str, int]
    """Rows left out, by the first column that each lacked."""
    constant: tuple[str, ...]
    unweighted: Within

    @cached_property
    def weighted(self) -> Within:
        """The columns as the final fit sees them."""
        if self.weights is None:
            return self.unweighted
        return Within.of(self.values, weights=self.weights, groups=self.groups)

    def positions(self, controls: tuple[str, ...]) -> list[int]:
        """Find controls among the columns."""
        return [len(self.targets) + self.controls.index(name) for name in controls]

    def names(self, fit: Coefficient) -> tuple[str, ...]:
        """Name the controls of a fit."""
        return tuple(self.controls[column - len(self.targets)] for column in fit.controls)


def draw_sample(table: pd.DataFrame, specification: Specification, *, among: np.ndarray | None = None) -> Sample:
    """Take the rows, `among` those marked, that have every column that the model names.

    The exposure's standard deviation is over the whole table, so a step means the same in every subset.
    """
    spec = specification
    targets = tuple(dict.fromkeys([spec.outcome, spec.exposure, *spec.also_select_on]))
    controls = tuple(dict.fromkeys([*spec.keep, *spec.controls]))
    _check_roles(spec, targets, controls)
    names = [*targets, *controls]
    values = table[names].to_numpy(dtype=float)
    weights = table[spec.weights].to_numpy(dtype=float) if spec.weights else None
    labels = {name: pd.factorize(table[name])[0] for name in (spec.fixed_effects, spec.cluster) if name}

    present = dict(zip(names, np.isfinite(values).T, strict=True)) | {name: code >= 0 for name, code in labels.items()}
    if spec.weights and weights is not None:
        if (weights < 0).any():
            raise InputError(f"The weights in '{spec.weights}' go below zero. Choose a column such as population.")
        present[spec.weights] = np.isfinite(weights) & (weights > 0)
    kept, excluded = _complete(present, np.ones(len(table), dtype=bool) if among is None else among)
    codes = {name: np.unique(code[kept], return_inverse=True)[1] for name, code in labels.items()}
    groups, clusters = codes.get(spec.fixed_effects or ""), codes.get(spec.cluster or "")
    if clusters is not None and clusters.max() == 0:
        raise NoAnswerError(f"Every row is in one cluster of '{spec.cluster}'. Don't cluster, or cluster by less.")

    exposure_sd = float(values[present[spec.exposure], EXPOSURE].std(ddof=1))
    values = np.asfortranarray(values if kept.all() else values[kept])
    flat = np.ptp(values, axis=0) == 0
    values = values - values.mean(axis=0)
    scale = np.where(flat, np.inf, np.sqrt(np.einsum("ij,ij->j", values, values) / len(values)))
    values /= scale
    within = Within.of(values, groups=groups)
    varies = within.gram.diagonal() > COLLINEAR * len(values)
    if not varies[: len(targets)].all():
        where = f" within groups of '{spec.fixed_effects}'" if spec.fixed_effects else ""
        raise NoAnswerError(f"'{names[int(varies.argmin())]}' does not vary{where}. Choose another column.")
    if not varies.all():
        values = values[:, varies]
        within = Within.of(values, groups=groups)
    return Sample(
        specification=spec,
        targets=targets,
        controls=tuple(name for name, used in zip(controls, varies[len(targets) :], strict=True) if used),
        values=values,
        unit=float(scale[OUTCOME] / scale[EXPOSURE]) * (1 if spec.raw_exposure else exposure_sd),
        exposure_sd=exposure_sd,
        weights=None if weights is None else weights[kept],
        groups=groups,
        clusters=clusters,
        kept=kept,
        excluded=excluded,
        constant=tuple(name for name, used in zip(names, varies, strict=True) if not used),
        unweighted=within,
    )


def _check_roles(spec: Specification, targets: tuple[str, ...], controls: tuple[str, ...]) -> None:
    if spec.outcome == spec.exposure:
        raise InputError("The outcome and the exposure are the same column. Choose two different ones.")
    if twice := [name for name in controls if name in targets]:
        raise InputError(f"'{twice[0]}' can't be both a control and an outcome or exposure. Take it out of one.")
    if len(controls) > MOST_CONTROLS:
        raise InputError(f"{len(controls):,} controls is past the limit of {MOST_CONTROLS:,}. Name fewer.")


def _complete(present: dict[str, np.ndarray], among: np.ndarray) -> tuple[np.ndarray, dict[str, int]]:
    kept, excluded = among.copy(), {}
    for name, has in present.items():
        if lost := np.count_nonzero(kept & ~has):
            excluded[name] = int(lost)
            kept &= has
    if kept.sum() < FEWEST_ROWS:
        worst = max(excluded, key=excluded.__getitem__, default=None)
        why = f" '{worst}' has no usable value in {excluded[worst]:,} rows." if worst else ""
        raise NoAnswerError(f"A model needs {FEWEST_ROWS} rows with every column, and there are {kept.sum()}.{why}")
    return kept, excluded


def compare_dropped(table: pd.DataFrame, *, kept: np.ndarray, among: np.ndarray) -> pd.DataFrame:
    """Set the rows in a model beside those left out, a row for each column of `table`."""
    inside, outside = table[kept], table[among & ~kept]
    spread = np.sqrt((inside.var() + outside.var()) / 2)
    return pd.DataFrame(
        {
            "kept": inside.mean(),
            "dropped": outside.mean(),
            "difference": (outside.mean() - inside.mean()) / spread.where(spread > 0),
            "n_kept": inside.count(),
            "n_dropped": outside.count(),
        }
    )
