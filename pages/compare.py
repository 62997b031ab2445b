"""Significance tests between systems, chosen by Dror's decision tree."""

import streamlit as st

from analysis.figures.comparison import contest, data_sets
from analysis.views import composed
from analysis.views.comparison import across, significance
from pages.kit import access, choose, comparison, session, show

METRICS = (
    "AUC is the chance that a case outscores a non-case. F1 balances the cases found against the false alarms. "
    "The Brier score is the squared error of the probabilities, so lower is better."
)

st.title("Is one system really better?")
sentence = st.container()
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    own = {"files": "My files"} if access.can_use_files() else {}
    source = choose.buttons("Outputs", {"example": "Example", "runs": "Stored runs"} | own, key="from")
    if source != "files":
        entries, chosen = comparison.example() if source == "example" else comparison.stored_runs()
if source == "files":
    with st.expander("Files and columns", expanded=True):
        entries = comparison.own_files()
    sentence = st.container()
with controls:
    metrics = {name: significance.metric_title(entries, name, capital=True) for name in entries.outputs.metrics}
    metric = choose.one_of("Compare on", metrics, key="metric", width=150, help=METRICS)

wanted = False
with st.spinner("Running the tests"):
    if entries.data_sets is not None:
        result = comparison.ask(across.across, entries, metric=metric)
    elif len(entries.outputs.systems) == 1:
        result = comparison.ask(significance.scores, entries, metric=metric)
    else:
        slow = significance.slow_tests(entries, metric)
        wanted = bool(slow) and controls.toggle("Resample too", key="_resample", help="This is slow on so many items.")
        result = comparison.ask(significance.significance, entries, metric=metric, names=slow if wanted else None)
if source != "files" and not wanted:
    session.remember(result, composed.comparison, metric=metric, **chosen)

show.result(result, contest if entries.data_sets is None else data_sets, key="comparison", sentence=sentence)
if entries.data_sets is not None:
    comparison.counts(result)
elif "choices" in result.details:
    comparison.tests(result)
