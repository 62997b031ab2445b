"""County data: adding tables, and the COVID-19 study."""

from pathlib import Path
from typing import Any

import streamlit as st

from analysis.api import places as api
from analysis.intake.tables import column_names
from analysis.places import covid_study
from analysis.places.joined import CENSUS
from analysis.places.segregation import GROUPS
from analysis.study import shelf
from analysis.text.prose import some
from analysis.views.places.tables import county_tables
from pages.kit import navigation, session, show, uploads

ROWS = {"County": "Deaths and population, rates or controls", "Census tract": "ACS table B03002, or counts by group"}
TURN = "_county_tables_added"


def describe(file: Path, *, is_tracts: bool) -> dict[str, Any]:
    """Ask what to call a table and, for whoever needs to say, what its columns are."""
    names = uploads.remembered("county columns", file, lambda: column_names(file))
    name = "" if is_tracts else st.text_input("What it measures", placeholder="such as Homicide", max_chars=40)
    with st.expander("Name the columns, if they aren't found"), st.container(horizontal=True):
        roles = [*GROUPS, "total"] if is_tracts else ["county", "count", "its population"]
        given = {role: st.selectbox(role.capitalize(), names, None, placeholder="Automatic") for role in roles}
    if is_tracts:
        return {"tracts": file, "groups": {group: column for group, column in given.items() if column}}
    county, count, population = given.values()
    counts = {count: population} if count and population else {}
    return {"counties": file, "name": name.strip(), "county": county or "", "counts": counts}


def add(table: dict[str, Any], *, new_study: str | None) -> None:
    """Keep the table in this study or a new one, and move this browser to the build that has it."""
    folder = shelf.begin_study(new_study, {}, {}) if new_study else session.folder()
    try:
        with st.spinner("Reading the table"):
            api.add_places(folder, **table, copy=True)
    finally:
        if new_study:
            shelf.end_study(folder)
    session.switch(folder)
    st.session_state[TURN] = st.session_state.get(TURN, 0) + 1
    st.rerun()


uploads.require()
st.title("What county data does this study have?")
study, tables = session.study(), session.ask(county_tables)
show.finding(tables)
for row in tables.table.itertuples():
    with st.container(border=True, horizontal=True, vertical_alignment="top"):
        with st.container(gap="xsmall"):
            st.markdown(f"**{show.inert(row.table)}** · {row.counties:,} counties")
            offers = [f"Outcomes: {some(row.outcomes)}."] if row.outcomes else []
            offers += [f"Other columns: {row.other_columns:,}."] if row.other_columns else []
            show.notes(*offers, *row.notes)
        if row.table != CENSUS and not study.synthetic and st.button("Remove", key=f"remove_{row.Index}"):
            with show.problems():
                api.add_places(study, remove=row.table)
                session.switch(study.folder)
                st.rerun()
if any(tables.table["outcomes"]):
    with st.container(horizontal=True):
        navigation.link("county_map", "See the map →")
        navigation.link("double_lasso", "Estimate the association →")

st.header("Reproduce the COVID-19 study")
st.markdown(
    "Torrats-Espinosa (PNAS, 2021) related segregation to COVID-19 deaths in 2,174 counties, with 50 controls. This "
    f"fetches the author's file (1 MB) from GitHub. Offline, add `{covid_study.FILE_NAME}` below instead."
)
if st.button("Download the COVID-19 study"):
    with show.problems(), st.spinner("Setting up the study"):
        session.switch(api.covid_study().folder)
        navigation.go("double_lasso")

st.header("Add a table")
rows = st.radio("It has a row for each", ROWS, captions=list(ROWS.values()), horizontal=True)
if file := uploads.file("File", key=f"counties_{st.session_state.get(TURN, 0)}"):
    table = describe(file, is_tracts=rows != "County")
    # Real data never joins the demo, whose every page says that it is synthetic.
    apart = st.checkbox("Start a new study with it", study.synthetic, disabled=study.synthetic)
    if st.button("Add the table", type="primary"):
        add(table, new_study=(table.get("name") or file.stem) if apart else None)
