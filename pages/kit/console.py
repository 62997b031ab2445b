"""The presenter's console: a second window, never shared, that drives the audience's."""

import json

import streamlit as st

from analysis.errors import NoAnswerError, UndertoldError
from analysis.released import Released
from analysis.study.files import digest_of
from analysis.study.scenes import Scene
from analysis.views import talk_words
from analysis.views.asking import OWN_SPACE, Asked

from . import components, scenes, session, show, slide, stage

_SENT = "_console_sent"
_LONGEST_WORDS = 300
_remote = components.declare("console", "talk")
_opener = components.declare("opener", "talk")


def opener() -> None:
    """Offer the console. It must be a window of its own: a tab would be inside the one that is shared."""
    _opener(key="opener", data={"link": scenes.link("present", {"console": "open"})}, width="content")


def draw() -> None:
    """Show the notes for the scene that the audience is on, the next scene, and a place to try their words."""
    st.html(components.style("console"))
    st.title("Presenter's console")
    slides = stage.steps()
    data = {
        "slides": [{"key": one.key, "title": one.title} for one in slides],
        "start": stage.link(stage.OPENING),
        "study": st.query_params.get("study", ""),
        "aside": st.session_state.pop(_SENT, ""),
    }
    key = _remote(key="console", data=data, on_at_change=lambda: None).at
    at = next((at for at, one in enumerate(slides) if one.key == key), 0)

    left, right = st.columns([4, 5], gap="large")
    with left:
        now, result = slides[at], _result(slides[at])
        st.header(show.inert(now.title))
        st.html(f'<p class="ut-speaker">{show.escape(now.notes or "No notes.")}</p>')
        if result:
            show.finding(result)
            show.notes(*result.notes)
        for following in slides[at + 1 : at + 2]:
            with st.container(border=True, key="next"):
                st.subheader(f"Next: {show.inert(following.title)}")
                if result := _result(following):
                    show.finding(result)
    with right, show.problems():
        st.header("Try an audience's word")
        _preview()


def _result(scene: Scene) -> Released | None:
    try:
        return scenes.answered(Asked(**scene.asked)) if scene.asked else None
    except UndertoldError:
        return None


def _preview() -> None:
    study = session.study()
    if not (questions := talk_words.questions(study)):
        raise NoAnswerError("There are no word vectors here yet. The Word probes page can get general ones.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input("Word or words", max_chars=_LONGEST_WORDS, placeholder="Only you see this", key="_try")
        question = st.selectbox("Ask", questions, format_func=questions.__getitem__, key="_try_question", width=170)
    space, spaces = OWN_SPACE, talk_words.spaces(study)
    if question in talk_words.IN_VECTORS:
        space = st.selectbox("Vectors", spaces, format_func=spaces.__getitem__, key="_try_space")
    if not text.strip(" ,;"):
        return
    scene = talk_words.word_scene(study, question, text, space=space)
    result = scenes.answered(Asked(**(scene.asked or {})))
    # The button belongs to this preview, so a click that also sends newly typed words can't show those unseen.
    if st.button("Show to the audience", type="primary", key=f"_show_{digest_of(json.dumps(scene.asked))}"):
        st.session_state[_SENT] = stage.set_aside(scene)
        st.rerun()
    show.finding(result)
    slide.figure(slide.stored(result, key=scene.result, options={}))
