"""Every table, chart and download, and the escaping that keeps people's text as text."""

import html
import logging
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import plotly
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from analysis.errors import MissingPartError, NoAnswerError, StudyError, UndertoldError, describe_fault
from analysis.figures.style import DARK
from analysis.progress import Progress
from analysis.released import Released
from analysis.views.export import to_csv

from . import access, components, session, tables

_MARKUP = re.compile(r"[!-/:-@\[-`{-~]")


_CLICKED, _ON_SLIDE = "_slide_clicked", "_slide_shows"
_FAULT = "Something went wrong in Undertold itself. Your study is unharmed; try another choice or reload."


class Shown(NamedTuple):
    """A result, and how its page shows it: as a chart, as markup, or else as a table."""

    key: str
    released: Released
    draw: Callable[..., go.Figure] | None = None
    options: Mapping[str, Any] = {}
    clickable: bool = False
    markup: str = ""
    columns: Mapping[str, Any] | None = None


@dataclass
class Collected:
    """What a page would have shown, had it not been behind a slide."""

    results: dict[str, Shown] = field(default_factory=dict)
    problem: str = ""


_chart = components.declare("chart", *components.FIGURE, "narrow")
_table = components.declare("table")
_collecting: ContextVar[Collected | None] = ContextVar("collecting", default=None)
escape = html.escape


def inert(text: object) -> str:
    """Make text safe for anything that Streamlit reads as Markdown: labels, captions, alerts and radio options."""
    # Streamlit finds bare addresses and :shortcodes: after it has undone the escapes; a word joiner breaks both.
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"(?i)(\\:|\\@|www)(?=\S)", "\\1\u2060", escaped)


@contextmanager
def collected() -> Iterator[Collected]:
    """Gather the block's results in place of showing them."""
    # Each run has a thread of its own, and one that was cut short may still be finishing beside the next.
    token = _collecting.set(page := Collected())
    try:
        yield page
    finally:
        _collecting.reset(token)


def in_words(error: UndertoldError) -> str:
    """Give an error's message, unless an audience is watching and it could name a folder."""
    if access.presenting() and isinstance(error, StudyError) and not isinstance(error, MissingPartError):
        return "The study's files can't be read just now. End the talk to see why."
    return str(error)


@contextmanager
def problems() -> Iterator[None]:
    """Show a failure that the user can put right in place of the block, and let the rest of the page go on."""
    try:
        yield
    except (NoAnswerError, MissingPartError) as error:
        _tell(st.info, in_words(error))
    except UndertoldError as error:
        _tell(st.error if isinstance(error, StudyError) else st.warning, in_words(error))


@contextmanager
def faults() -> Iterator[None]:
    """Let no error past, since Streamlit would log its message. Fragments and callbacks need it too."""
    try:
        with problems():
            yield
    except Exception as error:
        logging.getLogger("undertold").error(describe_fault(error))
        _tell(st.error, _FAULT)


def stale_link(words: str) -> None:
    """Say, over whatever is shown in its place, that something a link asked for is gone."""
    st.toast(inert(words), duration=12)


def _tell(alert: Callable[[str], object], words: str) -> None:
    if page := _collecting.get():
        page.problem = page.problem or words
    alert(inert(words))


@contextmanager
def progress_bar(first: str | None = None) -> Iterator[Progress]:
    """Show how far work inside this run has come, until it ends or fails."""
    bar = st.progress(0.0, first)

    def report(step: str, fraction: float) -> None:
        bar.progress(fraction, inert(step))

    try:
        yield report
    finally:
        bar.empty()


def finding(released: Released) -> None:
    """State a result's one sentence."""
    if released.finding and not _collecting.get():
        st.html(f'<p class="ut-finding">{escape(released.finding)}</p>')


def notes(*sentences: str) -> None:
    """List what a reader must know about a result."""
    if sentences and not _collecting.get():
        st.html(f'<ul class="ut-notes">{"".join(f"<li>{escape(sentence)}</li>" for sentence in sentences)}</ul>')


def result(
    released: Released,
    draw: Callable[..., go.Figure],
    *,
    key: str,
    columns: Mapping[str, Any] | None = None,
    clickable: bool = False,
    sentence: DeltaGenerator | None = None,
    **options: Hashable,
) -> Any:
    """Show the finding, the figure and then `details`. The finding goes in `sentence`, if that is above the controls.

    Returns what `chart` does.
    """
    with sentence or nullcontext():
        finding(released)
    clicked = chart(released, draw, key=key, clickable=clickable, **options)
    details(released, key=key, columns=columns)
    return clicked


