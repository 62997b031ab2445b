"""Double lasso."""

import streamlit as st

from analysis.figures.places import models as figures
from analysis.views.places import models as views
from pages.kit import places, session, show

MORE = {
    "Which controls": (views.picked_controls, figures.picks, "picks"),
    "Other choices": (views.specification_curve, figures.curve, "specifications"),
    "Counties left out": (views.kept_and_dropped, figures.differences, "dropped"),
}

st.title("Does the association survive controls?")
sentence = st.container()

if question := places.question():
    result = session.ask(views.double_lasso, question=question)
    show.result(result, figures.coefficients, key="double_lasso", sentence=sentence)

    st.header("What the estimate rests on")
    for tab, (view, draw, key) in zip(
        st.tabs(list(MORE), key="more_on", on_change="rerun"), MORE.values(), strict=True
    ):
        if tab.open:
            with tab, show.problems():
                show.result(session.ask(view, question=question), draw, key=key)
    show.content_notice()
