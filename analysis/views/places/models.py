"""How strongly is segregation associated with an outcome, and how much does that depend on the model?"""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...disclosure.gate import release_counts, release_public
from ...errors import NoAnswerError
from ...places.double_selection import Estimate, estimate, select
from ...places.marks import SUPPRESSED
from ...places.measures import RESIDENTS, Measure
from ...places.names import lower_first
from ...places.question import Question, pose, sibling_indices
from ...places.sample import Sample, compare_dropped, draw_sample
from ...released import Released
from ...study.places import load_places
from ...study.study import Study
from ...text.prose import plural
from ..wording import listed
from .fitted import Fitted, fit_study, source_of
from .fixed import fixed_when_published
from .wording import change, number, rises_with_segregation

PENALTIES = {"plugin": "Plug-in", "cv": "Cross-validated", "none": "All controls"}
INTERSECTION = "Intersection (not valid)"
_HOW_PICKED = {
    "plugin": "The penalty is the plug-in one, which is set by theory and loaded for each control.",
    "cv": "The penalty is the one with the least ten-fold prediction error, which tends to keep most controls.",
    "none": "Here there is no penalty, so every control is kept.",
}


@fixed_when_published
def double_lasso(study: Study, *, question: Question) -> Released:
    """Give a row a model: unadjusted, fixed effects, double lasso and all controls."""
    return describe_models(fit_study(study, question))


def describe_models(fitted: Fitted) -> Released:
    """Release a fit's models. Where the outcome is a logarithm, add what each estimate is as a percentage."""
    outcome, spec = fitted.posed.outcome, fitted.sample.specification
    rows = [
        {"model": name, **_row(model), "controls": list(model.controls)} for name, model in fitted.result.models.items()
    ]
    table = _with_percent(pd.DataFrame(rows), outcome)
    if outcome.log and outcome.kind == "rate":
        table["per_100k"] = fitted.average() * np.expm1(table["estimate"])
    known = outcome.true_effect if spec.exposure == "relative_diversity" else None
    truth = () if known is None else (f"The simulation's true effect is {np.expm1(known):+.1%}.",)
    return release_public(table, fitted.source).described(
        title=f"{outcome.label} and {lower_first(fitted.posed.exposure.label)}",
        finding=_effect_in_words(fitted),
        notes=(*truth, *fitted.caveats()),
        method=model_method(fitted),
        figure="places.models.coefficients",
        axis=_axis(fitted),
        fixed_effects=spec.fixed_effects,
        truth=known,
    )


@fixed_when_published
def picked_controls(study: Study, *, question: Question) -> Released:
    """Give a row a control, by group, with a column for each lasso that says whether it picked the control."""
    fitted = fit_study(study, question)
    selection, names = fitted.result.selection, fitted.sample.controls
    if not names:
        raise NoAnswerError("This model has no controls. Add a county table of them on the County data page.")
    lassos = {fitted.label(target): picks for target, picks in selection.picks.items()}
    lassos |= {"Always kept": selection.always} if selection.always else {}
    table = pd.DataFrame(
        {"group": [fitted.measures[name].group for name in names], "control": list(map(fitted.label, names))}
        | {lasso: np.isin(names, picks) for lasso, picks in lassos.items()}
        | {"in_model": np.isin(names, fitted.chosen.controls)}
    )
    finding = f"The model keeps {len(fitted.chosen.controls)} of {plural(len(names), 'control')}"
    if selection.picks:
        for_outcome, for_exposure, *_ = map(set, selection.picks.values())
        finding += (
            f". The outcome's lasso picked {len(for_outcome)} and the index's picked {len(for_exposure)}, "
            f"of which {len(for_exposure - for_outcome)} would be missed by a single lasso on the outcome"
        )
        if others := set(fitted.chosen.controls) - for_outcome - for_exposure:
            further = listed((f"“{name}”" for name in list(lassos)[2:]), "or")
            finding += f". The model has {len(others)} more, from {further}"
    ordered = table.iloc[np.argsort(pd.factorize(table["group"])[0], kind="stable")].reset_index(drop=True)
    return release_public(ordered, fitted.source).described(
        title="Which lasso picked each control",
        finding=f"{finding}.",
        figure="places.models.picks",
        lassos=list(lassos),
    )


