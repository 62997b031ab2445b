"""A fitted double lasso with its names, source and caveats: what every model view starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ...places.double_selection import DoubleLasso, Estimate, double_lasso
from ...places.joined import CENSUS
from ...places.measures import Measure
from ...places.question import Posed, Question, pose
from ...places.sample import FEW_CLUSTERS, Sample, draw_sample
from ...released import Source
from ...study.places import load_places
from ...study.study import Study
from ...text.prose import plural, some
from ..wording import listed
from .fixed import check_live


@dataclass(frozen=True, eq=False)
class Fitted:
    """One question, answered."""

    posed: Posed
    sample: Sample
    result: DoubleLasso
    source: Source
    measures: Mapping[str, Measure]
    """By column; empty for a plain table."""

    @property
    def chosen(self) -> Estimate:
        """The double lasso's own model."""
        return self.result.models["double_lasso"]

    @property
    def noun(self) -> str:
        """What a row is."""
        return "county" if self.measures else "row"

    def label(self, column: str) -> str:
        """Name a column for people."""
        return self.measures[column].label if column in self.measures else column

    def caveats(self) -> tuple[str, ...]:
        """Count every row and control that was left out, and say why."""
        sample, notes = self.sample, list(self.posed.notes)
        if sample.excluded:
            weights = sample.specification.weights
            reasons = [
                f"{plural(count, self.noun)} with no "
                + ("weight above zero" if name == weights else f"value for “{self.label(name)}”")
                for name, count in sample.excluded.items()
            ]
            more = f" (in all, {sum(sample.excluded.values()):,})" if len(reasons) > 1 else ""
            notes.append(f"Left out{more}: {some(reasons, most=4)}.")
        everything = self.result.models.get("all_controls")
        for names, why in (
            (sample.constant, "don't vary, or only between the fixed effects' groups"),
            ((everything or self.chosen).redundant, "are combinations of other controls"),
        ):
            notes += [f"Left out controls that {why}: {some([self.label(name) for name in names])}."] if names else []
        if not everything:
            notes.append(
                f"No model with all {len(sample.controls):,} controls can be fitted to {self.chosen.n:,} rows."
            )
        if self.chosen.coefficient.jackknifed:
            units = "clusters" if sample.specification.cluster else "counties" if self.measures else "rows"
            notes.append(
                f"With these weights a few {units} carry the estimate, as if there were about "
                f"{self.chosen.coefficient.df + 1:.0f}. The interval is widened to allow for that; an unweighted "
                "model may be more precise."
            )
        elif sample.clusters is not None and (clusters := sample.clusters.max() + 1) < FEW_CLUSTERS:
            notes.append(f"With only {clusters} clusters, the intervals are likely to be too narrow.")
        if self._rests_on_rare_events():
            notes.append(
                "Many counts are zero. The half death added to each, as the logarithm needs, overstates the rates of "
                "the smallest counties, and can make an association with anything that goes with size, as segregation "
                "does. Pool more years before relying on a small estimate."
            )
        return tuple(notes)

    def _rests_on_rare_events(self) -> bool:
        """Tell whether over a twentieth of the rows have no death. The log is biased where under two are expected."""
        outcome = self.posed.outcome
        if outcome.kind != "rate" or not outcome.log:
            return False
        return bool(np.mean(self.posed.table[outcome.name].to_numpy()[self.sample.kept] == 0) > 0.05)

    def adjusted_for(self) -> str:
        """Say what the double lasso's model holds fixed, or nothing."""
        spec, used, offered = self.sample.specification, len(self.chosen.controls), len(self.sample.controls)
        parts = [spec.fixed_effects] if spec.fixed_effects else []
        parts += [plural(used, "control") if used == offered else f"{used} of {offered} controls"] if offered else []
        return listed(parts) if parts else ""

    def average(self) -> float:
        """The outcome's weighted mean among the rows in the model."""
        return float(
            np.average(self.posed.table[self.posed.outcome.name][self.sample.kept], weights=self.sample.weights)
        )


def fit_table(posed: Posed, source: Source, measures: Mapping[str, Measure] | None = None) -> Fitted:
    """Fit a posed question."""
    sample = draw_sample(posed.table, posed.specification, among=posed.among)
    return Fitted(posed, sample, double_lasso(sample), source, measures or {})


def fit_study(study: Study, question: Question) -> Fitted:
    """Fit a question about a study's counties."""
    places = study.part(load_places)
    posed = pose(places, question)
    spec = posed.specification
    by_column = {measure.log: measure for measure in places.measures.values() if measure.log} | places.measures
    used = [by_column[name] for name in (spec.outcome, spec.exposure, *spec.keep, *spec.controls)]
    check_live(study, [measure.name for measure in used] + [by_column[name].name for name in spec.also_select_on])
    selection = f"States: {', '.join(question.states)}" if question.states else ""
    return fit_table(posed, source_of(study, used, selection=selection), by_column)


def source_of(study: Study, measures: Iterable[Measure], *, selection: str = "") -> Source:
    """Credit the tables that some measures come from, and say whether any is simulated."""
    measures = list(measures)
    tables = dict.fromkeys(measure.table for measure in measures if not measure.simulated)
    synthetic = (
        "Simulated outcomes and controls; only segregation is real" if any(m.simulated for m in measures) else ""
    )
    policy = study.policy.sentence if any(measure.table != CENSUS for measure in measures) else ""
    return Source("; ".join(tables) or study.title, synthetic, policy, selection)
