"""What a browser does when it loses the server."""

import streamlit as st

from . import show

_watcher = st.components.v2.component("undertold_connection", js=show.script("connection"))


def watch() -> None:
    """Have this browser say when the server is gone, and run the page again when it is back."""
    _watcher(key="connection", on_back_change=lambda: None)
