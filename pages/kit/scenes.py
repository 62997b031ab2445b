"""Saving what a page shows as a scene, and putting the page back as it was."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from analysis.bias.pronouns.masked import DEFAULT_MODEL
from analysis.errors import InputError
from analysis.released import Released
from analysis.study import scenes as saved
from analysis.study.scenes import Scene
from analysis.study.study import Study
from analysis.views import asking
from analysis.views.subjects import split_words

from . import access, session, show

EDIT = "edit"
"""In an address, the scene whose view is being changed."""
_EDITING = "_scene_edited"
_NOT_CHOICES = (session.STUDY, "token", "scene", "aside", "cue", EDIT)
_ALWAYS_EMPTY = ("_words", "_topic_search")
_SENTENCE = "_pronoun_sentence_"
_BOXES = re.compile(
    rf"_(words|topic_search|analogy_[abc](_\d+)?|(pairs|axis)_(away|toward)|neighbours|on_axis|neutral|weat_[abxy])"
    rf"|_speech_run|{_SENTENCE}.*"
)
"""The boxes that a scene may hold. Those for paths and for searching records are not among them."""


def address() -> dict[str, list[str]]:
    """Give the choices and filters in this page's address."""
    choices = {name: st.query_params.get_all(name) for name in st.query_params if name not in _NOT_CHOICES}
    return {name: values for name, values in choices.items() if any(values)}


def link(page: str, choices: Mapping[str, Any]) -> str:
    """Write the address of a page of this study, relative to any other."""
    query = urlencode({**session.address(), **choices}, doseq=True)
    return f"./{'' if page == 'overview' else page.replace('_', '-')}?{query}"


def stored_question(released: Released) -> dict[str, Any] | None:
    """Give the question behind a result as a scene holds it, if it can be asked again."""
    if not (known := session.question_of(released)):
        return None
    try:
        return asdict(asking.asked(known[0], **known[1]))
    except InputError:
        return None


def answered(asked: asking.Asked) -> Released:
    """Ask a stored question, once for everyone, and one about coding afresh whenever anyone has coded."""
    about_coding = asked.view == "agreement" or asking.VIEWS.get(asked.view, "").startswith("coding.")
    return session.ask(_answer, asked=asked, coded=session.study().workspace.revision("coding") if about_coding else 0)


def _answer(study: Study, *, asked: asking.Asked, coded: int) -> Released:
    return asking.answer(study, asked)


def fill_boxes(scene: Scene) -> None:
    """Put a scene's words in the page's boxes, in place of whatever was typed earlier."""
    for key in [key for key in st.session_state if _BOXES.fullmatch(str(key))]:
        del st.session_state[key]
    turn = st.session_state.get("_example_turn", 0)
    for key, text in (dict.fromkeys(_ALWAYS_EMPTY, "") | scene.typed).items():
        if _BOXES.fullmatch(key):
            st.session_state[f"{key}_{turn}" if key.startswith("_analogy") else key] = text


def follow_edit() -> None:
    """Open a scene outside the talk, so that its view can be changed and saved in its place."""
    key = st.query_params.pop(EDIT, None)
    if not key or not access.can_change():
        return
    if scene := next((one for one in saved.saved_scenes(session.study()) if one.key == key), None):
        st.session_state[_EDITING] = key
        fill_boxes(scene)
    else:
        show.stale_link("That scene is no longer in the talk. You can save this view as a new one.")


@st.dialog("Save as scene", width="medium")
def save(released: Released, *, key: str, options: dict[str, Any]) -> None:
    """Ask for a title and notes, and add a result to the talk."""
    with show.faults():
        if not access.can_change():
            return
        study, view = session.study(), _scene_of(released, key, options)
        talk = {scene.key: scene for scene in saved.saved_scenes(study)}
        titles = {scene.key: f"{at}. {scene.title}" for at, scene in enumerate(talk.values(), 1)}
        edited, target = st.session_state.get(_EDITING), None
        if titles:
            target = st.selectbox(
                "Save it",
                [None, *titles],
                index=list(titles).index(edited) + 1 if edited in titles else 0,
                format_func=lambda key: f"In place of scene {titles[key]}" if key else "As a new scene",
            )
        with st.form("scene", border=False):
            # A scene's old title may be untrue of its new view, so the result's own is offered either way.
            title = st.text_input("Title", view.title[: saved.LONGEST_TITLE], max_chars=saved.LONGEST_TITLE)
            view = replace(view, title=title, notes=notes_box(talk[target].notes if target else ""))
            for caution in _cautions(view):
                st.caption(caution)
            if not st.form_submit_button("Save", type="primary"):
                return
        if target:
            saved.replace_scene(study, replace(view, key=target))
        else:
            saved.add_scenes(study, [view])
        st.session_state.pop(_EDITING, None)
        st.toast("Saved. The talk is on the Present page.")
        st.rerun()


def notes_box(notes: str = "") -> str:
    """Offer a box for the speaker's notes."""
    why = "Only the presenter's console shows these. The audience never gets them."
    return st.text_area("Speaker's notes", notes, max_chars=saved.LONGEST_NOTES, placeholder=why, height=140)


def _scene_of(released: Released, key: str, options: dict[str, Any]) -> Scene:
    page, asked, title = session.page(), stored_question(released), released.title
    if asked:
        typed = _boxes_in(set(_texts(asked)))
    elif key == "pronoun_probe" and DEFAULT_MODEL.endswith(released.source.name):
        box = f"{_SENTENCE}{st.session_state.get('blank')}"
        typed = {box: st.session_state[box]}
        title = typed[box].replace("[MASK]", "____")
    elif page == "pronouns" and key != "pronoun_probe" and released.source.synthetic:
        typed = {}
    elif page == "speech":
        typed = {"_speech_run": st.session_state["_speech_run"]}
    else:
        raise InputError(
            "This result can't be a scene: it rests on a file, a text or a choice that the study doesn't keep, so it "
            "couldn't be shown again. Download it for your slides instead."
        )
    return Scene(saved.new_key(), title, "", page, address(), typed, asked, options, key)


def _boxes_in(question: set[str]) -> dict[str, str]:
    """Give the boxes whose words are in the question. Others hold earlier searches, which the audience mustn't see."""
    turn, typed = st.session_state.get("_example_turn", 0), {}
    for key in [str(key) for key in st.session_state if _BOXES.fullmatch(str(key))]:
        text, name = st.session_state[key], key.removesuffix(f"_{turn}")
        if text and not name[-1].isdigit() and (text in question or set(split_words(text)) <= question):
            typed[name] = text
    return typed


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(part)


def _cautions(scene: Scene) -> Iterator[str]:
    if scene.typed:
        yield "The words that you typed are saved with it, and the audience will see them."
    if not scene.asked:
        yield "A talk can show this, but a report can't, since only its page can work it out."
