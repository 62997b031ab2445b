"""Choices and displays that every step of coding uses."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from analysis.errors import NoAnswerError, UndertoldError
from analysis.study.coding.entries import Batch, Sheet
from analysis.study.coding.log import Log, open_log
from analysis.study.coding.sheets import LONGEST_NAME, add_coder
from analysis.study.study import Study
from analysis.text.spelling import find_spans
from analysis.views.coding.codebook import rules_html
from analysis.views.coding.records import Card
from analysis.views.coding.search import words_to_mark

from .. import access, choose, components, navigation, session, show

T = TypeVar("T")
STYLE = components.style("components/coding")
_PROBLEM, _ADDING, _CODER = "_coding_problem", "_adding_coder", "_coder"


def log() -> Log:
    """Give the coding of this browser's study, as it stands now."""
    return open_log(session.study())


def ask(view: Callable[..., T], **question: Hashable) -> T:
    """Ask a view as `session.ask` does, but afresh whenever anyone has coded."""
    return session.remember(session.ask(_answer, asked=view, coded=log().revision, **question), view, **question)


def _answer(study: Study, *, asked: Callable[..., T], coded: int, **question: Hashable) -> T:
    return asked(study, **question)


@contextmanager
def saving() -> Iterator[None]:
    """Keep a callback's failure for `show_problem`, since a callback has no place on the page."""
    with show.faults():
        try:
            yield
        except UndertoldError as error:
            st.session_state[_PROBLEM] = str(error)


def show_problem() -> None:
    """Say why the last thing that was tried could not be saved."""
    if problem := st.session_state.pop(_PROBLEM, None):
        st.warning(show.inert(problem))


def log_to_write() -> Log:
    """Give the coding to save an answer in. A callback runs before the page has asked who may."""
    access.require(access.can_code(), "Coding")
    return log()


def who() -> str | None:
    """Give who signed in, or else ask. The choice is in the address, so it outlives a reload and a restart."""
    if person := access.person():
        st.caption(f"Coding as {show.inert(person)}", width="content")
        known = (coder for coder in log().coders if coder.casefold() == person.casefold())
        return next(known, None) or add_coder(log_to_write(), person)

    def join() -> None:
        with saving():
            st.query_params["coder"] = add_coder(log_to_write(), st.session_state["_new_coder"])
        st.session_state[_ADDING] = False

    # Streamlit would forget a bound list on a visit to another page.
    named = st.query_params.get("coder") or st.session_state.get(_CODER)
    st.session_state[_CODER] = named if named in log().coders else None
    coder = st.selectbox(
        "You are",
        log().coders,
        index=None,
        placeholder="Choose your name",
        key=_CODER,
        on_change=lambda: st.query_params.update(coder=st.session_state[_CODER] or []),
        persist_state="session",
        width=190,
        label_visibility="collapsed",
    )
    if coder and "coder" not in st.query_params:
        st.query_params["coder"] = coder
    with (
        st.popover("Add a coder", key=_ADDING, on_change="rerun"),
        st.form("new_coder", clear_on_submit=True, border=False),
    ):
        st.text_input("Name or initials", key="_new_coder", max_chars=LONGEST_NAME)
        st.form_submit_button("Add", on_click=join)
    return coder


def onward(batch: Batch) -> None:
    """Link to the results that a batch's answers go into."""
    code = {"code": log().versions[batch.codes[0]][-1].name}
    with st.container(horizontal=True):
        if batch.kind == "sample":
            navigation.link("corrected_count", "The corrected count →", code)
        if batch.readers != 1:
            address = code | {"in": batch.title}
            navigation.link("agreement", "The coders' agreement →", address)


def sheet(**widget: Any) -> Sheet:
    """Offer the codes in use."""
    if not (sheets := log().sheets):
        raise NoAnswerError("This study has no code yet. Write its sheet on the Coding page, under Code sheets.")
    return sheets[choose.one_of("Code", {key: one.name for key, one in sheets.items()}, key="code", **widget)]


def batch(*, first: Callable[[Batch], object], **widget: Any) -> Batch:
    """Offer the batches, opening on the newest for which `first` holds."""
    coding = log()
    titles = {
        key: f"{one.title}: {', '.join(coding.versions[code][-1].name for code in one.codes)}"
        for key, one in reversed(coding.batches.items())
    }
    if not titles:
        raise NoAnswerError("There is nothing to read yet. Make a batch first, under Batches.")
    index = next((place for place, key in enumerate(titles) if first(coding.all_batches[key])), 0)
    return coding.all_batches[choose.one_of("Batch", titles, key="batch", index=index, **widget)]


def narratives(card: Card, code: Sheet) -> None:
    """Show a record's text, with the words of the code's search marked."""
    access.require(access.can_read_records(), "Reading narratives")
    access.note("Read a narrative in coding", f"row {log().rows[card.task.record] + 1}")
    words = session.ask(words_to_mark, code=code.key, version=code.version)
    with st.container(key="narratives", gap="xsmall"):
        for column, text in card.narratives.items():
            st.html(f'<p class="ut-column">{show.escape(column)}</p>')
            show.marked(text, find_spans(text, words))


def rules(code: Sheet) -> None:
    """Show a code sheet."""
    st.html(
        f'<aside class="ut-rules"><b>{show.escape(code.name)}</b>, version {code.version}{rules_html(code)}</aside>'
    )
