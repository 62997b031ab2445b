"""The regression page's choice of model: any, or one that a published study holds."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analysis.errors import NoAnswerError
from analysis.views import regression as views
from analysis.views.models import On

from . import choose, filters, session


@dataclass(frozen=True)
class Choices:
    """What to fit."""

    on: On
    level: str | None
    """The first column's level that a question about one contrast is about."""
    adjust_length: bool = True
    exclude_unknown: bool = False


def any_model(main: DeltaGenerator, more: DeltaGenerator, *, question: str) -> Choices:
    """Offer every column, and its levels and the adjustments among the `more` controls."""
    groupings = choose.groupings()
    usual = [name for name in dict.fromkeys([*_clicked(), *session.ask(views.usual_covariates)]) if name in groupings]
    compared = main.multiselect(
        "Compare by",
        groupings,
        usual,
        format_func=groupings.__getitem__,
        key="on",
        bind="query-params",
        help="Each column's odds ratios are adjusted for the others. The first is the one that the sentence is about.",
    )
    with more:
        with st.popover("Levels"):
            level = _level(compared[0], groupings, "compare", key="level") if compared and question != "one" else None
            on = tuple((name, _level(name, groupings, "reference", key=f"against.{name}")) for name in compared)
        adjust_length = question == "paperwork" or choose.adjust_length()
        why = "Otherwise Unknown is a level of its own. Records that are left out are counted below the figure."
        exclude_unknown = st.toggle("Leave out unknowns", key="known", bind="query-params", help=why)
    return Choices(on, level, adjust_length, exclude_unknown)


def held(main: DeltaGenerator, more: DeltaGenerator, *, question: str) -> Choices:
    """Offer the stored models, opening on the fullest that has any column that was clicked."""
    titles = session.ask(views.held_models, where=filters.where())
    if not titles:
        raise NoAnswerError("This published study has no regression under these filters. Clear one.")
    fitting = [place for place, terms in enumerate(titles) if set(_clicked()) <= set(terms)] or [0]
    with main:
        terms = choose.one_of("Compare by", titles, key="model", index=fitting[0])
    terms = tuple(sorted(terms, key=lambda name: name not in _clicked()))
    with more, st.container(width=260):
        level = _level(terms[0], choose.groupings(), "compare", key="level") if question != "one" else None
    return Choices(tuple((name, None) for name in terms), level)


def _clicked() -> list[str]:
    """A click on the heatmap puts its grouping first, since the first column is the one that the sentence describes."""
    return st.query_params.get_all("compare")


def _level(name: str, titles: dict[str, str], role: str, *, key: str) -> str | None:
    levels = session.ask(views.reference_levels, name=name, where=filters.where())
    return choose.level(f"{titles[name]}: {role}", levels, key=key)
