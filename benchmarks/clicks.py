"""Timing a click in Chromium, from the pointer going down to the frame after the change is painted."""

import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from tests import dashboard

_EMPTY_APP = """
import streamlit as st
st.session_state.runs = st.session_state.get("runs", 0) + 1
st.title("Empty")
st.button("Again")
st.text(st.session_state.runs)
"""
_WATCH = """selector => {
    const read = (element = document.querySelector(selector)) => element?.dataset.paints ?? element?.textContent
    window.waited = new Promise((resolve, reject) => addEventListener("pointerdown", () => {
        setTimeout(reject, 20000, new Error("The click changed nothing"))
        const start = performance.now(), before = read()
        const look = () => requestAnimationFrame(read() === before ? look : () => resolve(performance.now() - start))
        look()
    }, { once: true, capture: true }))
}"""


def click_to_painted(tab: Any, target: Any, changes: str) -> float:
    """Click a locator, and give the seconds until the element that the selector `changes` names is repainted."""
    tab.page.evaluate(_WATCH, changes)
    target.click()
    waited = tab.page.evaluate("window.waited")
    tab.settle()
    return waited / 1000


def empty_rerun(browser: Any) -> float:
    """Time the same for a Streamlit app that does nothing, under the dashboard's own settings."""
    with TemporaryDirectory() as folder:
        (app := Path(folder, "empty.py")).write_text(_EMPTY_APP)
        run = [sys.executable, "-m", "streamlit", "run", str(app), "--server.port"]
        with dashboard.serving(command=lambda port: [*run, str(port)], cwd=dashboard.ROOT) as server:
            tab = dashboard.Visitor(browser, server).open()
            again = tab.page.get_by_role("button", name="Again")
            return median(click_to_painted(tab, again, "[data-testid=stText]") for _ in range(9))
