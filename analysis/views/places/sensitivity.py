"""How strong would something unmeasured have to be to explain the association away?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...disclosure.gate import release_public
from ...errors import InputError, NoAnswerError
from ...places.double_selection import estimate
from ...places.question import Question
from ...places.sensitivity import (
    SHARE_REMOVED,
    Line,
    OmittedVariable,
    bound,
    impact_threshold,
    partial_correlations,
    strongest_multiple,
)
from ...released import Released
from ...study.study import Study
from ...text.prose import plural, some
from ..wording import percent
from .fitted import Fitted, fit_study
from .fixed import fixed_when_published
from .models import model_method
from .wording import change

MULTIPLES = (1, 2, 3)
_GOALS = {
    "zero": "bring the estimate to zero",
    "halved": "halve the estimate",
    "not_significant": "make the estimate no longer significant",
}
_ALREADY = "The estimate is already not significant at the 5% level, with no unmeasured confounder at all."
_GRID = 61
_BOUNDS_METHOD = (
    "Cinelli and Hazlett (2020) give the estimate that the model would have with one more control, from that "
    "control's partial R² with the exposure and with the outcome, supposing that it works against the estimate. The "
    "robustness value is the R² that reaches the line when the two are equal. A benchmark is the most that a "
    "confounder could do if it were that many times as strong as a control in the model. All of it uses the "
    "weights of the fit."
)
_IMPACT_METHOD = (
    "Frank (2000): a confounder's impact is the product of its partial correlations with the exposure and the "
    "outcome. The threshold is the impact that moves the model's reported t to the line, which for significance "
    "is the 5% critical t. Each dot is a control's partial correlations given the model's other controls, under the "
    "same weights, so dots and curve are on one scale."
)
_TWO_TESTS = (
    "This threshold (Frank's) starts from the reported error, and the contours (Cinelli and Hazlett's) from the "
    "classical one, which is usually smaller. So a control can be strong enough here and still fall short there."
)


def benchmarks(study: Study, *, question: Question) -> dict[str, str]:
    """Title the controls in the model, the one that matters most first."""
    fitted = fit_study(study, question)
    return {name: fitted.label(name) for name in _by_strength(partial_correlations(fitted.sample, fitted.chosen)).index}


@fixed_when_published
def omitted_variable(
    study: Study, *, question: Question, benchmark: str | None = None, multiple: float = 1, line: Line = "zero"
) -> Released:
    """Give Cinelli and Hazlett's bounds at 1, 2 and 3 times a control, and at `multiple`, which the finding reads."""
    multiples = dict.fromkeys([multiple, *MULTIPLES])
    return describe_bounds(fit_study(study, question), benchmark=benchmark, multiples=list(multiples), line=line)


def describe_bounds(fitted: Fitted, *, benchmark: str | None, multiples: Sequence[float], line: Line) -> Released:
    """Release a row for each multiple of the benchmark, which by default is the model's strongest control."""
    if not all(0 < multiple < np.inf for multiple in multiples):
        raise InputError("A benchmark's multiple must be a number above zero.")
    sample, fit, outcome, notes = fitted.sample, fitted.chosen, fitted.posed.outcome, []
    if benchmark in sample.controls and benchmark not in fit.controls:
        fit = estimate(sample, (str(benchmark), *fit.controls))
        notes.append("No lasso picked the benchmark, so it was added to the model.")
    model, strengths = OmittedVariable.of(sample, fit), _by_strength(partial_correlations(sample, fit))
    if benchmark is None and strengths.empty:
        raise NoAnswerError("The model has no control to compare a confounder with. Add controls, or keep one always.")
    benchmark = benchmark or strengths.index[0]
    if benchmark not in strengths.index:
        raise InputError(f"The benchmark “{fitted.label(benchmark)}” must be one of the controls, and must vary.")

    name, own = fitted.label(benchmark), strengths.loc[benchmark].tolist()
    bounds = np.array([bound(*own, multiple=multiple) for multiple in multiples])
    r2 = np.where((bounds < 1).all(axis=1), bounds.T, np.nan)
    table = pd.DataFrame({"benchmark": benchmark, "multiple": multiples, "r2_exposure": r2[0], "r2_outcome": r2[1]})
    table = table.assign(
        adjusted_estimate=model.adjusted_estimate(*r2),
        robustness_value=model.robustness_value(line),
        adjusted_t=model.adjusted_t(*r2),
        estimate=fit.estimate,
        impact_threshold=impact_threshold(fit, line=line).impact,
        line=line,
    )
    most = np.floor(100 * strongest_multiple(*own)) / 100
    impossible = (
        f"No confounder can be more than {most:g} times as strong as “{name}”: "
        "it would explain more than all that is left of the exposure or the outcome."
    )
    if np.isnan(r2).all():
        raise NoAnswerError(f"{impossible} Choose a smaller multiple or another benchmark.")
    if line == "not_significant":
        notes.append(
            f"These formulas take the classical standard error, {model.se:.3g}, where the model reports "
            f"{fit.se:.3g}. Frank's threshold uses the reported one."
        )

    first = table.iloc[0]
    reading = (
        f"A confounder would have to explain {percent(first['robustness_value'])} of what is left of both "
        f"the exposure and the outcome to {_GOALS[line]}"
    )
    if np.isnan(first["adjusted_estimate"]):
        reading = f"{reading}. {impossible}"
    else:
        times = "" if first["multiple"] == 1 else f"{first['multiple']:g} times "
        reading += f"; one {times}as strong as “{name}” could take it from {change(fit.estimate, outcome)} "
        reading += f"to {change(first['adjusted_estimate'], outcome)}."
        notes += [impossible] * bool(np.isnan(r2).any())
    already = line == "not_significant" and (fit.p > 0.05 or not first["robustness_value"])

    others = {fitted.label(other): bound(*row, multiple=1) for other, row in strengths.drop(benchmark).iterrows()}
    return release_public(table.sort_values("multiple", ignore_index=True), fitted.source).described(
        title="The estimate, had a confounder been measured",
        finding=_ALREADY if already else reading,
        notes=(*notes, *fitted.caveats()),
        method=f"{_BOUNDS_METHOD}\n\n{model_method(fitted)}",
        figure="places.sensitivity.bias_contours",
        benchmark=name,
        as_percent=bool(outcome.log),
        others={label: at for label, at in others.items() if max(at) < 1},
        **_surface(model, line, np.nanmax(r2, axis=1)),
    )


