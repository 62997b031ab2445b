"""Honest tests of a model that predicts a label from text."""

import streamlit as st

from analysis.figures import validation as figures
from analysis.views.validation.report import report_body, report_page
from analysis.views.validation.results import stored
from pages.kit import choose, session, show, validation, validation_form

RESULTS = {
    "roc": ("ROC", figures.roc),
    "calibration": ("Calibration", figures.calibration),
    "thresholds": ("Thresholds", figures.thresholds),
    "benefit": ("Net benefit", figures.benefit),
    "subgroups": ("Subgroups", figures.subgroups),
    "features": ("Features", figures.terms),
    "markers": ("Telling words", figures.terms),
    "drift": ("Drift", figures.drift),
    "tripod": ("Report", None),
}

st.title("Does a model hold up on texts it has not seen?")
run = validation.chosen_run()
if run is None:
    validation_form.draw()
else:
    validation_form.keep()
    titles = {name: title for name, (title, _) in RESULTS.items()}
    name = choose.buttons("Result", titles, key="show", label_visibility="collapsed")
    sentence, headline = st.container(), session.ask(stored, run=run)
    with show.problems():
        result = session.ask(stored, run=run, show=name, **validation.assumptions(name, headline))
        with sentence:
            show.finding(result)
        if draw := RESULTS[name][1]:
            show.chart(result, draw, key="validation")
            if name == "roc":
                show.table(headline, columns=validation.SUMMARY_COLUMNS)
            show.details(result, key="validation", columns=validation.columns_of(result))
        else:
            st.download_button(
                "Download the TRIPOD-style summary",
                lambda: report_page(result),
                f"validation-{run}.html",
                "text/html",
                on_click="ignore",
                type="primary",
            )
            st.html(f'<div style="max-width: 52rem">{report_body(result)}</div>')
show.notes("A research tool for testing claims about models. It is not a screener, and it scores no one person.")
show.content_notice()