@fixed_when_published
def specification_curve(study: Study, *, question: Question) -> Released:
    """Refit under each penalty, weighting and index, and with the intersection that is sometimes described instead."""
    places, fitted = study.part(load_places), fit_study(study, question)
    asked, rows = (fitted.posed.exposure.name, PENALTIES[question.penalty], question.weighted), []
    for index in sibling_indices(places, fitted.posed.exposure):
        posed = pose(places, replace(question, exposure=index, weighted=True))
        weighted = draw_sample(posed.table, posed.specification, among=posed.among)
        for selection, controls in _control_sets(weighted).items():
            for weights, sample in (("Population", weighted), ("None", replace(weighted, weights=None))):
                own = (index, selection, sample is weighted) == asked
                with suppress(NoAnswerError):
                    model = estimate(sample, controls)
                    choices = {"selection": selection, "weights": weights, "index": posed.exposure.label}
                    rows.append(choices | _row(model) | {"n_controls": len(model.controls), "chosen": own})
    table = _with_percent(pd.DataFrame(rows).sort_values("estimate", ignore_index=True), fitted.posed.outcome)
    valid = table[table["selection"] != INTERSECTION]
    least, most = (change(value, fitted.posed.outcome) for value in valid["estimate"].iloc[[0, -1]])
    clear = int((valid["low"] * valid["high"] > 0).sum())
    return release_public(table, fitted.source).described(
        title="The estimate under other reasonable choices",
        finding=f"Over {len(valid)} specifications the estimate runs from {least} to {most}, and the 95% interval "
        f"excludes zero in {clear or 'none'} of them.",
        notes=(
            "“Intersection” keeps only the controls that both cross-validated lassos pick, as a public talk on the "
            "COVID-19 study put it. That drops confounders, so it is shown for comparison and not counted above.",
        ),
        figure="places.models.curve",
        axis=_axis(fitted),
        invalid=INTERSECTION,
    )


def _control_sets(sample: Sample) -> dict[str, tuple[str, ...]]:
    sets = {PENALTIES["plugin"]: select(sample, penalty="plugin").union, PENALTIES["none"]: sample.controls}
    with suppress(NoAnswerError):
        validated = select(sample, penalty="cv")
        sets |= {PENALTIES["cv"]: validated.union, INTERSECTION: validated.intersection}
    return sets


@fixed_when_published
def kept_and_dropped(study: Study, *, question: Question) -> Released:
    """Compare the counties in the model with those that it had to leave out."""
    fitted = fit_study(study, question)
    posed, kept = fitted.posed, fitted.sample.kept
    dropped = int((posed.among & ~kept).sum())
    if not dropped:
        raise NoAnswerError(f"All {kept.sum():,} counties are in the model; none was dropped.")
    names = list(dict.fromkeys([RESIDENTS, "relative_diversity", posed.exposure.name, *fitted.sample.controls]))
    table = compare_dropped(posed.table[names], kept=kept, among=posed.among)
    table = table[table["n_dropped"] > 0]
    table.insert(0, "measure", list(map(fitted.label, table.index)))
    # The mean of a few counties' counts is close to the counts themselves.
    guarded = [bool(fitted.measures[name].counts) for name in table.index]
    table["basis"] = np.where(guarded, table[["n_kept", "n_dropped"]].min(axis=1), np.nan)
    source = source_of(study, [fitted.measures[name] for name in (*names, posed.outcome.name)])
    source = replace(source, selection=fitted.source.selection)
    released = release_counts(
        table.reset_index(drop=True),
        source,
        study.policy,
        count="basis",
        derived=["kept", "dropped", "difference"],
    )
    marks = study.part(load_places).marks[posed.outcome.name].to_numpy()
    suppressed = int((marks[posed.among & ~kept] >= SUPPRESSED).sum())
    selects = f"The source suppressed {suppressed:,} of them for low counts, so the model selects on its outcome."
    residents = posed.table[RESIDENTS]
    share = residents[posed.among & ~kept].sum() / max(residents[posed.among].sum(), 1)
    return released.derive(lambda rows: rows.drop(columns="basis")).described(
        title="Counties in the model and counties left out",
        finding=f"The model has {plural(int(kept.sum()), 'county')} and leaves out {dropped:,}, where {share:.1%} of "
        "residents live.",
        notes=(selects,) * bool(suppressed),
        method="A difference is the dropped counties' mean less the kept ones', in pooled standard deviations.",
        figure="places.models.differences",
    )


