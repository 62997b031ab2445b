"""The sidebar's filters. The address is their only record: the control changes it, and each run reads it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from analysis.study.factors import ROLE_TITLES, Factor, Where
from analysis.study.published import Published, catalogue, has_topics
from analysis.text.cells import UNKNOWN

from . import components, session

Chosen = dict[str, list[str]]
"""Levels, by their column's key in the address. A span of years is its first and its last, and a column
that is on offer but not yet set has one empty level."""

PREFIX = "in."
"""Keeps a column called "by" or "embed" from taking over another part of the address."""
_WHERE, _STUDY = "_where", "_filters_of"
_ALWAYS = ("manner", "sex", "age", "race", "year", "site")
_FEWEST = 4

_control = components.declare("filters", "address")


def where() -> Where:
    """Give the filters that are set."""
    return st.session_state.get(_WHERE, ())


def address() -> Chosen:
    """Give the filters in the address, unless they were set on another study."""
    return _linked() if st.session_state.get(_STUDY, session.folder()) == session.folder() else {}


def draw(*, visible: bool) -> bool:
    """Read the filters from the address, and offer them on a page that they apply to.

    Returns whether the address asked for a filter that this study can't apply.
    """
    state, study = st.session_state, session.study()
    held = study.part(Published) if study.published else None
    if held:
        offered = {_key(held.factors[name]): held.factors[name] for name in held.filters([])}
    else:
        factors = catalogue(study).factors.values() if has_topics(study) else ()
        offered = {_key(factor): factor for factor in factors if len(factor.levels) > 1}
    asked = address()
    chosen = _held(asked, offered, held) if held else _possible(asked, offered)
    if (linked := _linked()) != chosen:
        st.query_params.update({key: [] for key in linked} | chosen)
    state[_STUDY] = session.folder()
    state[_WHERE] = tuple(
        (factor.name, level)
        for key, factor in offered.items()
        if any(chosen.get(key, ()))
        for level in (chosen[key] if held else _levels(factor, chosen[key]))
    )
    if visible and offered:
        rows = _held_rows(offered, chosen, held) if held else _rows(offered, chosen)
        others = [(key, factor.title) for key, factor in offered.items() if key not in rows]
        # The control reads the address itself. Sending `chosen` is what wakes it when Back or a link changes that.
        data = {"rows": rows, "others": others, "chosen": chosen, "held": bool(held)}
        with st.sidebar:
            _control(key="filters", data=data)
    return any(any(levels) and chosen.get(key) != levels for key, levels in asked.items())


def _linked() -> Chosen:
    values = {key: st.query_params.get_all(key) for key in st.query_params if _is_filter(key)}
    return {key: levels for key, levels in values.items() if levels}


def _is_filter(key: str) -> bool:
    return key in ROLE_TITLES or key.startswith(PREFIX)


def _key(factor: Factor) -> str:
    return factor.name if factor.name in ROLE_TITLES else f"{PREFIX}{factor.name}"


def _years(factor: Factor) -> list[str]:
    years = [level for level in factor.levels if level != UNKNOWN]
    return years if factor.name == "year" and len(years) > 2 else []


def _possible(asked: Chosen, offered: Mapping[str, Factor]) -> Chosen:
    """Keep the levels that the study has. Half of a span would mean something else, so it goes whole or not at all."""
    chosen = {}
    for key in asked.keys() & offered.keys():
        if asked[key] == [""]:
            chosen[key] = asked[key]
        elif years := _years(offered[key]):
            chosen[key] = asked[key] if len(asked[key]) <= 2 and set(asked[key]) <= set(years) else []
        else:
            chosen[key] = [level for level in asked[key] if level in offered[key].levels]
    return {key: chosen[key] for key in asked if chosen.get(key)}


def _levels(factor: Factor, chosen: list[str]) -> list[str]:
    if not (years := _years(factor)):
        return [level for level in factor.levels if level in chosen]
    ends = [years.index(year) for year in chosen]
    span = years[min(ends) : max(ends) + 1]
    return [] if span == years else span


def _held(asked: Chosen, offered: Mapping[str, Factor], published: Published) -> Chosen:
    """Keep one level of each column, and only beside filters that some table crosses it with."""
    chosen: Chosen = {}
    for key, factor in offered.items():
        beside = [offered[other].name for other in chosen]
        if key in asked and asked[key][0] in factor.levels and factor.name in published.filters(beside):
            chosen[key] = asked[key][:1]
    return chosen


def _rows(offered: Mapping[str, Factor], chosen: Chosen) -> dict[str, dict[str, Any]]:
    """Describe the usual columns and those that have been asked for. No other column's levels are sent."""
    first = [key for key in offered if key in _ALWAYS]
    first += [key for key in offered if key not in first][: max(0, _FEWEST - len(first))]
    rows = {}
    for key in (*first, *sorted(chosen)):
        years = _years(factor := offered[key])
        rows[key] = {
            "title": factor.title,
            "levels": years or factor.levels,
            "span": bool(years),
            "usual": key in first,
        }
    return rows


def _held_rows(offered: Mapping[str, Factor], chosen: Chosen, published: Published) -> dict[str, dict[str, Any]]:
    rows = {}
    for key, factor in offered.items():
        free = factor.name in published.filters([offered[other].name for other in chosen if other != key])
        rows[key] = {"title": factor.title, "levels": factor.levels, "usual": True, "disabled": not free}
    return rows
