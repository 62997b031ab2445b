"""County data for a published study: public tables whole, and the others without their small counts."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import Any, get_args

import numpy as np

from ..disclosure.gate import partners
from ..errors import InputError, NoAnswerError
from ..places import covid_study, marks
from ..places.joined import Places
from ..places.measures import Measure
from ..places.question import Question, outcomes, pose
from ..places.sensitivity import Line
from ..released import Released
from ..study.files import digest_of
from ..study.places import STAGE, load_places, place_choices
from ..study.study import Study
from ..views.places import fixed, models, sensitivity
from .estimates import FIGURES, rounded


@dataclass(frozen=True, eq=False)
class Counties:
    """What is published of a study's counties."""

    places: Places
    tables: list[dict[str, Any]]
    """Each table's `name`, whether it is `public`, its `counties`, `withheld` counties, `columns` and `digest`."""
    blanked: list[str]
    """The measures that lost a value, and the outcomes whose usual model uses one. No model of them can be refitted."""
    results: dict[str, Any]
    """Those outcomes' usual models, fitted to every county, by `fixed.result_key`."""


def known_public(study: Study) -> dict[str, bool]:
    """Name the study's county tables, and say which are known to be public."""
    digests = study.build.stages[STAGE].facts["inputs"] if STAGE in study.build.stages else {}
    return {
        table.title: table.simulated or digests.get(table.file.as_posix()) == covid_study.SHA256
        for table in place_choices(study.settings).tables
    }


def publish_counties(study: Study, *, public: Collection[str]) -> Counties:
    """Keep whole the tables that are known or said to be `public`."""
    places, known = study.part(load_places), known_public(study)
    if unknown := [name for name in public if name not in known]:
        raise InputError(f"This study has no county table named {unknown[0]!r}. It has: {', '.join(known) or 'none'}.")
    values, why = places.values.copy(), places.marks.copy()
    measures, tables, blanked = dict(places.measures), [], set()
    whole = {*public, *filter(known.get, known)}
    for report in places.reports[1:]:
        is_public = report.name in whole
        own, withheld = [one for one in measures.values() if one.table == report.name], np.zeros(len(values), bool)
        for measure, lost in () if is_public else _losses(study, places, own, public=whole):
            columns = [name for name in _columns(measure) if name == measure.name or name not in places.measures]
            values.loc[lost, columns], why.loc[lost, columns] = np.nan, marks.AUDITED
            blanked |= {measure.name} if lost.any() else set()
            withheld |= lost & bool(measure.counts)
            if measure.kind == "value" and not measure.counts:
                del measures[measure.name]
        shown = [one for one in own if values[one.name].notna().any()]
        tables.append(
            {"name": report.name, "public": is_public, "counties": report.counties, "withheld": int(withheld.sum())}
            | {"columns": [one.label for one in shown], "columns_left_out": len(own) - len(shown)}
            | {"digest": digest_of(values[[one.name for one in shown]].to_numpy().tolist())}
        )

    needed = {name for measure in measures.values() for name in _columns(measure)}
    kept, reports = [name for name in values if name in needed], tuple(replace(one, notes=()) for one in places.reports)
    held_back = [name for name in outcomes(places) if name in measures and blanked and _uses(places, name) & blanked]
    left_out = [measure.label for name, measure in places.measures.items() if name not in measures]
    rates = [name for name in held_back if measures[name].kind != "value"]
    results = dict(result for name in rates for result in _results(study, name, left_out=left_out))
    blanked = (blanked | set(held_back)) & set(measures)
    return Counties(Places(values[kept], why[kept], measures, reports), tables, sorted(blanked), results)


