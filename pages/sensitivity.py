"""Sensitivity."""

import streamlit as st

from analysis.figures.places.sensitivity import bias_contours, impact_curve
from analysis.views.places import sensitivity as views
from pages.kit import choose, places, session, show

LINES = {"zero": "Zero", "halved": "Halved", "not_significant": "Not significant"}

st.title("What would it take to explain it away?")
sentence = st.container()

if question := places.question():
    benchmark, multiple = None, 1.0
    with st.container(horizontal=True, vertical_alignment="bottom"):
        line = choose.buttons("Line", LINES, key="line", help="What the confounder must do to the estimate.")
        if not places.is_fixed(question.outcome):
            controls = session.ask(views.benchmarks, question=question)
            benchmark = choose.one_of(
                "Benchmark",
                controls,
                key="benchmark",
                index=None,
                placeholder=next(iter(controls.values()), "No control is in the model"),
                help="A confounder is something unmeasured that goes with both segregation and the outcome. "
                "Its strength is easier to judge beside a control that was measured.",
            )
            multiple = st.number_input(
                "Times as strong", 0.1, 100.0, 1.0, 0.5, "%g", key="multiple", bind="query-params", width=150
            )

    with show.problems():
        bounds = session.ask(
            views.omitted_variable, question=question, benchmark=benchmark, multiple=multiple, line=line
        )
        show.result(bounds, bias_contours, key="sensitivity", sentence=sentence)

    st.header("Is any measured control that strong?")
    show.result(session.ask(views.impact, question=question, line=line), impact_curve, key="impact")
    show.content_notice()
