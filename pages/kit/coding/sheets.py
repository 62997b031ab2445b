"""Writing, revising and exporting code sheets."""

from dataclasses import replace

import streamlit as st

from analysis.study.coding.entries import Sheet
from analysis.study.coding.sheets import LONGEST_NAME, LONGEST_RULE, save_sheet
from analysis.views.coding.codebook import PARTS, codebook, codebook_html, search_in_words
from analysis.views.coding.search import with_search
from analysis.views.export import to_csv
from analysis.views.subjects import named_subjects

from .. import choose, session, show
from . import shared

_NEW, _EDITED, _SAVED = "new", "_sheet_versions", "_sheet_saved"
_HINTS = {
    "definition": "What must a narrative document? One or two sentences.",
    "present_when": "What is enough, even if the usual words are missing?",
    "absent_when": "What looks like it but is not?",
    "examples": "Invent them: a codebook gets shared.",
}


def draw(coder: str | None) -> None:
    """Edit one sheet, with its versions and the codebook below."""
    log = shared.log()
    titles = {key: versions[-1].name + " (retired)" * versions[-1].retired for key, versions in log.versions.items()}
    if saved := st.session_state.pop(_SAVED, None):
        st.session_state["sheet"] = saved.key
        st.success(
            f"Saved version {saved.version}. Next, under Batches, practise on a few narratives or draw a sample."
        )
    if not titles:
        st.markdown("Start with what coders should look for. Then practise on a dozen narratives, and review a sample.")
    left, right = st.columns([2, 3], vertical_alignment="bottom")
    with left:
        key = choose.one_of("Code sheet", titles | {_NEW: "A new code…"}, key="sheet")
    latest = log.versions[key][-1] if key != _NEW else Sheet("", "")
    # The form keeps to the version that it opened on, so that a colleague's save can't wipe what is being typed.
    opened = st.session_state.setdefault(_EDITED, {}).setdefault(key, latest)
    subject = None
    with right, show.problems():
        if key == _NEW or st.toggle(f"Change the search ({show.inert(search_in_words(opened)[:70])})", key=f"_{key}"):
            subject = choose.subject("Search: what suggests the code, and is marked in the text")
    # A new code is named after its concept, unless it is given a name of its own.
    usual = session.ask(named_subjects)[subject] if key == _NEW and subject and subject.concept else ""
    with show.problems():
        if edited := _form(opened, usual_name=usual, can_save=bool(subject or opened.search)):
            edited = with_search(session.study(), edited, subject) if subject else edited
            st.session_state[_EDITED][key] = replace(opened, version=latest.version)
            st.session_state[_SAVED] = save_sheet(log, edited, author=coder or "")
            del st.session_state[_EDITED][key]
            st.rerun()
    if log.sheets:
        _export()


def _form(sheet: Sheet, *, usual_name: str, can_save: bool) -> Sheet | None:
    form = f"{sheet.key}.{sheet.made}.{len(shared.log().versions) * (not sheet.key)}"
    with st.form(f"sheet.{form}", enter_to_submit=False):
        name = st.text_input(
            "Name", sheet.name, LONGEST_NAME, f"name.{form}", placeholder=usual_name or "Such as: Job loss"
        )
        places = [*st.columns(2), *st.columns(2)]
        parts = {
            part: place.text_area(
                title, getattr(sheet, part), 96, LONGEST_RULE, f"{part}.{form}", placeholder=_HINTS[part]
            ).strip()
            for (part, title), place in zip(PARTS.items(), places, strict=True)
        }
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            label = "Save as a new version" if sheet.key else "Save the code sheet"
            pressed = st.form_submit_button(label, type="primary", disabled=not can_save)
            why = "A retired code leaves every list and result. Its answers are kept, and it can be brought back."
            retired = bool(sheet.key) and st.checkbox("Retired", sheet.retired, f"retired.{form}", why)
    return replace(sheet, name=name.strip() or usual_name, retired=retired, **parts) if pressed else None


def _export() -> None:
    book = shared.ask(codebook)
    with st.container(horizontal=True, gap="xsmall"):
        st.download_button(
            "Download the codebook", codebook_html(book), "codebook.html", "text/html", on_click="ignore"
        )
        st.download_button(
            "Download it as CSV", to_csv(book).encode("utf-8-sig"), "codebook.csv", "text/csv", on_click="ignore"
        )
    with st.expander("Every version", key="versions", on_change="rerun") as versions:
        if versions.open:
            show.table(shared.ask(codebook, all_versions=True))