def chart(
    released: Released, draw: Callable[..., go.Figure], *, key: str, clickable: bool = False, **options: Hashable
) -> Any:
    """Draw `draw(released, **options)` in a chart that stays mounted, so that it redraws quickly.

    If `clickable`, returns the `customdata` of a point on the run after it is clicked, and otherwise None.
    """
    shown = Shown(key, released, draw, options, clickable)
    if page := _collecting.get():
        page.results[key] = shown
        return st.session_state.pop(_CLICKED, None) if st.session_state.get(_ON_SLIDE) == key else None
    if options:
        st.session_state[f"_options_{key}"] = options
    return _chart(key=f"chart_{key}", data=_chart_data(shown), on_clicked_change=lambda: None).clicked


def mount(shown: Shown) -> None:
    """Draw a collected chart. A click on it goes to the page's own call of `chart`, on the next run."""

    def pass_on() -> None:
        st.session_state[_CLICKED] = st.session_state["chart_slide"].get("clicked")

    st.session_state[_ON_SLIDE], st.session_state[_CLICKED] = shown.key, None
    _chart(key="chart_slide", data=_chart_data(shown) | {"afresh": True}, on_clicked_change=pass_on)


def written(released: Released, markup: str, *, key: str) -> None:
    """Show a result that is marked-up text and not a chart."""
    if page := _collecting.get():
        page.results[key] = Shown(key, released, markup=markup)
    else:
        st.html(markup)


def _chart_data(shown: Shown) -> dict[str, Any]:
    released = shown.released
    return {
        "key": shown.key,
        "figure": shown.draw and session.figure_json(released, shown.draw, **shown.options),
        "dark": DARK,
        "clickable": shown.clickable,
        "title": released.title,
        "policy": released.source.policy,
        "alt": f"{released.title}. {released.finding}",
        "library": f"/assets/plotly.min.js?v={plotly.__version__}",
    }


def details(
    released: Released,
    *,
    key: str,
    columns: Mapping[str, Any] | None = None,
    image: bool = True,
    with_notes: bool = True,
) -> None:
    """Show the notes, then the downloads, the table and the method, each one click away.

    The image buttons send a `save-image` event to the element whose `data-figure` is `key`.
    """
    if page := _collecting.get():
        page.results.setdefault(key, Shown(key, released, columns=columns))
        return
    options = st.session_state.get(f"_options_{key}", {})
    if with_notes:
        notes(*released.notes)
    with st.container(horizontal=True, vertical_alignment="center", key=f"downloads_{key}", gap="xsmall"):
        # The byte-order mark is what makes Excel read the file as UTF-8.
        st.download_button(
            "Download CSV",
            lambda: to_csv(released).encode("utf-8-sig"),
            f"{key}.csv",
            "text/csv",
            key=f"csv_{key}",
            on_click="ignore",
        )
        if image:
            buttons = (
                f'<button class="ut-button" data-saves="{key}" data-format="{form}">Download {form.upper()}</button>'
                for form in ("png", "svg")
            )
            st.html("".join(buttons), width="content")
        if access.can_change() and st.button("Save as scene", key=f"scene_{key}"):
            from . import scenes  # It shows through this module.

            scenes.save(released, key=key, options=options)
    with st.expander("The numbers", key=f"table_{key}", on_change="rerun") as numbers:
        if numbers.open:
            table(released, columns=columns, key=f"rows_{key}")
    if released.method:
        with st.expander("How this was computed", key=f"method_{key}", on_change="rerun") as method:
            if method.open:
                from . import receipt  # It shows through this module.

                policy = [f"{released.source.policy}."] if released.source.policy else []
                st.html("".join(f"<p>{escape(part)}</p>" for part in [*released.method.split("\n\n"), *policy]))
                receipt.draw(released, key=key, options=options)


def table(released: Released, *, columns: Mapping[str, Any] | None = None, key: str | None = None) -> None:
    """Show a result's table: all of it, or the `columns` given. Two that could be the same each need a `key`."""
    _table(key=key, data={"title": released.title, "columns": tables.described(released.table, columns)})


def marked(text: str, spans: Iterable[tuple[int, int]] = ()) -> None:
    """Show a narrative, or part of one, with these (start, end) spans marked. For restricted studies only."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [escape(text[done : max(start, done)]), f"<mark>{escape(text[max(start, done) : end])}</mark>"]
            done = end
    st.html(f'<p class="ut-narrative">{"".join(pieces)}{escape(text[done:])}</p>')


def content_notice() -> None:
    """Warn of the subject matter, and say where to find help. A talk does so on its own slides."""
    if not _collecting.get():
        st.html(notice())


def notice(*, subject: str = "These pages discuss") -> str:
    """Write the content notice."""
    return (
        f'<aside class="ut-notice" role="note"><b>Content notice.</b> {subject} deaths, including people who died by '
        f"suicide, homicide and overdose. {escape(session.study().settings.crisis_line)}</aside>"
    )
