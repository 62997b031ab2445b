"""County data: adding tables, and the published study."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from analysis.api import places as api
from analysis.places import covid_study
from analysis.places.joined import CENSUS
from analysis.places.names import some
from analysis.study import shelf
from analysis.views.places.tables import county_tables
from pages.kit import navigation, session, show


def add(upload: UploadedFile, *, is_tracts: bool, name: str, apart: bool) -> None:
    """Keep the upload in this study or a new one, and move this browser to the build that has it."""
    file, title = shelf.Upload(upload.name, upload.getbuffer()), name or Path(upload.name).stem
    folder = shelf.begin_study(title, {}, {}) if apart else session.folder()
    try:
        with st.spinner("Reading the table"):
            if is_tracts:
                api.add_places(folder, tracts=file.path, copy=True)
            else:
                api.add_places(folder, counties=file.path, name=name, copy=True)
    finally:
        if apart:
            shelf.end_study(folder)
    session.switch(folder)
    st.session_state["_uploads"] = st.session_state.get("_uploads", 0) + 1
    st.rerun()


def open_published(file: Path | None = None) -> None:
    """Set the published study up, and open its estimate."""
    with st.spinner("Setting up the study"):
        session.switch(api.covid_study(file=file).folder)
    st.switch_page(navigation.page("double_lasso"))


st.title("What county data does this study have?")
study, tables = session.study(), session.ask(county_tables)
show.finding(tables)
for row in tables.table.itertuples():
    with st.container(border=True, horizontal=True, vertical_alignment="top"):
        with st.container(gap="xsmall"):
            st.markdown(f"**{show.inert(row.table)}** · {row.counties:,} counties")
            offers = [f"Outcomes: {some(row.outcomes)}."] if row.outcomes else []
            offers += [f"Possible controls: {row.other_columns:,}."] if row.other_columns else []
            show.notes(
                *(offers if row.kind == "counties" else ["Tract counts, for the segregation indices."]), *row.notes
            )
        if row.table != CENSUS and not study.synthetic and st.button("Remove", key=f"remove_{row.Index}"):
            with show.problems():
                api.add_places(study, remove=row.table)
                session.switch(study.folder)
                st.rerun()

own, published = st.columns([3, 2], gap="large")
with own:
    st.header("Add a table")
    is_tracts = st.radio(
        "It has a row for each",
        [False, True],
        format_func=lambda tracts: "Census tract" if tracts else "County",
        captions=["Deaths and population, rates or controls", "ACS table B03002, or counts by group"],
        horizontal=True,
    )
    turn = st.session_state.get("_uploads", 0)
    upload = st.file_uploader(
        "File", key=f"_upload_{turn}", help="CSV, Excel, Stata and others. It stays on this computer."
    )
    name = (
        ""
        if is_tracts
        else st.text_input("What it measures", key=f"_name_{turn}", placeholder="such as Homicide", max_chars=40)
    )
    # Real data never joins the demo, whose every page says that it is synthetic.
    apart = st.checkbox("Start a new study with it", study.synthetic, disabled=study.synthetic)
    if st.button("Add the table", type="primary", disabled=upload is None) and upload:
        with show.problems():
            add(upload, is_tracts=is_tracts, name=name.strip(), apart=apart)

with published:
    st.header("Open a published study")
    st.markdown(
        "Torrats-Espinosa (PNAS, 2021) related segregation to COVID-19 deaths in 2,174 counties, with 50 controls. "
        "The button fetches the author's file (1 MB) from GitHub and opens it as a study of its own."
    )
    if st.button("Download the COVID-19 study"):
        with show.problems():
            open_published()
    if by_hand := st.file_uploader(f"Or, offline, give {covid_study.FILE_NAME}", type="dta"):
        with show.problems():
            file = shelf.Upload(covid_study.FILE_NAME, by_hand.getbuffer())
            open_published(file.path)
