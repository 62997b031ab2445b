"""Topic heatmap."""

import streamlit as st

from analysis.figures.heatmap import heatmap
from analysis.views import heatmap as views
from analysis.views.subjects import subject_of
from pages.kit import choose, columns, filters, navigation, session, show

MEASURES = {"ratio": "Ratio", "share": "Share", "standardised": "Standardised"}
ROWS = {"distinctive": "Most distinctive", "all": "All", "unfolded": "All, with filler"}

st.title("Which topics set each group apart?")
groupings = choose.groupings()
sentence = st.container()

with st.container(horizontal=True, vertical_alignment="bottom"):
    by = choose.one_of("Compare by", groupings, key="by", width=170)
    measure = choose.buttons(
        "Colour by",
        MEASURES,
        key="measure",
        help="**Ratio:** a group's share over the topic's overall share. **Share:** the part of the group's narratives "
        "that mention the topic. **Standardised:** standard deviations from the topic's mean over the groups.",
    )
    rows = choose.one_of("Topics", ROWS, key="topics", width=170)
    search = st.text_input("Find a word", key="_topic_search", placeholder="such as alcohol", max_chars=200)
    adjust_length = choose.adjust_length()

result = session.ask(
    views.heatmap,
    by=by,
    where=filters.where(),
    measure=measure,
    adjust_length=adjust_length,
    rows_shown=rows,
    search=search,
)
with sentence:
    show.finding(result)
clicked = show.chart(result, heatmap, key="heatmap", clickable=True)
st.caption("Point at a cell for its words, counts and interval. Click it for that topic's regression.")
show.details(result, key="heatmap", columns=columns.SHARES)
show.content_notice()

if clicked:
    navigation.go("regression", choose.address(subject_of(clicked[0])) | {"compare": by})
