"""The talk: its scenes in order, and the way to start it."""

import streamlit as st

from analysis.errors import NoAnswerError
from analysis.study import scenes as saved
from analysis.views.talk import talk
from pages.kit import access, console, presenting, running_order, session, stage

if "console" in st.query_params and access.is_owner():
    console.draw()
    st.stop()

st.title("What will the audience see?")
own, scenes = bool(session.ask(saved.saved_scenes)), session.ask(talk)
st.html(
    '<p class="ut-finding">A talk opens with the content notice, then shows one result at a time in large type. '
    "It never shows a narrative, a file's path or the speaker's notes.</p>"
)

with st.container(horizontal=True, vertical_alignment="center"):
    st.button(
        "Start the talk", type="primary", on_click=presenting.start, args=[stage.OPENING.key], disabled=not scenes
    )
    for number, scene in enumerate(scenes, 1):
        if scene.key == st.session_state.get(presenting.LAST):
            st.button(f"Resume at scene {number}", on_click=presenting.start, args=[scene.key])
    if access.is_owner():
        console.opener()
st.caption(
    "Step with the arrow keys, Page Up and Page Down, the space bar or a clicker. **C** opens the controls and "
    "filters, **B** blanks the screen, **F** fills it, and **Esc** ends the talk."
)

st.header("Scenes" if own else "A suggested talk")
if access.can_change():
    running_order.offer_suggested(adopting=not own)
running_order.draw(scenes, editable=own and access.can_change())
if access.can_change():
    running_order.offer_deleted()
if not scenes:
    raise NoAnswerError("This study has no findings to suggest, and no scene has been saved.")
