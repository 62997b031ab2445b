"""Topics and gender."""

import streamlit as st

from analysis.figures.words_topics import loadings
from analysis.study.narratives import Narratives
from analysis.views.words import topics
from pages.kit import choose, filters, navigation, session, show, words

COLUMNS = {
    "topic": "Topic",
    "label": "Label",
    "loading": st.column_config.NumberColumn("Loading", format="%.3f"),
    "group": "Group",
    "share": st.column_config.NumberColumn("Its share", format="percent", step=0.001),
    "against": "Against",
    "against_share": st.column_config.NumberColumn("Its share", format="percent", step=0.001),
    **{name: st.column_config.NumberColumn(name.title(), format="%.2f") for name in ("ratio", "low", "high")},
    "status": "Status",
}

st.title("Do topics that sound gendered follow the decedent's sex?")
groupings = choose.groupings()
sentence = st.container()

with st.container(horizontal=True, vertical_alignment="bottom"):
    axis = words.axis()
    sex_first = dict(sorted(groupings.items(), key=lambda grouping: grouping[0] != "sex"))
    by = choose.one_of("Compare by", sex_first, key="between", width=170)
    factor = session.study().part(Narratives).factors[by]
    if not (groups := topics.sexes(factor)):
        levels = {level: level for level in factor.levels}
        first = choose.one_of("Group", levels, key="group", width=170)
        others = {level: level for level in levels if level != first}
        groups = first, choose.one_of("Against", others, key="against", width=170)
    adjust_length = choose.adjust_length()

result = session.ask(
    topics.topic_gender, axis=axis, by=by, groups=groups, where=filters.where(), adjust_length=adjust_length
)
with sentence:
    show.finding(result)
clicked = show.chart(result, loadings, key="topic_gender", clickable=True)
st.caption(
    "Each dot is a topic; a hollow one rests on few records. Point at it for its shares, or click for its regression."
)
show.details(result, key="topic_gender", columns=COLUMNS)
show.content_notice()

if clicked:
    navigation.go("regression", {"topic": str(clicked[0]), "compare": by})
