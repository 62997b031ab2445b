"""Word probes."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from analysis.figures import words as figures
from analysis.views.words import analogies, axes, weat
from pages.kit import choose, show, words, words_questions

PROBES: dict[str, tuple[str, Callable[[], words_questions.Question], Callable[..., Any], Callable[..., Any]]] = {
    "analogy": ("Analogy", words_questions.analogy, analogies.analogy, figures.answers),
    "pairs": ("She and he pairs", words_questions.pairs, analogies.analogy_pairs, figures.pairs),
    "neighbours": ("Neighbours", words_questions.neighbours, analogies.neighbours, figures.neighbourhoods),
    "axis": ("Words on an axis", words_questions.word_axis, axes.word_axis, figures.leans),
    "bias": ("Direct bias", words_questions.direct_bias, axes.direct_bias, figures.leans),
    "weat": ("Association test", words_questions.association, weat.association, figures.associations),
    "removal": ("Removing bias", words_questions.removal, axes.removal, figures.before_and_after),
}

st.title("What has a model learned about a word?")
titles = {name: probe[0] for name, probe in PROBES.items()}
_, pose, view, draw = PROBES[choose.buttons("Probe", titles, key="probe", label_visibility="collapsed")]
with st.container(horizontal=True, vertical_alignment="bottom"):
    question = pose()

for side, column in zip(("left", "right"), st.columns(2, gap="large"), strict=True):
    with column, show.problems():
        if space := words.vectors(f"Vectors on the {side}", key=side, general=side == "right"):
            show.result(words.ask(view, space, **question), draw, key=f"probe_{side}")
