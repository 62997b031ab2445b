"""Regressions on the coded columns: of one subject, of every topic, and under one adjustment after another."""

import streamlit as st

from analysis.figures.contrasts import volcano
from analysis.figures.regression import forest, steps
from analysis.views import contrasts
from analysis.views import regression as views
from analysis.views.subjects import subject_of
from pages.kit import choose, columns, filters, models, session, show

QUESTIONS = {"one": "One subject", "every": "Every topic", "paperwork": "Only paperwork?"}
TITLES = {
    "one": "Whose narratives mention it?",
    "every": "Which topics differ?",
    "paperwork": "Is the difference only paperwork?",
}

heading = st.container()
published = session.study().published
first_row, second_row = st.container(), st.container(horizontal=True, vertical_alignment="center", gap="medium")
if "_next_question" in st.session_state:
    st.session_state["question"] = st.session_state.pop("_next_question")
with second_row:
    offered = {name: title for name, title in QUESTIONS.items() if name != "paperwork" or not published}
    question = choose.buttons("Question", offered, key="question", label_visibility="collapsed")
heading.title(TITLES[question])
left, right = first_row.columns([2, 3])
model = (models.held if published else models.any_model)(right, second_row, question=question)
level, adjust_length = model.level, model.adjust_length
asked = {"on": model.on, "where": filters.where(), "exclude_unknown": model.exclude_unknown}

if question == "every":
    then = "for its regression" if published else "to see whether it is only paperwork"
    left.caption(f"Every topic and concept is fitted at once. Click a point {then}.")
    result = session.ask(contrasts.differences, level=level, adjust_length=adjust_length, **asked)
    point = show.result(result, volcano, key="differences", columns=columns.ODDS, clickable=True, sentence=heading)
    if point:
        st.session_state["_next_question"] = "one" if published else "paperwork"
        choose.open_subject(subject_of(point[0]))
else:
    with left:
        subject = choose.subject()
    if question == "one":
        result = session.ask(views.regression, subject=subject, adjust_length=adjust_length, **asked)
        show.result(result, forest, key="regression", columns=columns.ODDS, sentence=heading)
    else:
        result = session.ask(contrasts.paperwork, subject=subject, level=level, **asked)
        show.result(result, steps, key="paperwork", columns=columns.ODDS, sentence=heading)
show.content_notice()
