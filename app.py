"""Undertold's dashboard. Start it with `undertold serve`, or with `streamlit run app.py` for the demo."""

import streamlit as st

from pages.kit import navigation, server


def main() -> None:
    """Draw the page that was asked for."""
    navigation.run()


app = st.App(main, middleware=server.MIDDLEWARE, routes=server.ROUTES, lifespan=server.lifespan)