def model_method(fitted: Fitted) -> str:
    """Say how a fit was made."""
    spec, outcome = fitted.sample.specification, fitted.posed.outcome
    targets = ", ".join(f"“{fitted.label(name)}”" for name in fitted.sample.targets)
    errors = f"clustered by {spec.cluster}" if spec.cluster else "robust to unequal variance"
    errors += " (by the jackknife, HC3)" if fitted.chosen.coefficient.jackknifed else "" if spec.cluster else " (HC1)"
    return (
        f"Double selection (Belloni, Chernozhukov and Hansen 2014) runs an unweighted lasso on the controls for each "
        f"of {targets}, and keeps any control that one of them picks. {_HOW_PICKED[spec.penalty]} The estimate is "
        f"from least squares on the exposure and those controls"
        f"{f', with an effect for each {spec.fixed_effects}' if spec.fixed_effects else ''}"
        f"{f', weighted by “{fitted.label(spec.weights)}”' if spec.weights else ', unweighted'}. Errors are {errors}."
        f"\n\nThe exposure's standard deviation is {fitted.sample.exposure_sd:.3g}, over every row that has it. "
        f"{'The outcome is modelled as a logarithm, so an estimate b is a change of exp(b) − 1. ' * bool(outcome.log)}"
        "This is an association between places. It does not show a cause, or say anything of a person's risk."
    )


def _row(model: Estimate) -> dict[str, Any]:
    return {name: getattr(model, name) for name in ("estimate", "se", "low", "high", "p", "n")}


def _with_percent(table: pd.DataFrame, outcome: Measure) -> pd.DataFrame:
    if not outcome.log:
        return table
    names = {"percent": "estimate", "percent_low": "low", "percent_high": "high"}
    return table.assign(**{name: 100 * np.expm1(table[column]) for name, column in names.items()})


def _axis(fitted: Fitted) -> str:
    step = "unit" if fitted.sample.specification.raw_exposure else "standard deviation"
    exposure = fitted.posed.exposure
    if rises_with_segregation(exposure):
        return f"Difference in the outcome for one {step} more segregation, by {lower_first(exposure.label)}"
    return f"Difference in the outcome for one {step} of {lower_first(exposure.label)}"


def _effect_in_words(fitted: Fitted) -> str:
    outcome, exposure, model = fitted.posed.outcome, fitted.posed.exposure, fitted.chosen
    step = "one unit" if fitted.sample.specification.raw_exposure else "one standard deviation"
    more = "more segregated" if rises_with_segregation(exposure) else f"higher on “{exposure.label}”"
    events, per, adjusted = lower_first(outcome.label).partition(" per 100,000")
    subject = f"the {'age-adjusted ' * ('age' in adjusted)}rate of {events}" if per else f"“{outcome.label}”"
    subject = f"the {outcome.label}, as a ratio of rates," if outcome.kind == "gap" else subject
    size = change(model.estimate, outcome)[1:]
    sentence = f"In {'counties' if fitted.measures else 'rows'} {step} {more}, {subject} was {size} "
    sentence += f"{'higher' if model.estimate >= 0 else 'lower'} "
    sentence += f"(95% interval {change(model.low, outcome)} to {change(model.high, outcome)})"
    sentence += f", adjusting for {held}" if (held := fitted.adjusted_for()) else ", with no adjustment"
    if model.low <= 0 <= model.high:
        return f"{sentence}, which is consistent with no difference."
    if outcome.log and outcome.kind == "rate":
        deaths = fitted.average() * np.expm1(model.estimate)
        sentence += f": about {number(float(f'{abs(deaths):.2g}'))} {'more' if deaths > 0 else 'fewer'}{per}"
        sentence += f" on an average of {number(fitted.average())}"
    return f"{sentence}."
