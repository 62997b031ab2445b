"""Semantic density and latent content, by group."""

import streamlit as st

from analysis.errors import NoAnswerError
from analysis.figures import speech as figures
from pages.kit import access, choose, session, show, speech

PARTS = {"markers": "Density", "content": "Latent content", "model": "Model"}
TERMS = (
    "Semantic density is how many distinct meanings a sentence holds for each content word. Latent content is what "
    "people come close to saying, in whatever words. The model uses both to tell the groups apart."
)

st.title("Do these groups speak differently?")
sentence = st.container()
speech.running()
with st.container(horizontal=True, vertical_alignment="bottom"):
    new = {"new": "New analysis"} if access.can_use_files() else {}
    part = choose.buttons("Show", PARTS | new, key="show", help=TERMS)
    found = None if part == "new" else speech.chosen()

if found is None:
    sentence.markdown("For research on groups. Semantic density is experimental, and no person is given a score.")
    speech.new_analysis()
elif part == "markers":
    show.result(found.markers, figures.markers, key="speech_markers", sentence=sentence)
elif not (found.content and found.model and found.holdout):
    raise NoAnswerError("This analysis is of ratings. Latent content and the model need two groups of speakers.")
elif part == "content":
    show.result(found.content, figures.cluster_map, key="speech_content", sentence=sentence)
else:
    show.result(found.holdout, figures.holdout, key="speech_holdout", sentence=sentence)
    st.header("Wald tests")
    show.result(found.model, figures.odds, key="speech_model")
if found and found.markers.source.name == session.study().title:
    show.content_notice()
