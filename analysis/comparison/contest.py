"""Scoring systems, and running every test that applies to their outputs."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ..errors import InputError
from ..stats.auc import delong, delong_paired
from ..stats.discovery import holm
from ..stats.proportions import clopper_pearson
from . import classical
from .classical import Result
from .metrics import Metric, Outputs, estimates
from .resampling import bootstrap, permutation_p
from .tree import VERY_LARGE, Choice, TestName, choose_test

FEWEST = 5
"""Units, and items of each class where a class is the positive one."""
RESAMPLES = 10_000
_RESAMPLING = ("permutation", "bootstrap")
_Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Contest:
    """Systems on one data set, under one metric."""

    outputs: Outputs
    metric: Metric
    resamples: int = RESAMPLES
    seed: int = 0

    def __post_init__(self) -> None:
        outputs = self.outputs
        if not 100 <= self.resamples <= 1_000_000 or self.seed < 0:
            raise InputError("Use 100 to 1,000,000 resamples, and a seed of 0 or more.")
        if outputs.n_units < FEWEST:
            unit = "clusters" if outputs.clustered else "items"
            raise InputError(
                f"There are too few {unit} to compare systems on: {outputs.n_units}, and {FEWEST} are needed."
            )
        if self.metric in ("auc", "f1") and outputs.labels is not None and outputs.labels.max() <= 1:
            fewer = min(len(np.unique(outputs.units[outputs.labels == side])) for side in (0, 1))
            if fewer < FEWEST:
                raise InputError(
                    f"There are too few cases: {self.metric.upper()} needs {FEWEST} "
                    f"{'clusters with' if outputs.clustered else 'items of'} each class, and one class has {fewer}."
                )

    @property
    def pairs(self) -> list[_Pair]:
        """Every pair of systems."""
        return list(combinations(range(len(self.outputs.systems)), 2))

    @cached_property
    def choices(self) -> dict[_Pair, Choice]:
        """The recommended test for each pair."""
        return {pair: choose_test(self.outputs, self.metric, pair) for pair in self.pairs}

    @cached_property
    def applicable(self) -> dict[TestName, Metric]:
        """The tests that these outputs allow, and the metric that each one tests."""
        outputs, metrics = self.outputs, self.outputs.metrics
        tests: dict[TestName, Metric] = {"delong": "auc"} if "auc" in metrics else {}
        if "accuracy" in metrics and not outputs.clustered:
            tests["mcnemar"] = "accuracy"
            if len(outputs.systems) > 2:
                tests["cochran_q"] = "accuracy"
        means = [metric for metric in (self.metric, "brier", "accuracy") if metric in set(metrics) - {"auc", "f1"}]
        if means:
            tests |= dict.fromkeys(("paired_t", "sign", "wilcoxon"), means[0])
        return tests | {"permutation": self.metric, "bootstrap": self.metric}

    @property
    def resamples_by_default(self) -> bool:
        """Whether resampling is either quick or the only way."""
        needed = any(choice.test in _RESAMPLING for choice in self.choices.values())
        return needed or len(self.outputs.units) <= VERY_LARGE

    def scores(self) -> pd.DataFrame:
        """Give each system's metric with its 95% interval."""
        outputs, metric, values = self.outputs, self.metric, self._estimates[self.metric]
        if metric == "auc":
            areas = [delong(self._labels, scores, clusters=outputs.units) for scores in self._scores]
            low, high = np.transpose([(area.low, area.high) for area in areas])
        elif outputs.clustered or metric == "f1":
            low, high = np.quantile(self._resampled, [0.025, 0.975], axis=0)
        elif metric == "accuracy":
            low, high = clopper_pearson(outputs.values(metric).sum(axis=0), outputs.n_units)
        else:
            low, high = np.transpose([(t.low, t.high) for t in map(classical.paired_t, outputs.values(metric).T)])
        return pd.DataFrame({"system": outputs.systems, "metric": metric, "estimate": values, "low": low, "high": high})

    def tests(self, names: tuple[TestName, ...] | None = None) -> pd.DataFrame:
        """Give a row for each test and pair: the tests named, or every one that applies, and the recommended one."""
        slow = () if self.resamples_by_default else _RESAMPLING
        wanted = [name for name in self.applicable if (name not in slow if names is None else name in names)]
        rows = [
            self._row(name, pair) | {"recommended": name == choice.test}
            for pair, choice in self.choices.items()
            for name in dict.fromkeys([choice.test, *wanted])
            if name != "cochran_q"
        ]
        table = pd.DataFrame(rows)
        # The recommended tests are one family even where they differ, since they are the ones to report.
        table["p_holm"] = table.groupby("test")["p"].transform(lambda p: holm(p.fillna(1)))
        table.loc[table["recommended"], "p_holm"] = holm(table["p"][table["recommended"]])
        if "cochran_q" in wanted:
            overall = classical.cochran_q(self.outputs.values("accuracy"))
            row = {"test": "cochran_q", "metric": "accuracy", "recommended": self.metric == "accuracy"}
            table = pd.concat([pd.DataFrame([row | vars(overall)]), table], ignore_index=True)[table.columns]
        return table

    def interval(self, pair: _Pair) -> tuple[float, float]:
        """Give the difference's 95% interval: the recommended test's own, or else the bootstrap's, or t's."""
        name = self.choices[pair].test
        if name not in ("delong", "paired_t"):
            name = "bootstrap" if self.resamples_by_default else "paired_t"
        result = self._run(name, pair)
        return result.low, result.high

    def direction(self, pair: _Pair) -> int:
        """Give 1 if the recommended test finds the first system's values higher, or -1. Ranks can defy the mean."""
        if (name := self.choices[pair].test) not in ("sign", "wilcoxon"):
            return int(np.sign(self._difference(self.metric, pair)))
        gaps = self.outputs.gaps(self.metric, pair)
        gaps = gaps[gaps != 0]
        return int(np.sign(np.sum(np.sign(gaps) * (rankdata(np.abs(gaps)) if name == "wilcoxon" else 1))))

    def _row(self, name: TestName, pair: _Pair) -> dict[str, object]:
        metric, (first, second) = self.applicable[name], (self.outputs.systems[place] for place in pair)
        result = self._run(name, pair)
        named = {"test": name, "metric": metric, "first": first, "second": second}
        sizes = {"difference": self._difference(metric, pair), "low": result.low, "high": result.high}
        return named | sizes | {"statistic": float(result.statistic), "p": result.p}

    def _run(self, name: TestName, pair: _Pair) -> Result:
        metric = self.applicable[name]
        if name == "delong":
            test = delong_paired(self._labels, *self._scores[list(pair)], clusters=self.outputs.units)
            return Result(test.z, test.p, test.low, test.high)
        if name == "permutation":
            p = permutation_p(self.outputs, metric, pair, resamples=self.resamples, seed=self.seed)
            return Result(self._difference(metric, pair), p)
        if name == "bootstrap":
            drawn = np.subtract(*self._resampled[:, list(pair)].T)
            slack = 1e-12 * np.abs(self._estimates[metric]).max()
            beyond = min((drawn <= slack).sum(), (drawn >= -slack).sum())
            p = min(2 * (1 + int(beyond)) / (1 + len(drawn)), 1.0)
            return Result(self._difference(metric, pair), p, *np.quantile(drawn, [0.025, 0.975]))
        return getattr(classical, name)(self.outputs.gaps(metric, pair))

    def _difference(self, metric: Metric, pair: _Pair) -> float:
        return float(np.subtract(*self._estimates[metric][list(pair)]))

    @cached_property
    def _estimates(self) -> dict[Metric, np.ndarray]:
        return {metric: estimates(self.outputs, metric) for metric in set(self.applicable.values())}

    @cached_property
    def _resampled(self) -> np.ndarray:
        return bootstrap(self.outputs, self.metric, resamples=self.resamples, seed=self.seed)

    @property
    def _labels(self) -> np.ndarray:
        return np.asarray(self.outputs.labels)

    @property
    def _scores(self) -> np.ndarray:
        return np.asarray(self.outputs.scores).T
