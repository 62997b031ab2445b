"""The atlas page's panels about one topic."""

from collections.abc import Callable
from math import ceil
from typing import Any

import streamlit as st

from analysis.released import Released
from analysis.study import labels
from analysis.study.factors import Where
from analysis.study.openness import is_public
from analysis.views import passages as reading
from analysis.views.subjects import Subject

from . import access, choose, progress, session, show


def summary(profile: Released) -> None:
    """Show a topic's leading words, how far it can be trusted, and its nearest topics."""
    st.html(f'<p class="ut-finding">{show.escape(profile.details["words"])}</p>')
    show.notes(*profile.details["standing"])
    with st.container(gap=None):
        st.caption("Related topics")
        for number, label in profile.details["related"].items():
            if st.button(show.inert(label), key=f"related_{number}", type="tertiary"):
                choose.open_subject(Subject(number))


def lay_out_atlas() -> None:
    """Finish a quick build in the background. No number changes, so this browser moves to the result."""
    study = session.study()
    if session.has_newer_build() and session.newer_build_has_same_numbers():
        progress.forget(study.folder, "atlas")
        session.switch(study.folder)
        st.rerun()
    access.require(access.can_change(), "The map has not been laid out yet. That")
    st.markdown(
        "The map and each topic's stability are worked out once, which takes a minute or two. The rest of this page "
        "is ready."
    )
    status = progress.watch(study.folder, "atlas", can_cancel=False)
    if not session.has_newer_build() and (status is None or (status.state != "running" and st.button("Try again"))):
        progress.start(study.folder, "atlas", ["atlas", str(study.folder)])
        st.rerun()


def offer_old_labels() -> None:
    """After a refit, offer the names that people gave to the matching topics of an earlier model."""
    study = session.study()
    if not access.can_change() or not (offers := session.ask(labels.offered_labels)):
        return
    current = session.ask(labels.topic_labels)
    with (
        st.expander(f"Names from an earlier model match {len(offers)} of these topics"),
        st.form("offers", border=False),
    ):
        taken = {
            number: st.checkbox(
                show.inert(f"“{edit.value}” for topic {number} ({current[number - 1]})"),
                True,
                help=show.inert(f"It named: {', '.join(edit.words)}"),
            )
            for number, edit in offers.items()
        }
        if st.form_submit_button("Use the ticked names", type="primary"):
            for number, edit in offers.items():
                labels.edit_topic(study, number, "label", edit.value if taken[number] else "")
            st.rerun()


def edit(number: int) -> None:
    """Rename, hide or annotate a topic, and undo any of that."""
    if not access.can_change():
        st.info(access.why_not("Naming topics"))
        return
    study = session.study()
    hidden = bool(session.ask(labels.hidden_topics)[number - 1])
    _entry(
        "New name",
        "Rename",
        lambda name: labels.edit_topic(study, number, "label", name),
        key=f"_name_{number}",
        max_chars=labels.LONGEST_LABEL,
        placeholder="Leave empty for the automatic one",
    )
    _entry(
        "Note",
        "Add note",
        lambda note: labels.edit_topic(study, number, "note", note) if note.strip() else None,
        key=f"_note_{number}",
        max_chars=labels.LONGEST_NOTE,
        placeholder="What it is about, or what to beware of. Don't quote a narrative.",
    )
    if st.button("Show this topic" if hidden else "Hide this topic"):
        labels.edit_topic(study, number, "hidden", not hidden)
        st.rerun()

    for change in reversed(labels.edits_of(study, number)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{change.made[:10]}  {change.in_words}", width="stretch")
            if st.button("Undo", key=f"undo_{change.number}", type="tertiary"):
                labels.undo(study, change)
                st.rerun()


def read_passages(number: int, where: Where) -> None:
    """Show a topic's passages, but only after a click, and anew for each topic."""
    study = session.study()
    if not access.can_read_records():
        st.info("A published study holds no passages." if study.published else access.why_not("Reading passages"))
        return
    if is_public(study.folder):
        st.caption("These passages are synthetic. In a real study they are restricted, and reading them is logged.")
    else:
        st.caption("Passages are restricted records, and reading them is logged. Don't share your screen meanwhile.")
    if not st.toggle("Show passages", key=f"_passages_{number}"):
        return
    total = reading.count_passages(study, topic=number, where=where)
    page = st.number_input(
        f"Page, of {total:,} passages with the closest first", 1, max(1, ceil(total / reading.PAGE)), width=320
    )
    passages = reading.passages(study, topic=number, where=where, page=page)
    if rows := ", ".join(str(row) for row in dict.fromkeys(passage.record + 1 for passage in passages)):
        access.note("Opened passages", f"topic {number}, rows {rows}")
    for passage in passages:
        with st.container(border=True, gap="xsmall"):
            st.caption(
                show.inert(f"{passage.rank}. Record {reading.record_id(study, passage.record)}, {passage.column}")
            )
            show.marked(passage.text, [passage.span])
            if st.toggle("Show the whole record as its topics", key=f"_whole_{number}_{passage.record}_{passage.rank}"):
                access.note("Opened a whole record", f"row {passage.record + 1}")
                _sequence(reading.topic_sequence(study, passage.record), number)


def _sequence(narratives: dict[str, list[reading.Stretch]], chosen: int) -> None:
    for column, stretches in narratives.items():
        pieces = (
            f'<span class="{"ut-chosen" * (stretch.topic == chosen)}" title="{show.escape(stretch.label)}">'
            f"<small>{show.escape(stretch.label.partition(', ')[0]) or '–'}</small>{show.escape(stretch.text)}</span>"
            for stretch in stretches
        )
        st.html(f'<b>{show.escape(column)}</b><div class="ut-sequence">{"".join(pieces)}</div>')


def _entry(label: str, button: str, save: Callable[[str], object], *, key: str, **box: Any) -> None:
    """Offer a box that is emptied only once its text is saved."""
    if st.session_state.pop(f"{key} saved", False):
        st.session_state[key] = ""
    with st.form(f"form{key}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        text, pressed = st.text_input(label, key=key, **box), st.form_submit_button(button)
    if pressed:
        with show.problems():
            save(text)
            st.session_state[f"{key} saved"] = True
            st.rerun()
