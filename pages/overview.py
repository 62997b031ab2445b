"""Overview."""

import streamlit as st

from analysis.figures.overview import count_bars
from analysis.study.published import has_topics
from analysis.views.headlines import headlines
from analysis.views.overview import contents
from pages.kit import filters, navigation, session, show

st.title("What is in this study?")
show.content_notice()

if has_topics(session.study()):
    records = session.ask(contents, where=filters.where())
    with st.container(horizontal=True, gap="medium"):
        for name, value in records.details["summary"].items():
            st.metric(name, show.inert(value), width="content")

    if findings := session.ask(headlines, where=filters.where()):
        st.header("What the narratives say")
        columns = st.container(key="headlines").columns(len(findings), border=True)
        for column, headline in zip(columns, findings, strict=True):
            with column:
                show.finding(headline.result)
                label = "See the regression" if headline.page == "regression" else "See the heatmap"
                navigation.link(headline.page, f"{label} →", headline.address)
        st.caption("These describe what was written down about people who died. They are not risks, and not causes.")

    st.header(show.inert(records.title))
    show.result(records, count_bars, key="records")
else:
    st.markdown("This study has county data and no narratives.")
    navigation.link("county_map", "Open the county map →")
    if navigation.offers("new_study") and not session.study().published:
        navigation.link("new_study", "Add narratives →")
