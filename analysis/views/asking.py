"""A question to a view, in a form that can be stored and asked again years later.

Stored questions come back from scenes and from receipts, which anyone can write. So only the views listed here can be
asked, each argument is checked against the view's annotations, and nothing here reads a path or downloads a model.
"""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, get_type_hints

from pydantic import TypeAdapter

from ..errors import InputError, NoAnswerError
from ..released import Released
from ..study.study import Study

if TYPE_CHECKING:
    from ..bias.space import Space

# Scenes and receipts hold these names. A function may move; its name here never changes.
VIEWS = {
    "contents": "overview.contents",
    "rows": "quality.rows",
    "missing": "quality.missing",
    "lengths": "quality.lengths",
    "sites": "quality.sites",
    "statement": "statement.statement",
    "topics": "topics.topic_words",
    "heatmap": "heatmap.heatmap",
    "prevalence": "prevalence.prevalence",
    "regression": "regression.regression",
    "differences": "contrasts.differences",
    "paperwork": "contrasts.paperwork",
    "trend": "trends.trend",
    "movers": "trends.movers",
    "atlas": "atlas.atlas",
    "topic_profile": "atlas.topic_profile",
    "sweep": "atlas.sweep",
    "concepts": "concepts.concept_list",
    "concept_count": "concepts.concept_count",
    "concept_shares": "concepts.concept_shares",
    "county_map": "places.maps.county_map",
    "county_profile": "places.maps.county_profile",
    "county_tables": "places.tables.county_tables",
    "double_lasso": "places.models.double_lasso",
    "picked_controls": "places.models.picked_controls",
    "specification_curve": "places.models.specification_curve",
    "kept_and_dropped": "places.models.kept_and_dropped",
    "sensitivity": "places.sensitivity.omitted_variable",
    "impact": "places.sensitivity.impact",
    "topic_gender": "words.topics.topic_gender",
    "analogy": "words.analogies.analogy",
    "neighbours": "words.analogies.neighbours",
    "analogy_pairs": "words.analogies.analogy_pairs",
    "word_axis": "words.axes.word_axis",
    "direct_bias": "words.axes.direct_bias",
    "removal": "words.axes.removal",
    "association": "words.weat.association",
    "codebook": "coding.codebook.codebook",
    "coding_progress": "coding.codebook.progress",
    "search_accuracy": "coding.search.accuracy",
    "code_prevalence": "coding.team.code_prevalence",
    "corrected_count": "coding.count.corrected_count",
    "agreement": "composed.agreement",
    "validation": "validation.results.stored",
    "comparison": "composed.comparison",
    "speech": "composed.speech",
}
SPACE, OWN_SPACE = "space", "study"
"""A word probe's question has a `space`: "study", or the name of a model that is already on this computer."""

_NAMES = {f"{__package__}.{place}": name for name, place in VIEWS.items()}
# What a view takes as `**choices`, which has no annotations to read.
_CHOICES: dict[str, dict[str, Any]] = {
    "validation": {
        "validation": Literal["internal", "external"] | None,
        "prevalence": float | None,
        "threshold": float | None,
    }
}
_REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Asked:
    """A view's name in `VIEWS`, and its keywords as JSON values."""

    view: str
    question: dict[str, Any]

    def __hash__(self) -> int:
        return hash((self.view, json.dumps(self.question, sort_keys=True)))


def asked(view: Callable[..., Any], /, **question: Any) -> Asked:
    """Store `view(study, **question)`. Defaults are written out, so that a later release's can't change the answer."""
    if not (name := _NAMES.get(f"{view.__module__}.{getattr(view, '__name__', '')}")):
        raise InputError("This result can't be saved, since it doesn't come from the study alone.")
    return Asked(name, _written(name, question))


def answer(study: Study, asked: Asked) -> Released:
    """Ask a stored question."""
    question = keywords(asked)
    return _view(asked.view)(_space(study, question.pop(SPACE)) if SPACE in question else study, **question)


def keywords(asked: Asked) -> dict[str, Any]:
    """Give a stored question as its view takes it, with every default."""
    found = {}
    for key, (adapter, default) in _checked(asked.view, asked.question).items():
        try:
            given = key in asked.question
            found[key] = adapter.validate_json(json.dumps(asked.question[key]), strict=True) if given else default
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"The question's {key!r} is not of the kind that {asked.view!r} takes.") from None
    return found


def in_short(asked: Asked) -> dict[str, Any]:
    """Give a stored question without what is at its default, for people to read."""
    question = keywords(asked)
    return {
        key: adapter.dump_python(question[key], mode="json", exclude_defaults=True)
        for key, (adapter, default) in _parameters(asked.view).items()
        if question[key] != default
    }


def _written(name: str, question: dict[str, Any]) -> dict[str, Any]:
    written = {}
    for key, (adapter, default) in _checked(name, question).items():
        try:
            written[key] = json.loads(adapter.dump_json(adapter.validate_python(question.get(key, default))))
        except (ValueError, TypeError):
            raise InputError(f"This result can't be saved, since its {key!r} can't be written down.") from None
    return written


def _checked(name: str, question: dict[str, Any]) -> dict[str, tuple[TypeAdapter[Any], Any]]:
    if name not in VIEWS:
        raise InputError(f"There is no view named {name[:60]!r}. The views: {', '.join(VIEWS)}.")
    parameters = _parameters(name)
    required = {key for key, (_, default) in parameters.items() if default is _REQUIRED}
    if not isinstance(question, dict) or not required <= set(question) <= set(parameters):
        takes = ", ".join(key + " (needed)" * (key in required) for key in parameters)
        raise InputError(f"The view {name!r} takes {takes or 'no choices'}.")
    return parameters


def _view(name: str) -> Callable[..., Released]:
    module, _, function = VIEWS[name].rpartition(".")
    return getattr(import_module(f".{module}", __package__), function)


@cache
def _parameters(name: str) -> dict[str, tuple[TypeAdapter[Any], Any]]:
    view = _view(name)
    hints, (first, *rest) = get_type_hints(view), inspect.signature(view).parameters.values()
    kinds: dict[str, tuple[Any, Any]] = {SPACE: (str, _REQUIRED)} if first.name == SPACE else {}
    kinds |= {one.name: (hints[one.name], one.default) for one in rest if one.kind is not one.VAR_KEYWORD}
    kinds |= {key: (kind, None) for key, kind in _CHOICES.get(name, {}).items()}
    return {key: (TypeAdapter(kind), default) for key, (kind, default) in kinds.items()}


def _space(study: Study, name: str) -> "Space":
    from .words import spaces

    if name == OWN_SPACE:
        return study.part(spaces.study_space)
    if not spaces.has_model(name):
        raise NoAnswerError(f"The vectors of {name[:200]} are not on this computer. The Word probes page can get them.")
    return _model_space(name)


@lru_cache(maxsize=2)
def _model_space(name: str) -> "Space":
    from .words.spaces import model_space

    return model_space(name)
