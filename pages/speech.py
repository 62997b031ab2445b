"""Semantic density and latent content, by group."""

import streamlit as st

from analysis.errors import NoAnswerError
from analysis.figures import speech as figures
from pages.kit import choose, show, speech

PARTS = {"markers": "Density", "content": "Latent content", "model": "Model", "new": "New analysis"}

st.title("Do these groups speak differently?")
sentence = st.container()
speech.running()
with st.container(horizontal=True, vertical_alignment="bottom"):
    part = choose.buttons("Show", PARTS, key="show")
    found = None if part == "new" else speech.chosen()

if found is None:
    sentence.markdown("For research on groups. Semantic density is experimental, and no person is given a score.")
    speech.new_analysis()
elif part == "markers":
    with sentence:
        show.finding(found.markers)
    show.chart(found.markers, figures.markers, key="speech_markers")
    show.details(found.markers, key="speech_markers")
elif not (found.content and found.model and found.holdout):
    raise NoAnswerError("This analysis is of ratings. Latent content and the model need two groups of speakers.")
elif part == "content":
    with sentence:
        show.finding(found.content)
    show.chart(found.content, figures.cluster_map, key="speech_content")
    show.details(found.content, key="speech_content")
else:
    with sentence:
        show.finding(found.holdout)
    show.chart(found.holdout, figures.holdout, key="speech_holdout")
    show.details(found.holdout, key="speech_holdout")
    st.subheader("Wald tests")
    show.result(found.model, figures.odds, key="speech_model")
