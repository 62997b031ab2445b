"""Trends."""

import streamlit as st

from analysis.figures.trends import mover_arrows, trend_lines
from analysis.views import trends as views
from analysis.views.subjects import subject_of
from pages.kit import choose, columns, filters, session, show

st.title("Is it mentioned more than it used to be?")
sentence = st.container()
splits = {"": "Nothing", **session.ask(views.splits, where=filters.where())}

with st.container(horizontal=True, vertical_alignment="bottom"):
    subject_area = st.container()
    split = choose.one_of("Split by", splits, key="split", width=180)
    adjust_length = choose.adjust_length()
    why = "Keep only the sites that reported in every year shown, so that sites joining or leaving can't make a trend."
    constant_sites = not session.study().published and st.toggle(
        "Constant sites only", key="constant", bind="query-params", help=why
    )
asked = {"where": filters.where(), "adjust_length": adjust_length, "constant_sites": constant_sites}
with subject_area:
    subject = choose.subject()

trend = session.ask(views.trend, subject=subject, split=split or None, **asked)
with st.container():
    if trend.details["warning"]:
        st.warning(show.inert(trend.details["warning"]))
show.result(trend, trend_lines, key="trend", columns=columns.SHARES, sentence=sentence)

st.header("What rose and fell most?")
with show.problems():
    movers = session.ask(views.movers, **asked)
    if point := show.result(movers, mover_arrows, key="movers", columns=columns.ODDS, clickable=True):
        choose.open_subject(subject_of(point[0]))
show.content_notice()
