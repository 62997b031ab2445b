"""Our own scripts and style sheets, as Streamlit takes them."""

from typing import Any

import streamlit as st

from analysis.assets import ASSETS

FIGURE = ("saves", "steering")
"""The scripts for a figure's image buttons and its keys."""


def declare(name: str, *shared: str) -> Any:
    """Declare the component in `assets/components/<name>.js`, which runs after the `shared` scripts there."""
    files = (ASSETS / "components" / f"{script}.js" for script in ("make", *shared, name))
    script = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return st.components.v2.component(f"undertold_{name}", js=script, isolate_styles=False)


def style(name: str) -> str:
    """Read the style sheet `assets/<name>.css`, for `st.html`."""
    return f"<style>{(ASSETS / f'{name}.css').read_text(encoding='utf-8')}</style>"
