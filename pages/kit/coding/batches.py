"""Making batches, and judging the ways of finding cases."""

import streamlit as st

from analysis.intake.tables import column_names
from analysis.study.coding import batches
from analysis.study.coding.columns import add_scores
from analysis.study.coding.entries import KINDS, Batch, Kind, Sheet
from analysis.study.factors import Where
from analysis.views.coding import search
from analysis.views.coding.codebook import progress

from .. import choose, show, uploads
from . import shared

_Share = st.column_config.NumberColumn
_USES: dict[Kind, tuple[int, str]] = {
    "practice": (
        12,
        "Likely cases, near misses and others, to try the code sheet on. These answers count for nothing.",
    ),
    "picked": (50, "The unread narratives that rank highest. They teach the classifier, and never enter a count."),
    "random": (200, "Every narrative has the same chance. Use it to measure agreement and to compare groups."),
    "sample": (400, "Random within high, middle and low scores. This is what the corrected count comes from."),
}
_READERS = {2: "Two coders", 1: "One coder", 3: "Three coders", 0: "Everyone"}
_PROGRESS = {
    "batch": "Batch",
    "codes": "Codes",
    "narratives": _Share("Narratives", format="localized"),
    "done": st.column_config.ProgressColumn("Coded", format="percent", min_value=0, max_value=1, step=0.01),
    "to_settle": "To settle",
    "chosen": "How it was chosen",
}
_ACCURACY = {"ranking": "Ranked by", "flags": "Flagging"} | {
    name: _Share(name.rpartition("_")[2].capitalize(), format="percent", step=0.001)
    for name in ("flagged", "precision", "precision_low", "precision_high", "recall", "recall_low", "recall_high")
}


def draw(coder: str | None) -> None:
    """Offer a new batch, then list those there are."""
    log = shared.log()
    with st.container(horizontal=True):
        code = shared.sheet(width=300)
        kind = choose.buttons("New batch", {kind: KINDS[kind] for kind in _USES}, key="kind")
    with show.problems():
        if made := new_batch(code, kind, author=coder or ""):
            st.success(f"Batch {made.number} is ready, with {len(made.records):,} narratives. Open it under Read.")
    if log.batches:
        show.table(shared.ask(progress), columns=_PROGRESS)
    with (
        st.expander("How well does each ranking find cases?", key="accuracy", on_change="rerun") as panel,
        show.problems(),
    ):
        if panel.open:
            result = shared.ask(search.accuracy, code=code.key)
            show.finding(result)
            show.table(result, columns=_ACCURACY)
            show.details(result, key="precision", image=False)
    with st.expander("Rank by an outside model's scores", key="outside", on_change="rerun") as panel, show.problems():
        if panel.open:
            _outside_scores(coder or "")
    if log.all_batches:
        with st.expander("Archive a batch"), show.problems():
            _archive(coder or "")


def new_batch(code: Sheet, kind: Kind, *, author: str, where: Where = ()) -> Batch | None:
    """Offer a batch of one kind, and make it when asked."""
    log, (usual, use) = shared.log(), _USES[kind]
    rankings, others = search.rankings(log, code), {key: one.name for key, one in log.sheets.items() if key != code.key}
    with st.form(f"new_{kind}"):
        st.markdown(use)
        with st.container(horizontal=True):
            size = st.number_input("Narratives", 1, batches.MOST_RECORDS, usual, 10, key=f"size_{kind}", width=130)
            readers = st.selectbox(
                "Each is read by",
                _READERS,
                3 * (kind == "practice"),
                _READERS.__getitem__,
                f"readers_{kind}",
                width=150,
            )
            ranking = search.SEARCH
            if kind in ("picked", "sample"):
                why = "The classifier is offered once five narratives have been coded present."
                ranking = st.selectbox("Ranked by", rankings, format_func=rankings.__getitem__, help=why, width=190)
            also = []
            if others and kind != "sample":
                also = st.multiselect("Also code", others, format_func=others.__getitem__, placeholder="No other code")
            coders = st.multiselect("Only for", log.coders, placeholder="Anyone")
        if not st.form_submit_button("Draw the sample" if kind == "sample" else "Make the batch", type="primary"):
            return None
    codes, team = (code.key, *also), batches.Team(author, readers, tuple(coders))
    if kind == "random":
        return batches.random_batch(log, codes, size=size, team=team)
    scores = search.score_records(log, code, ranking)
    if kind == "practice":
        return batches.practice_batch(log, codes, scores, size=size, team=team)
    if kind == "picked":
        return batches.picked_batch(log, codes, scores, ranking=rankings[ranking], size=size, team=team)
    return batches.draw_sample(log, code.key, scores, ranking=rankings[ranking], size=size, team=team, where=where)


def _outside_scores(author: str) -> None:
    about = "A table with the study's id column and a column of scores, higher for a likelier case."
    if file := uploads.file("Scores", key="scores", about=about):
        column = st.selectbox("The column of scores", column_names(file), index=None)
        if st.button("Add these scores", disabled=column is None) and column:
            scored = add_scores(shared.log(), file, column=column, author=author)
            st.toast(f"{scored:,} records have a score. Choose it under Ranked by.")
            st.rerun()


def _archive(author: str) -> None:
    log = shared.log()
    st.markdown("An archived batch leaves every list and result. Its answers are kept, and it can be brought back.")
    titles = {key: one.title + " (archived)" * (key in log.archived) for key, one in reversed(log.all_batches.items())}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = st.selectbox("Batch to archive or bring back", titles, format_func=titles.__getitem__, width=300)
        if st.button("Bring back" if key in log.archived else "Archive"):
            batches.archive(log, log.all_batches[key], archived=key not in log.archived, author=author)
            st.rerun()
