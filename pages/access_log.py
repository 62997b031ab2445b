"""Who has read or exported records."""

import streamlit as st

from analysis.views.access_log import access_log
from analysis.views.export import to_csv
from pages.kit import session, show

COLUMNS = {"time": "Time (UTC)", "who": "Who", "action": "What", "detail": "Which", "through": "Through"}

st.title("Who has read the records?")
result = access_log(session.study())
show.finding(result)
show.notes(
    *result.notes,
    "Passages, narratives read in coding, and exports of weights, answers or vectors are logged. Opening the study's "
    "files with another program is not.",
)
if len(result.table):
    show.table(result, columns=COLUMNS)
    st.download_button(
        "Download CSV", lambda: to_csv(result).encode("utf-8-sig"), "access-log.csv", "text/csv", on_click="ignore"
    )
