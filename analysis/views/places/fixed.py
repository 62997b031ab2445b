"""County models in a published study. One that rests on withheld counts was fitted once, and can't be fitted again."""

import inspect
import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, replace
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
import pandas as pd

from ...disclosure.gate import release_public
from ...errors import NoAnswerError
from ...places.question import Question, default_exposure, outcomes
from ...released import Released, Source
from ...study.places import load_places
from ...study.study import PUBLISHED, Study

P = ParamSpec("P")
FIXED = (
    "This model uses county counts that the published study withholds, so it was fitted once, with the usual choices, "
    "before they were taken out."
)


def blanked(study: Study) -> Collection[str]:
    """Name the measures of which no model can be fitted here."""
    return study.build.stages[PUBLISHED].facts["blanked"] if study.published else ()


def fixed_when_published(view: Callable[P, Released]) -> Callable[P, Released]:
    """Let a view of a county model give its stored answer, where it has one."""

    @wraps(view)
    def ask(*arguments: P.args, **keywords: P.kwargs) -> Released:
        choices = dict(inspect.signature(view).bind(*arguments, **keywords).arguments)
        study, question = choices.pop("study"), choices.pop("question")
        if blanked(study) and (saved := study.part(_results).get(result_key(study, view, question, choices))):
            if "no_answer" in saved:
                raise NoAnswerError(saved["no_answer"])
            details: dict[str, Any] = {
                name: np.array(one) if name in saved["arrays"] else one for name, one in saved["details"].items()
            }
            source = Source(**saved["source"])
            result = release_public(pd.DataFrame(saved["table"]), source)
            return result.described(**saved["words"], notes=(*saved["notes"], FIXED), **details)
        return view(*arguments, **keywords)

    return ask


def check_live(study: Study, measures: Collection[str]) -> None:
    """Refuse a fit that would silently leave out the counties with the fewest deaths."""
    if set(measures) & set(blanked(study)):
        raise NoAnswerError(
            "This needs county counts that the published study withholds. It holds each rate's usual model; "
            "ask the restricted study for others."
        )


def result_key(study: Study, view: Callable[..., Any], question: Question, choices: Mapping[str, Any]) -> str:
    """Name a stored answer, whether or not its defaults were spelled out."""
    places, parameters = study.part(load_places), inspect.signature(view).parameters
    outcome = places.find(question.outcome or outcomes(places)[0])
    exposure = places.find(question.exposure) if question.exposure else default_exposure(places, outcome)
    spelled = asdict(replace(question, outcome=outcome.name, exposure=exposure.name))
    changed = {name: value for name, value in choices.items() if value != parameters[name].default}
    usual = asdict(Question())
    return json.dumps(
        [view.__name__, {name: value for name, value in spelled.items() if value != usual[name]}, changed],
        sort_keys=True,
    )


def to_json(result: Released) -> dict[str, Any]:
    """Put a result in the form that is stored."""
    arrays = [name for name, one in result.details.items() if isinstance(one, np.ndarray)]
    return {
        "table": result.table.to_dict("list"),
        "source": asdict(result.source),
        "words": {"title": result.title, "finding": result.finding, "method": result.method},
        "notes": result.notes,
        "details": {name: one.tolist() if name in arrays else one for name, one in result.details.items()},
        "arrays": arrays,
    }


def _results(study: Study) -> dict[str, Any]:
    return study.build.stages[PUBLISHED].json("county_results")
