"""Whether this browser is presenting, which every page must know before it draws anything."""

from urllib.parse import urlsplit

import streamlit as st

from . import access

SCENE, CUE = "scene", "cue"
"""In an address: the scene's key, and the mark of a step to it or of the talk's end."""
LAST, VISIT = "_talk_last", "_talk_visit"
_AT, _GUARDED = "_talk_at", "_talk_guarded"


def follow_address() -> None:
    """Start, keep up or end presenting. Only an explicit end stops it, so no link or Back button uncovers a record."""
    state, query = st.session_state, st.query_params
    if query.get(CUE) == "end":
        state[LAST], state[_GUARDED] = state.pop(_AT, None), False
        state.pop(VISIT, None)
        del query[CUE]
    elif linked := query.get(SCENE):
        state[_AT] = linked
    elif _AT in state:
        query[SCENE] = state[_AT]
    if _GUARDED not in state:
        state[_GUARDED] = access.is_owner() and cookie() in st.context.cookies
    state[access.PRESENTING] = bool(scene()) or state[_GUARDED]


def scene() -> str:
    """Give the key of the scene that this browser is on; empty if it isn't stepping through the talk."""
    return st.session_state.get(_AT, "")


def start(key: str) -> None:
    """Start presenting at a scene, from a button's callback."""
    st.query_params[SCENE] = key


def cookie() -> str:
    """Name the cookie that a talk's window keeps fresh, so that a tab opened mid-talk starts out covered too."""
    # Cookies take no notice of ports, and two dashboards may run at once.
    return f"undertold_talk_{urlsplit(st.context.url or '').port or ''}"


def guard_notice() -> None:
    """In a tab that was opened during a talk, say what is hidden and offer to show it."""
    if st.session_state.get(_GUARDED):
        with st.container(horizontal=True, vertical_alignment="center", border=True, key="guard"):
            st.markdown("A talk is running in this browser, so records, files and editing are hidden in this tab.")
            st.button("This tab isn't shared: show them", on_click=st.session_state.update, args=[{_GUARDED: False}])
