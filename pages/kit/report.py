"""The Report page's files, made once for everyone, and its check of an earlier report."""

from functools import lru_cache
from threading import Lock

import streamlit as st

from analysis.released import Released
from analysis.reports.contents import Report, compose
from analysis.reports.files import NAMES, as_bytes, open_report
from analysis.reports.seals import LARGEST
from analysis.reports.verdicts import of_release
from analysis.reports.verifying import DIFFERS
from analysis.study import shelf
from analysis.study.study import Study, open_study
from analysis.views.export import to_csv

from . import access, session, show, uploads

_MIMES = {
    ".html": "text/html",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".json": "application/json",
}
_FIGURES = {
    "figure": "Figure",
    "as_made": st.column_config.TextColumn("As made", help="Recomputed from the study as it stood then."),
    "now": st.column_config.TextColumn("Now", help="Recomputed from the study as it is."),
    "title": st.column_config.TextColumn("Title", width=300),
    "numbers": st.column_config.NumberColumn("Numbers", format="localized"),
    "differing": st.column_config.NumberColumn("Cells that differ", format="localized"),
}
_CELLS = {name: name.capitalize() for name in ("figure", "check", "row", "column", "reported", "recomputed", "change")}
# When a whole audience clicks at once, the first does the work and the rest wait for it.
_composing, _writing = Lock(), {suffix: Lock() for suffix in NAMES}


def current() -> Report:
    """Give the report of this browser's study."""
    study = session.study()
    with _composing:
        return _compose(study, study.workspace.revision())


def download(report: Report, suffix: str, label: str, *, primary: bool = False) -> None:
    """Offer a format that is quick to write, and write it on the first click."""
    st.download_button(
        label,
        lambda: _file(report, suffix)[0],
        NAMES[suffix],
        _MIMES[suffix],
        on_click="ignore",
        type="primary" if primary else "secondary",
    )


def slides(report: Report) -> None:
    """Offer the slides, which start a browser and hold the speaker's notes, to the study's owner alone."""
    if not access.can_change():
        st.caption(access.why_not("Making slides"))
        return
    offer = st.empty()
    if st.session_state.get("_slides_of") is not report:
        if not offer.button("Make the slides"):
            return
        with offer, st.spinner("Drawing the figures"):
            _file(report, ".pptx")
        st.session_state["_slides_of"] = report
    with offer.container():
        download(report, ".pptx", "Download the slides")
        for remark in _file(report, ".pptx")[1]:
            st.warning(show.inert(remark))


def verified() -> Released | None:
    """Ask for a report, and recompute it."""
    from analysis.reports.verdicts import verify

    kinds = [suffix[1:] for suffix in NAMES]
    label, most = "A report, slides, a workbook or a receipt", LARGEST // 10**6
    if not (uploaded := st.file_uploader(label, kinds, key="_report", max_upload_size=most)):
        return None
    # "Now" is the newest build, even if this browser has stayed on an earlier one.
    study = open_study(session.folder())
    asked = (uploaded.file_id, study.folder, study.build.id, study.policy, study.workspace.revision())

    def check(file: bytes) -> Released:
        maker = _maker(file, study)
        result = verify(maker, file)
        return result if maker.folder == study.folder else of_release(result, maker, beside=study)

    return uploads.remembered("verified", asked, lambda: check(uploaded.getvalue()))


def verdict(result: Released) -> None:
    """Show what a check found."""
    reproduced, unchanged = result.details["reproduced"], result.details["unchanged"]
    (st.success if reproduced and unchanged else st.info if reproduced else st.warning)(show.inert(result.finding))
    show.table(result, columns=_FIGURES)
    show.notes(*result.details["reasons"], *result.notes)
    changed = result.table[(result.table["now"] == DIFFERS) & (result.table["finding_now"] != "")]
    if len(changed):
        with st.expander("What the study would say now"):
            show.notes(*(f"Figure {row.figure}: {row.finding_now}" for row in changed.itertuples()))
    cells = result.details["cells"]
    with st.container(horizontal=True):
        _csv(result, "Download this table", "verification.csv")
        if len(cells.table):
            _csv(cells, "Download the cells that differ", "differences.csv")
    if len(cells.table):
        st.header("Each cell that differs")
        # A column of both numbers and words can't be sent as it is.
        texts = cells.derive(lambda rows: rows.assign(**rows[["reported", "recomputed"]].map(_readable)))
        show.table(texts, columns=_CELLS)


def _maker(file: bytes, study: Study) -> Study:
    """Find the release on this computer that a published study's report came from; else give the open study."""
    receipts = open_report(file).receipts
    shelved = shelf.list_studies() if receipts.published and access.can_use_files() else []
    builds = {figure.build for figure in receipts.figures}
    return next((one for one in (study, *shelved) if one.published and one.build.id in builds), study)


def _readable(cell: object) -> str | None:
    # Numbers differ by one part in a million at least, which seven figures show.
    return None if cell is None else f"{cell:.7g}" if isinstance(cell, float) else str(cell)


def _csv(result: Released, label: str, name: str) -> None:
    st.download_button(label, lambda: to_csv(result).encode("utf-8-sig"), name, "text/csv", on_click="ignore")


@lru_cache(maxsize=4)
def _compose(study: Study, revision: int) -> Report:
    return compose(study)


def _file(report: Report, suffix: str) -> tuple[bytes, list[str]]:
    with _writing[suffix]:
        return _written(report, suffix)


_written = lru_cache(maxsize=8)(as_bytes)
