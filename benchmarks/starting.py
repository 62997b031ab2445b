"""From starting the server to the demo's heatmap painted in Chromium, beside a bare Streamlit app with that chart."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import undertold
from tests import dashboard

from .clicks import bare_app, memory_of
from .timing import Comparison, peak_note

_BARE_CHART = """
import json, pathlib
import streamlit as st
st.title("Bare")
st.plotly_chart(json.loads(pathlib.Path({figure!r}).read_text()), theme=None)
"""
_STARTS = 3


def cases() -> Iterator[Comparison]:
    """Time the first start, which builds the demo with nothing compiled, and then later ones."""
    with TemporaryDirectory() as scratch, dashboard.chromium() as browser:
        home, figure = Path(scratch, "home"), Path(scratch, "heatmap.json")
        variables = dashboard.environment(UNDERTOLD_HOME=str(home), NUMBA_CACHE_DIR=str(Path(scratch, "compiled")))
        first, _ = _start(browser, dashboard.serving(env=variables), "heatmap")
        figure.write_text(undertold.figure(undertold.heatmap(home / "studies" / "demo", by="manner")).to_json())
        later, bare, peak = [], [], 0.0
        for _ in range(_STARTS):
            bare.append(_start(browser, bare_app(_BARE_CHART.format(figure=str(figure))), "")[0])
            seconds, peak = _start(browser, dashboard.serving(env=variables), "heatmap")
            later.append(seconds)
    peer = "a bare Streamlit app with that chart"
    yield Comparison("First start to the demo's heatmap, nothing compiled", peer, first, median(bare), 15, True)
    yield Comparison("A later start to the demo's heatmap", peer, median(later), median(bare), 2, True, peak_note(peak))


def _start(browser: Any, serving: AbstractContextManager[Any], path: str) -> tuple[float, float]:
    page = browser.new_page()
    start = time.perf_counter()
    with serving as server:
        page.goto(f"{server.url}/{path}?token={server.token}")
        page.wait_for_function("() => document.querySelector('.heatmaplayer image')", timeout=600_000)
        seconds = time.perf_counter() - start
        page.close()
        return seconds, memory_of(server)
