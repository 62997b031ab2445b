"""Publish: approve words, choose tables, and write a study that anyone may see."""

import streamlit as st

from analysis.study.narratives import has_narratives
from pages.kit import access, filters, publishing, session

st.title("What may everyone see?")
access.require(access.can_change(), "Publishing")
st.markdown(
    "A published study holds fixed tables and no records, so it suits a webinar or an open link. Its tables "
    "are audited together, and a clearance log tells your privacy officer what is in it."
)

options: list[str] = []
if has_narratives(session.study()):
    st.header("1. Approve the words")
    publishing.approve_words()
    st.header("2. Choose the tables")
    options += publishing.choose_tables(filters.where())
options += publishing.choose_counties()
st.header("3. Publish" if has_narratives(session.study()) else "Publish")
publishing.publish(options)
