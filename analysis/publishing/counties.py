"""County data for a published study: public tables whole, and the others without their small counts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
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
from ..study.places import load_places, place_choices
from ..study.study import Study
from ..views.places import fixed, models, sensitivity
from .estimates import FIGURES, rounded


@dataclass(frozen=True, eq=False)
class Counties:
    """What is published of a study's counties."""

    places: Places
    tables: list[dict[str, Any]]
    """Each table's `name`, whether it is `public`, and how many `counties` it has and has `withheld`."""
    blanked: list[str]
    """The measures that lost a value, and the outcomes whose usual model uses one. No model of them can be refitted."""
    results: dict[str, Any]
    """Those outcomes' usual models, fitted to every county, by `fixed.result_key`."""


def county_tables(study: Study) -> dict[str, bool]:
    """Name the study's county tables, and say which are known to be public."""
    tables = place_choices(study.settings).tables
    return {table.title: table.simulated or table.file.name == covid_study.FILE_NAME for table in tables}


def publish_counties(study: Study, *, public: Collection[str]) -> Counties:
    """Keep whole the tables that are known or said to be `public`."""
    places, known = study.part(load_places), county_tables(study)
    if unknown := [name for name in public if name not in known]:
        raise InputError(f"This study has no county table named {unknown[0]!r}. It has: {', '.join(known) or 'none'}.")
    values, why = places.values.copy(), places.marks.copy()
    columns = {name for measure in places.measures.values() for name in _columns(measure)}
    tables, blanked = [], []
    for report in places.reports[1:]:
        is_public = known.get(report.name, False) or report.name in public
        measures = [
            one for one in places.measures.values() if one.table == report.name and one.counts and not is_public
        ]
        hidden = _hidden(study, places, measures)
        # One count can stay where another is small, but not two: they might add up to a third.
        main = max(
            (one for one in measures if one.kind == "count"),
            key=lambda one: places.values[one.name].sum(),
            default=None,
        )
        for measure in measures:
            lost = hidden
            if measure.kind == "population" or (main and measure.counts == main.counts):
                lost = _hidden(study, places, [one for one in measures if one.counts == measure.counts])
            lost = lost & places.values[measure.name].notna().to_numpy()
            own = [name for name in _columns(measure) if name == measure.name or name not in places.measures]
            values.loc[lost, own], why.loc[lost, own] = np.nan, marks.AUDITED
            blanked += [measure.name] * bool(lost.any())
        tables.append(
            {"name": report.name, "public": is_public, "counties": report.counties, "withheld": int(hidden.sum())}
        )

    kept, reports = (
        [name for name in values if name in columns],
        tuple(replace(one, notes=()) for one in places.reports),
    )
    held_back = [name for name in outcomes(places) if blanked and _uses(places, name) & set(blanked)]
    results = dict(
        result for name in held_back if places.measures[name].kind != "value" for result in _results(study, name)
    )
    return Counties(
        Places(values[kept], why[kept], places.measures, reports), tables, sorted({*blanked, *held_back}), results
    )


def _columns(measure: Measure) -> list[str]:
    return list(
        dict.fromkeys(
            filter(None, [measure.name, measure.log, *measure.interval, *measure.counts, *measure.populations])
        )
    )


def _hidden(study: Study, places: Places, measures: list[Measure]) -> np.ndarray:
    """Mark the counties that have a small count in a table. All their counts go, since some add up to others."""
    smallest = np.fmin.reduce([np.full(len(places.values), np.nan), *map(places.smallest_count, measures)])
    small = study.policy.is_small(smallest)
    # A state's total is often known from elsewhere.
    return small | partners(small, np.nan_to_num(smallest), places.states)


def _uses(places: Places, outcome: str) -> set[str]:
    spec = pose(places, Question(outcome=outcome)).specification
    return {outcome, spec.exposure, *spec.controls}


def _results(study: Study, outcome: str) -> Iterator[tuple[str, Any]]:
    question = Question(outcome=outcome)
    plain = (models.double_lasso, models.picked_controls, models.specification_curve, models.kept_and_dropped)
    asked: list[tuple[Any, dict[str, Any]]] = [(view, {}) for view in plain]
    asked += [
        (view, {"line": line}) for view in (sensitivity.omitted_variable, sensitivity.impact) for line in get_args(Line)
    ]
    for view, choices in asked:
        try:
            saved = fixed.to_json(_blurred(view(study, question=question, **choices)))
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