@fixed_when_published
def impact(study: Study, *, question: Question, line: Line = "not_significant") -> Released:
    """Give each control's partial correlations and their product, beside Frank's threshold."""
    fitted = fit_study(study, question)
    threshold, fit = impact_threshold(fitted.chosen, line=line).impact, fitted.chosen
    dots = partial_correlations(fitted.sample, fit)[["r_exposure", "r_outcome", "in_model"]]
    dots = dots.assign(impact=dots["r_exposure"] * dots["r_outcome"], threshold=threshold)
    dots = dots.assign(beyond=dots["impact"] * np.sign(threshold) >= abs(threshold))
    dots = dots.sort_values("impact", ascending=threshold < 0)
    dots.insert(0, "control", list(map(fitted.label, dots.index)))
    beyond, offered = (
        [f"“{name}”" for name in dots["control"][dots["beyond"].astype(bool)]],
        plural(len(dots), "measured control"),
    )
    finding = f"To {_GOALS[line]}, a confounder would need partial correlations of {np.sqrt(abs(threshold)):.2f} with "
    finding += f"both the exposure and the outcome (an impact of {threshold:.2g})"
    if len(dots):
        finding += f"; of {offered}, {some(beyond, most=3) or 'none'} {'are' if len(beyond) > 1 else 'is'} that strong"
    if line == "not_significant" and fit.p > 0.05 and threshold * fit.estimate < 0:
        finding = f"{_ALREADY[:-1]}; the curve marks what would make it significant"
    return release_public(dots.reset_index(drop=True), fitted.source).described(
        title="What a confounder would need, beside the measured controls",
        finding=f"{finding}.",
        notes=(_TWO_TESTS,) if beyond else (),
        method=_IMPACT_METHOD,
        figure="places.sensitivity.impact_curve",
        threshold=threshold,
    )


def _by_strength(correlations: pd.DataFrame) -> pd.DataFrame:
    """Give the two partial R² of each control in the model, strongest first, but any too strong to match last."""
    r2 = correlations.loc[correlations["in_model"].astype(bool), ["r_exposure", "r_outcome_given_exposure"]] ** 2
    possible = [max(bound(*row, multiple=1)) < 1 for row in r2.to_numpy()]
    return r2.iloc[np.argsort(-r2.prod(axis=1).to_numpy() * possible, kind="stable")]


def _surface(model: OmittedVariable, line: Line, furthest: np.ndarray) -> dict[str, object]:
    """Evaluate the adjusted estimate, or its t, on a grid that is finest near the axes, where the contours bend."""
    reach = np.minimum(1.2 * np.maximum(furthest, max(1.5 * model.robustness_value(), 0.02)), 0.99)
    x, y = np.outer(reach, np.linspace(0, 1, _GRID) ** 2)
    if line == "not_significant":
        z, level = model.adjusted_t(x, y[:, None]), np.copysign(model.critical_t, model.estimate)
    else:
        z, level = model.adjusted_estimate(x, y[:, None]), model.estimate * (1 - SHARE_REMOVED[line])
    return {"x": x, "y": y, "z": z, "level": float(level), "line": line}
