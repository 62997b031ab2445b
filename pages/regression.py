"""Regressions on the coded columns: of one subject, of every topic, and under one adjustment after another."""

import streamlit as st

from analysis.figures.contrasts import volcano
from analysis.figures.regression import forest, steps
from analysis.views import contrasts
from analysis.views import regression as views
from analysis.views.subjects import subject_of
from pages.kit import choose, columns, filters, session, show

QUESTIONS = {"one": "One subject", "every": "Every topic", "paperwork": "Only paperwork?"}
TITLES = {
    "one": "Whose narratives mention it?",
    "every": "Which topics differ?",
    "paperwork": "Is the difference only paperwork?",
}

heading = st.container()
groupings, where = choose.groupings(), filters.where()
# A click on the heatmap puts its grouping first, since the first column is the one that the sentence describes.
clicked = st.query_params.get_all("compare")
usual = [name for name in dict.fromkeys([*clicked, *session.ask(views.usual_covariates)]) if name in groupings]

first_row, second_row = st.container(), st.container(horizontal=True, vertical_alignment="center", gap="medium")
if "_next_question" in st.session_state:
    st.session_state["question"] = st.session_state.pop("_next_question")
with second_row:
    question = choose.buttons("Question", QUESTIONS, key="question", label_visibility="collapsed")
heading.title(TITLES[question])
left, right = first_row.columns([2, 3])
compared = right.multiselect(
    "Compare by",
    groupings,
    usual,
    format_func=groupings.__getitem__,
    key="on",
    bind="query-params",
    help="Each column's odds ratios are adjusted for the others. The first is the one that the sentence is about.",
)
levels = {name: session.ask(views.reference_levels, name=name, where=where) for name in compared}
with second_row:
    with st.popover("Levels"):
        level = (
            choose.level(f"{groupings[compared[0]]}: compare", levels[compared[0]], key="level")
            if compared and question != "one"
            else None
        )
        on = tuple(
            (name, choose.level(f"{groupings[name]}: reference", levels[name], key=f"against.{name}"))
            for name in compared
        )
    adjust_length = question == "paperwork" or choose.adjust_length()
    why = "Otherwise Unknown is a level of its own. Records that are left out are counted below the figure."
    exclude_unknown = st.toggle("Leave out unknowns", key="known", bind="query-params", help=why)
asked = {"on": on, "where": where, "exclude_unknown": exclude_unknown}

if question == "every":
    left.caption("Every topic and concept is fitted at once. Click a point to see whether it is only paperwork.")
    result = session.ask(contrasts.differences, level=level, adjust_length=adjust_length, **asked)
    point = show.result(result, volcano, key="differences", columns=columns.ODDS, clickable=True, sentence=heading)
    if point:
        st.session_state["_next_question"] = "paperwork"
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
