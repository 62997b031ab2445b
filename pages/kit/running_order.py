"""The Present page's list of scenes, and the ways to change it. Notes stay behind Edit, in case the page is shared."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from analysis.study import scenes as saved
from analysis.study.scenes import Scene
from analysis.views.talk import suggested

from . import access, navigation, scenes, session, show

_DELETED = "_scene_deleted"


def draw(talk: list[Scene], *, editable: bool) -> None:
    """List the scenes, with buttons to move, edit and delete each."""
    with st.container(key="scenes", gap=None):
        for number, scene in enumerate(talk, 1):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"scene_{scene.key}"):
                st.html(_entry(number, scene))
                if editable:
                    _buttons(scene, number, last=number == len(talk))


def offer_suggested(*, adopting: bool) -> None:
    """Offer to copy into the talk the suggested scenes that it lacks."""
    held = {scene.key for scene in session.ask(saved.saved_scenes)}
    missing = [scene for scene in session.ask(suggested) if scene.key not in held]
    how = "Add your own with **Save as scene**, under any figure."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"These come from the study's own findings. {how}" if adopting else how, width="stretch")
        if missing:
            label = "Adopt and edit" if adopting else "Add the suggested scenes"
            st.button(label, on_click=_change(saved.add_scenes, missing))


def offer_deleted() -> None:
    """Offer to undo the last deletion, or any earlier one."""
    deleted = session.ask(saved.saved_scenes, deleted=True)
    if deleted:
        with st.expander(f"Deleted scenes ({len(deleted)})", expanded=_DELETED in st.session_state):
            for scene in sorted(deleted, key=lambda scene: scene.key != st.session_state.get(_DELETED)):
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.text(scene.title, width="stretch")
                    undo = _change(saved.delete_scene, scene.key, undo=True)
                    st.button("Undo", key=f"undo_{scene.key}", on_click=undo)


def _entry(number: int, scene: Scene) -> str:
    entry = navigation.ENTRIES.get(scene.page)
    about = [entry.title if entry else "", "with notes" * bool(scene.notes and access.can_change())]
    problem = f"<strong>Left out of the talk. {show.escape(scene.problem)}</strong>" if scene.problem else ""
    return (
        f'<div class="ut-scene"><span>{number}</span><div><b>{show.escape(scene.title)}</b>'
        f"<small>{', '.join(filter(None, about))}</small>{problem}</div></div>"
    )


def _buttons(scene: Scene, number: int, *, last: bool) -> None:
    for label, to, stuck in (("Up", number - 1, number == 1), ("Down", number + 1, last)):
        move = _change(saved.move_scene, scene.key, to=to)
        st.button(label, key=f"{label}_{scene.key}", on_click=move, disabled=stuck)
    if st.button("Edit", key=f"edit_{scene.key}"):
        _edit(scene, number)
    if st.button("Delete", key=f"delete_{scene.key}"):
        _change(saved.delete_scene, scene.key)()
        st.session_state[_DELETED] = scene.key
        st.toast("Deleted. Undo is under the list.")
        st.rerun()


@st.dialog("Edit the scene", width="medium")
def _edit(scene: Scene, number: int) -> None:
    with show.faults():
        if not access.can_change():
            return
        study = session.study()
        with st.form("scene", border=False):
            with st.container(horizontal=True):
                title = st.text_input("Title", scene.title, max_chars=saved.LONGEST_TITLE)
                place = st.number_input("Place", 1, saved.MOST_SCENES, number, width=130)
            notes = scenes.notes_box(scene.notes)
            with st.container(horizontal=True, vertical_alignment="center"):
                done = st.form_submit_button("Save", type="primary")
                view = scenes.link(scene.page, scene.address | {scenes.EDIT: scene.key})
                st.link_button("Change what it shows", view, type="tertiary")
        if done:
            # Only what was changed is saved, so that someone else's edit of the rest stands.
            words = {"title": title, "notes": notes}
            saved.edit_scene(study, scene.key, **{k: v for k, v in words.items() if v != getattr(scene, k)})
            if place != number:
                saved.move_scene(study, scene.key, to=place)
            st.rerun()


def _change(change: Callable[..., None], *values: Any, **options: Any) -> Callable[[], None]:
    def callback() -> None:
        with show.faults():
            if access.can_change():
                change(session.study(), *values, **options)

    return callback