def _losses(
    study: Study, places: Places, measures: list[Measure], *, public: Collection[str]
) -> Iterator[tuple[Measure, np.ndarray]]:
    """Mark the counties in which each measure of one table is withheld."""
    counts = {places.measures[name]: places.values[name].to_numpy() for name in places.of_kind("count")}
    own = {one: values for one, values in counts.items() if one in measures}
    parts, others = [*own.values()], [values for one, values in counts.items() if one not in own]
    # Of two restricted tables, the one with the smaller counts gives way. A public table never does.
    across = [*_rests(others, parts), *_rests(parts, [counts[one] for one in counts if one.table in public])]
    main = max(own, key=lambda one: np.nansum(own[one]), default=None)

    def revealed(counted: tuple[str, ...]) -> list[np.ndarray]:
        return [places.smallest_count(one) for one in measures if one.counts == counted]

    # One count can stay where another is small, but not two: they might add up to a third.
    without_main = _hidden(study, places, [*revealed(main.counts), *across] if main else [])
    within = chain(map(places.smallest_count, measures), _rests(parts, parts))
    without_rest = without_main | _hidden(study, places, within)
    for measure in measures:
        lost = without_main if main and measure.counts == main.counts else without_rest
        if measure.kind == "population":
            lost = _hidden(study, places, revealed(measure.counts))
        elif not measure.counts:
            # Nothing says what it is made of: an average of 0.67 may be two deaths.
            lost = np.full(len(lost), measure.kind != "index")
        yield measure, lost & places.values[measure.name].notna().to_numpy()


def _rests(wholes: Iterable[np.ndarray], parts: list[np.ndarray]) -> Iterator[np.ndarray]:
    """Take from each count any that lies within it, or any run of neighbouring ones: deaths less men's and women's."""
    for whole in wholes:
        within = [part for part in parts if part is not whole and not (part > whole).any()]
        for first in range(len(within)):
            rest = whole
            for part in within[first:]:
                if ((rest := rest - part) < 0).any():
                    break
                yield rest


def _columns(measure: Measure) -> list[str]:
    return list(
        dict.fromkeys(
            filter(None, [measure.name, measure.log, *measure.interval, *measure.counts, *measure.populations])
        )
    )


def _hidden(study: Study, places: Places, counts: Iterable[np.ndarray]) -> np.ndarray:
    """Mark the counties in which any of some counts is small, and their partners."""
    above_zero = (np.where(one > 0, one, np.nan) for one in counts)
    smallest = reduce(np.fmin, above_zero, np.full(len(places.values), np.nan))
    small = study.policy.is_small(smallest)
    # A state's total is often known from elsewhere.
    return small | partners(small, np.nan_to_num(smallest), places.states)


def _uses(places: Places, outcome: str) -> set[str]:
    spec = pose(places, Question(outcome=outcome)).specification
    return {outcome, spec.exposure, *spec.controls}


def _results(study: Study, outcome: str, *, left_out: Collection[str]) -> Iterator[tuple[str, Any]]:
    question = Question(outcome=outcome)
    plain = (models.double_lasso, models.picked_controls, models.specification_curve, models.kept_and_dropped)
    asked: list[tuple[Any, dict[str, Any]]] = [(view, {}) for view in plain]
    asked += [
        (view, {"line": line}) for view in (sensitivity.omitted_variable, sensitivity.impact) for line in get_args(Line)
    ]
    for view, choices in asked:
        try:
            result = view(study, question=question, **choices)
            if view is models.kept_and_dropped:
                # A mean over a few counties would show a column that is left out.
                few = study.policy.is_small(result.table["n_dropped"]) & result.table["measure"].isin(left_out)
                result = replace(result, table=result.table[~few])
            saved = fixed.to_json(_blurred(result))
        except NoAnswerError as error:
            saved = {"no_answer": str(error)}
        yield fixed.result_key(study, view, question, choices), saved


def _blurred(result: Released) -> Released:
    """Round a model's figures, so that with the shown counties they can't be solved for a withheld one."""
    numbers = {name: rounded(column, FIGURES + 1) for name, column in result.table.select_dtypes(float).items()}
    details = {name: _rounded(value) for name, value in result.details.items()}
    return replace(result, table=result.table.assign(**numbers), details=details)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(inner) for name, inner in value.items()}
    if np.asarray(value).dtype.kind != "f":
        return value
    return rounded(value, FIGURES + 1) if isinstance(value, np.ndarray) else rounded(value, FIGURES + 1).tolist()
