"""The steps of the Publish page."""

from contextlib import suppress
from itertools import combinations, count, takewhile
from pathlib import Path

import streamlit as st

from analysis.errors import UndertoldError
from analysis.publishing.clearance import LOG
from analysis.publishing.counties import known_public
from analysis.publishing.plan import usual_tables
from analysis.study import access_log
from analysis.study.approvals import Wording, releases
from analysis.study.builds import current_build_id
from analysis.study.factors import Where
from analysis.study.home import published_folder
from analysis.study.narratives import Narratives
from analysis.study.published import is_release_of
from analysis.study.study import open_study
from analysis.views import approval
from analysis.views.overview import groupings
from analysis.views.subjects import split_words

from . import access, navigation, progress, session, show, uploads

_JOB, _OUT = "publish", "_published_to"
_CROSSED = 6
"""Tables of two and three columns are offered among this many of the first columns."""
_WORDS = {
    "approve": st.column_config.CheckboxColumn("Approve", width=80),
    "topic": st.column_config.TextColumn("Topic", width=70, disabled=True),
    "label": st.column_config.TextColumn("Label", width=190, required=True),
    "words": st.column_config.TextColumn("Words", width=360, help="Delete any word that should not be shown."),
    "left_out": st.column_config.TextColumn("Replaced or left out by the rules", width=200, disabled=True),
}


def approve_words() -> None:
    """List every label and word, to be approved in one click after any have been struck out."""
    listed, study = session.ask(approval.approval_list), session.study()
    show.finding(listed)
    show.notes(*listed.notes, "Double-click a label or a list of words to edit it.")
    rows = listed.table.assign(approve=listed.table["approval"] != approval.WAITING)[list(_WORDS)]
    with st.form(f"words_{study.workspace.revision('approval')}", border=False):
        # Text wraps only in rows higher than 64 pixels, and nobody should approve words that they can't see.
        edited = st.data_editor(
            rows, hide_index=True, column_config=_WORDS, height=480, row_height=68, alt=listed.title
        )
        with st.container(horizontal=True):
            every = st.form_submit_button("Approve all, as they stand", type="primary")
            ticked = st.form_submit_button("Approve only the ticked")
    if every or ticked:
        wordings = {
            int(row.topic) if row.topic.isdecimal() else row.topic: Wording(
                row.label or "", split_words(row.words or "")
            )
            if every or row.approve
            else None
            for row in edited.fillna("").itertuples()
        }
        with show.problems():
            approval.approve(study, wordings, by=_who())
            st.rerun()


def choose_tables(where: Where) -> list[str]:
    """Offer the tables, opening on the usual ones, and give the command's options for them."""
    titles = session.ask(groupings)
    first = list(titles)[:_CROSSED]
    usual = session.ask(usual_tables, where=where)
    offered = dict.fromkeys([*usual, *((name,) for name in titles), *combinations(first, 2), *combinations(first, 3)])
    chosen = st.multiselect(
        "Count every topic and concept by",
        offered,
        usual,
        format_func=lambda table: " by ".join([titles[table[0]], *(titles[name].lower() for name in table[1:])]),
        select_all=False,
        wrap=True,
        help="Viewers can filter by one column of a table and compare by another. Finer tables have more small counts, "
        "and each small count takes others with it.",
    )
    if where:
        selection = session.study().part(Narratives).select(where).source.selection
        st.info(show.inert(f"Only the records that match the sidebar's filters will be counted ({selection})."))
    else:
        st.caption("To count only some records, such as those of known sex, set the sidebar's filters.")
    tables = [f"--table={','.join(table)}" for table in chosen] or ["--table="]
    why = "A rare level, such as unknown sex, is withheld, and a common one with it so that no total gives it away. "
    why += "Leaving its records out of every table keeps the common one. Each figure says what was left out."
    tables += ["--without-rare"] * st.checkbox("Leave out the records at rare levels", help=why)
    return [*tables, *(f"--where={name}={level}" for name, level in where)]


def choose_counties() -> list[str]:
    """Ask which county tables are public already, and give the command's options for them."""
    if not (unknown := [name for name, public in session.ask(known_public).items() if not public]):
        return []
    public = st.multiselect(
        "County tables that are public already",
        unknown,
        placeholder="None",
        help="A public table is published whole, and viewers can refit its models. Any other loses its small counts, "
        "and keeps its usual models as they were fitted here.",
    )
    return [f"--public={name}" for name in public]


def publish(options: list[str]) -> None:
    """Run the audit in the background, and hand over the log and the study."""
    folder = session.folder()
    title = st.text_input("Title", session.study().title, max_chars=120, help="It heads every page, talk and report.")
    options = [*options, f"--title={title}"]
    suggested, last = _folders()
    out: Path | None = suggested
    if access.can_use_files():
        out = uploads.typed_path(st.text_input("Folder", str(out), help="A new one, or a published study to replace."))
    if last and last != suggested == out:
        st.caption("The study has changed, so this is a new folder. The last release stays, to prove its reports.")
    if past := releases(session.study()):
        why = "Someone with two releases that have different numbers could subtract them and work out withheld counts."
        said = f"The release of {past[-1][0][:10]} was never shared, or the two have been reviewed together"
        options = options + ["--again"] * st.checkbox(said, help=why)
    if st.button("Audit and publish", type="primary", disabled=progress.is_running(folder, _JOB) or not out):
        st.session_state[_OUT] = out
        progress.start(folder, _JOB, ["publish", f"--by={_who()}", *options, "--", str(folder), str(out)])
    status = progress.watch(folder, _JOB)
    if status and status.state == "done" and (written := st.session_state.get(_OUT)):
        st.success(show.inert(status.message))
        _hand_over(written)
    elif last and not progress.is_running(folder, _JOB):
        st.header("The last release")
        _hand_over(last)


def offer_log(published: Path) -> None:
    """Offer a published study's clearance log."""
    if (log := published / LOG).is_file():
        st.download_button("Download the clearance log", log.read_bytes, LOG, "text/html", on_click="ignore")


def _hand_over(published: Path) -> None:
    with st.container(horizontal=True):
        offer_log(published)
        if st.button("Open the published study"):
            session.switch(published)
            navigation.go("overview")
    st.caption("To put it behind a link, copy its folder to the server and run `undertold serve` on it.")


def _folders() -> tuple[Path, Path | None]:
    """Suggest a folder, and give the last release on the shelf.

    Replacing a release leaves its reports with nothing to be proved from, so another build gets another folder.
    """
    first = published_folder(session.folder())
    series = (first.with_name(first.name + f"-{number}" * (number > 1)) for number in count(1))
    taken = list(takewhile(current_build_id, series))
    if not taken:
        return first, None
    with suppress(UndertoldError):
        if is_release_of(open_study(taken[-1]), session.study()):
            return taken[-1], taken[-1]
    return first.with_name(f"{first.name}-{len(taken) + 1}"), taken[-1]


def _who() -> str:
    return access.person() or access_log.account()
