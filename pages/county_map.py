"""County map."""

import streamlit as st

from analysis.places.geography import state_names
from analysis.places.question import outcomes
from analysis.views.places import maps
from pages.kit import choose, county_map, filters, places, session, show

NARRATIVES = "_narratives"
number = st.column_config.NumberColumn
PROFILE = {
    "measure": st.column_config.TextColumn("Measure", width=300),
    "value": number("Value", format="localized"),
    "median": number("Median county", format="localized"),
    "percentile": st.column_config.ProgressColumn("Percentile", format="%.0f", min_value=0, max_value=100),
    "status": "Status",
    "reason": "Why",
}


def bring_into_view() -> None:
    """Whoever picks a measure expects to see it on the map."""
    if st.session_state["map"] == "index":
        st.session_state["map"] = "measure"


st.title("Where is segregation highest?")
sentence = st.container()

data = places.data()
options = places.titles(dict.fromkeys([*outcomes(data), *data.of_kind("count", "population", "index")]))
if session.ask(maps.has_topic_map):
    options = dict(list(options.items())[:1]) | {NARRATIVES: "A topic's share of narratives…"} | options

with st.container(horizontal=True, vertical_alignment="bottom"):
    shows = choose.buttons("Map", {"index": "Segregation", "measure": "Outcome", "both": "Both"}, key="map")
    first, second = st.container(), st.container()
    state = choose.one_of("State", state_names(), key="state", index=None, placeholder="All", width=150)
with second:
    measure = choose.one_of(
        "Outcome or control", options, key="measure", filter_mode="contains", on_change=bring_into_view
    )
with first:
    index = places.index(measure)

on_narratives = measure == NARRATIVES
result = session.ask(
    maps.county_map,
    measure=choose.subject() if on_narratives else measure,
    index=index,
    shows=shows,
    state=state,
    where=filters.where() if on_narratives else (),
)
with sentence:
    show.finding(result)
# The map goes ahead of the long list of counties, so on arrival only the address says which is chosen.
linked = st.query_params.get(county_map.COUNTY)
on_arrival = next((fips for fips, name in county_map.NAMES.items() if name == linked), None)
county_map.draw(result, key="county_map", chosen=st.session_state.get(county_map.COUNTY, on_arrival))

with st.container(horizontal=True, vertical_alignment="center"):
    fips = choose.one_of(
        "Find a county",
        county_map.NAMES,
        key=county_map.COUNTY,
        index=None,
        placeholder="Find a county",
        label_visibility="collapsed",
        filter_mode="contains",
        width=300,
    )
    st.caption("Or click one for its profile. Drag to pan; Ctrl and the wheel zoom.")
if fips:
    profile = session.ask(maps.county_profile, fips=fips)
    with st.container(key="profile"):
        st.header(show.inert(profile.title))
        show.finding(profile)
    show.table(profile, columns=PROFILE)
    show.notes(*filter(None, [profile.source.synthetic]))

if filters.where() and not on_narratives:
    st.caption("The sidebar's filters apply to narratives, so they don't change this map.")
show.details(result, key="county_map")
show.content_notice()
