"""The choices that the double lasso and sensitivity pages share. They last from one page to the other."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import streamlit as st

from analysis.places import covid_study
from analysis.places.geography import state_names
from analysis.places.joined import Places
from analysis.places.question import Question, default_exposure, outcomes
from analysis.study.places import load_places
from analysis.views.places.fixed import blanked

from . import access, choose, navigation, session

T = TypeVar("T")
_PAGE = "_model_page"
_ERRORS = {None: "Automatic", True: "Clustered by state", False: "Robust, not clustered"}


def data() -> Places:
    """Give the study's counties."""
    return session.study().part(load_places)


def titles(names: Iterable[str]) -> dict[str, str]:
    """Label measures for a list of options."""
    measures = data().measures
    return {name: measures[name].label for name in names}


def is_fixed(measure: str | None) -> bool:
    """Say whether a published study withholds counts that any new model of a measure would need."""
    return measure in blanked(session.study())


def index(outcome: str | None, **widget: Any) -> str:
    """Offer the segregation indices. Left empty, it is the one that suits the outcome."""
    usual, options = default_exposure(data(), data().measures.get(outcome or "")), titles(data().of_kind("index"))
    chosen = _lasting(
        choose.one_of,
        "Segregation index",
        options,
        key="index",
        index=None,
        placeholder=usual.label,
        help="How unevenly groups are spread over a county's census tracts, from 0 to 1: higher is more segregated. "
        "**Relative diversity** and **Theil's H** compare each tract's mix with the county's; **dissimilarity** is "
        "about how many people would have to move. **Exposure** alone runs the other way.",
        **widget,
    )
    return chosen or usual.name


def question() -> Question | None:
    """Offer every choice of a model, or say what to add if the study has no outcome."""
    modelled = (name for name in outcomes(data()) if not is_fixed(name) or data().measures[name].kind != "value")
    if not (options := titles(modelled)):
        can_add = navigation.offers("county_data")
        st.info("This study has no county outcome" + (" yet. Add a table of deaths by county." if can_add else "."))
        if can_add:
            navigation.link("county_data", "Add county data →")
        return None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome = _lasting(choose.one_of, "Outcome", options, key="outcome", filter_mode="contains")
        if is_fixed(outcome):
            return Question(outcome=outcome)
        exposure = index(outcome)
        with st.popover("Controls"):
            controls = titles(
                name for name in data().of_kind("value", "rate", "population", "index") if not is_fixed(name)
            )
            without = _several("Leave out", controls, "without", "None")
            keep = _several("Always keep", controls, "keep", "None: the lassos decide")
            only = _several("Choose only among", controls, "among", "Every usual control")
        with st.popover("Model"):
            penalty = _lasting(
                choose.buttons,
                "Penalty",
                {"plugin": "Plug-in", "cv": "Cross-validated", "none": "None"},
                key="penalty",
                help="How readily a lasso drops controls. **Plug-in** is set by theory, for inference. "
                "**Cross-validated** predicts best, and keeps far more. **None** keeps every control.",
            )
            weighted = _switch("Weight by population", "weighted")
            state_effects = _switch("Compare within states", "within")
            published = outcome in covid_study.SELECTED_ON and exposure in covid_study.SELECTED_ON
            four = not published or _switch("Select on deaths, cases and both indices, as the paper does", "four")
            clustered = _lasting(choose.one_of, "Errors", _ERRORS, key="errors")
            states = _several("States", state_names(), "states", "All")
    return Question(
        outcome=outcome,
        exposure=exposure,
        controls=only or None,
        without=without,
        keep=keep,
        also_select_on=None if four else (),
        weighted=weighted,
        state_effects=state_effects,
        clustered=clustered,
        penalty=penalty,
        states=states,
    )


def _several(label: str, options: dict[str, str], key: str, empty: str) -> tuple[str, ...]:
    chosen = _lasting(
        st.multiselect,
        label,
        options,
        format_func=options.__getitem__,
        key=key,
        bind="query-params",
        placeholder=empty,
        width=420,
    )
    return tuple(chosen)


def _switch(label: str, key: str) -> bool:
    return _lasting(st.toggle, label, True, key=key, bind="query-params")


def _lasting(widget: Callable[..., T], *arguments: Any, key: str, **options: Any) -> T:
    """Draw a control as it was left on the last page that had it, since a new page's address would clear it."""
    page, left = st.session_state[session.PAGE], st.session_state.setdefault(f"_left {session.study().build.id}", {})
    if st.session_state.get(_PAGE) != page:
        st.session_state[_PAGE] = page
        if left and not access.presenting():
            st.rerun()  # On the run that opens a page, nothing can override its address.
    left_on, value = left.pop(key, (page, None))
    # A scene's address says everything about it.
    if left_on != page and key not in st.query_params and not access.presenting():
        st.session_state[key] = value
    chosen = widget(*arguments, key=key, **options)
    if key in st.query_params and not access.presenting():
        left[key] = page, chosen
    return chosen
