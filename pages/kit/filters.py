"""The sidebar's filters. They are drawn on every page, which is what keeps them in the address between pages."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from analysis.study.factors import ROLE_TITLES, Factor, Where
from analysis.study.published import Published, catalogue, has_topics
from analysis.text.cells import UNKNOWN

from . import session, show

_WHERE, _MORE, _SHOWN = "_where", "more", "_filters_of"
_ALWAYS = ("manner", "sex", "age", "race", "year", "site")
_FEWEST = 4


def where() -> Where:
    """Give the filters that are set."""
    return st.session_state.get(_WHERE, ())


def draw(*, visible: bool) -> bool:
    """Draw the filters; on a page that they don't apply to, keep them out of sight.

    Returns whether the address asked for a filter that this study can't apply.
    """
    study = session.study()
    factors = catalogue(study).factors.values() if has_topics(study) else ()
    choices = {factor.name: factor for factor in factors if len(factor.levels) > 1}
    st.session_state[_WHERE] = ()
    if not choices:
        return False
    if study.published:
        return _draw_held(study.part(Published), visible=visible)
    # A slider keeps its place and not its years, so filters can't be carried to another study or span of years.
    shown = (study.folder, _years(choices["year"]) if "year" in choices else [])
    stale = _SHOWN not in st.session_state and _has_stale_filter(choices)
    if st.session_state.setdefault(_SHOWN, shown) != shown:
        st.session_state[_SHOWN] = shown
        _clear([factor for factor in choices.values() if _key(factor) in st.session_state])
    first = [name for name in choices if name in _ALWAYS]
    first += [name for name in choices if name not in first][: max(0, _FEWEST - len(first))]
    others = {name: choices[name].title for name in choices if name not in first}

    with st.sidebar, st.container(key="filters" if visible else "filters_hidden", gap="xsmall"):
        heading = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
        pairs = [pair for name in first for pair in _filter(choices[name])]
        extra = st.container(gap="xsmall")
        if others:
            linked = [name for name in others if _key(choices[name]) in st.query_params]
            st.session_state.setdefault(_MORE, linked)
            more = st.multiselect(
                "Filter by another column", others, format_func=others.__getitem__, key=_MORE, placeholder="Choose"
            )
            with extra:
                pairs += [pair for name in more for pair in _filter(choices[name])]
        heading.markdown("**Filters**", width="content")
        heading.button(
            "Clear",
            type="tertiary",
            disabled=not pairs,
            on_click=_clear,
            args=[[choices[name] for name in {name for name, _ in pairs}]],
        )
    st.session_state[_WHERE] = tuple(pairs)
    return stale


def _draw_held(published: Published, *, visible: bool) -> bool:
    """Offer one level of each column, and only beside filters that some table crosses it with."""
    factors = [published.factors[name] for name in published.filters([])]
    arriving = st.session_state.get(_SHOWN) != session.folder()
    if arriving and _SHOWN in st.session_state:
        _forget(published.factors.values())
    st.session_state[_SHOWN] = session.folder()
    linked = {
        key: st.query_params.get_all(key) for key in st.query_params if key in ROLE_TITLES or key.startswith("in.")
    }
    chosen: dict[str, str] = {}
    for factor in factors:
        level = st.session_state.get(_key(factor), next(iter(linked.get(_key(factor), ())), None))
        if level in factor.levels and factor.name in published.filters(chosen):
            chosen[factor.name] = level
    if factors:
        with st.sidebar, st.container(key="filters" if visible else "filters_hidden", gap="xsmall"):
            st.markdown("**Filters**")
            st.caption("Only those that the published tables hold.")
            for factor in factors:
                free = factor.name in published.filters(chosen.keys() - {factor.name})
                link: dict[str, Any] = {"key": _key(factor), "bind": "query-params"} if free else {"disabled": True}
                st.selectbox(show.inert(factor.title), factor.levels, index=None, placeholder="All", **link)
    st.session_state[_WHERE] = tuple(chosen.items())
    return arriving and sum(map(len, linked.values())) > len(chosen)


def _forget(factors: Iterable[Factor]) -> None:
    """Drop filters that another kind of study's widgets left behind."""
    for factor in factors:
        st.session_state.pop(_key(factor), None)
        st.query_params.pop(_key(factor), None)


def _has_stale_filter(choices: dict[str, Factor]) -> bool:
    by_key = {_key(factor): factor for factor in choices.values()}
    linked = {key: st.query_params.get_all(key) for key in st.query_params if key in by_key or key.startswith("in.")}
    return any(
        key not in by_key
        or not set(values) <= set(by_key[key].levels)
        or (bool(_years(by_key[key])) and len(values) != 2)
        for key, values in linked.items()
    )


def _key(factor: Factor) -> str:
    # The prefix keeps a column called "by" or "embed" from taking over another part of the address.
    return factor.name if factor.name in ROLE_TITLES else f"in.{factor.name}"


def _years(factor: Factor) -> list[str]:
    years = [level for level in factor.levels if level != UNKNOWN]
    return years if factor.name == "year" and len(years) > 2 else []


def _filter(factor: Factor) -> list[tuple[str, str]]:
    title = show.inert(factor.title)
    if years := _years(factor):
        first, last = st.select_slider(title, years, (years[0], years[-1]), key=_key(factor), bind="query-params")
        chosen = years[years.index(first) : years.index(last) + 1]
        return [] if chosen == years else [(factor.name, year) for year in chosen]
    chosen = st.multiselect(title, factor.levels, key=_key(factor), bind="query-params", placeholder="All")
    return [(factor.name, level) for level in factor.levels if level in chosen]


def _clear(factors: list[Factor]) -> None:
    for factor in factors:
        years = _years(factor)
        st.session_state[_key(factor)] = (years[0], years[-1]) if years else []
