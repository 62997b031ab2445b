"""Choices that several pages offer. Fixed ones live in the address; typed words never do."""

from collections.abc import Mapping
from typing import Any, TypeVar

import streamlit as st

from analysis.errors import NoAnswerError
from analysis.views import overview
from analysis.views.subjects import Subject, named_subjects, split_words

from . import filters, session, show

T = TypeVar("T")
_OWN_WORDS = Subject(words=("words",))
_SUBJECT = "_subject"


def one_of(label: str, options: Mapping[T, str], *, key: str, **widget: Any) -> T:
    """Offer a list of titled options, opening on the first."""
    _say_if_gone(label, options, key)
    return st.selectbox(label, list(options), format_func=options.__getitem__, key=key, bind="query-params", **widget)


def buttons(label: str, options: Mapping[T, str], *, key: str, **widget: Any) -> T:
    """Offer a few titled options side by side, opening on the first."""
    _say_if_gone(label, options, key)
    first = next(iter(options))
    chosen = st.segmented_control(
        label,
        list(options),
        default=first,
        required=True,
        size="large",
        format_func=options.__getitem__,
        key=key,
        bind="query-params",
        **widget,
    )
    return first if chosen is None else chosen


def groupings() -> dict[str, str]:
    """Title the columns that make sensible groups, or say that there are none."""
    if not (titles := session.ask(overview.groupings, where=filters.where() * session.study().published)):
        if session.study().published:
            raise NoAnswerError("This published study has no table that compares groups under these filters.")
        raise NoAnswerError(
            "This study has no column to compare by. Rebuild it from a file with one, such as manner of death."
        )
    return titles


def level(label: str, levels: list[str], *, key: str) -> str | None:
    """Offer a column's levels, leaving the choice to the view until one is picked."""
    return st.selectbox(show.inert(label), levels, index=None, placeholder="Automatic", key=key, bind="query-params")


def adjust_length() -> bool:
    """Offer to stop adjusting for narrative length."""
    why = "Longer narratives mention more of everything. Adjusting compares narratives of like length."
    return st.toggle("Adjust for length", True, key="length", bind="query-params", help=why)


def subject(label: str = "Subject", *, topics_only: bool = False) -> Subject:
    """Offer every concept and topic, or the user's own words.

    The address holds a topic's number or a concept's name rather than its label, so a link outlives a renaming.
    """
    titles = session.ask(named_subjects)
    options = {**dict(list(titles.items())[:1]), _OWN_WORDS: "My own list of words…", **titles}
    options = {option: title for option, title in options.items() if option.topic or not topics_only}
    if session.study().published:
        options.pop(_OWN_WORDS, None)
    query = st.query_params.to_dict()
    linked = [option for option in options if address(option).items() <= query.items()]
    if not linked and ("topic" in query or "concept" in query):
        st.warning("This study has no such topic or concept. The link may be from another study or model.")
    st.session_state[_SUBJECT] = linked[0] if linked else next(iter(options))
    chosen = st.selectbox(
        label,
        list(options),
        format_func=options.__getitem__,
        key=_SUBJECT,
        on_change=lambda: link(st.session_state[_SUBJECT]),
        filter_mode="contains",
    )
    if chosen != _OWN_WORDS:
        return chosen
    typed = st.text_input("Words or phrases, with commas between them", key="_words", persist_state="session")
    if not split_words(typed):
        raise NoAnswerError("Type one or more words, such as: eviction, foreclosure, lost his job")
    return Subject(words=split_words(typed))


def address(chosen: Subject) -> dict[str, str]:
    """Give the query parameters that open a page on a subject."""
    if chosen.words:
        return {"subject": "words"}
    return {"topic": str(chosen.topic)} if chosen.topic else {"concept": str(chosen.concept)}


def open_subject(chosen: Subject) -> None:
    """Show another subject on this page, as a click on a figure does."""
    link(chosen)
    st.rerun()


def link(chosen: Subject) -> None:
    """Put a subject in the address, which is where `subject` reads it from."""
    for name in {"topic", "concept", "subject"} - address(chosen).keys():
        st.query_params.pop(name, None)
    st.query_params.update(address(chosen))


def _say_if_gone(label: str, options: Mapping[Any, str], key: str) -> None:
    # Later, a choice goes because another was changed, which needs no saying.
    if session.is_arriving() and (linked := st.query_params.get(key)) and linked not in options.values():
        show.stale_link(f"The link's choice for “{label}” isn't on offer here, so this is another.")
