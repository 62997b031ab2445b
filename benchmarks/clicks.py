"""Timing a click in Chromium, from the pointer going down to the frame after the change is painted."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from tests import dashboard

from . import deaths
from .timing import Comparison, peak_note

CHART, CLICKS = ".ut-chart", 9
Targets = Callable[[Any], Iterator[Any]]
"""Given a tab, gets ready for one click after another, and gives what to click."""

_EMPTY_APP = """
import streamlit as st
st.session_state.runs = st.session_state.get("runs", 0) + 1
st.title("Empty")
st.button("Again")
st.text(st.session_state.runs)
"""
_BARE_FILTERS = """
import streamlit as st
pages = [st.Page(lambda: None, title=f"Page {number}", url_path=f"page{number}") for number in range(25)]
st.navigation(pages, expanded=True)
st.title("Bare")
for name in ("manner", "sex", "age", "race", "more", "site"):
    chosen = st.sidebar.multiselect(name, list("ABCDEFGHIJKL"), key=name, bind="query-params")
st.text(len(chosen))
"""
_WATCH = """selector => {
    const read = (element = document.querySelector(selector)) => element?.dataset.paints ?? element?.textContent
    window.waited = new Promise((resolve, reject) => addEventListener("pointerdown", () => {
        setTimeout(reject, 20000, new Error("The click changed nothing"))
        const start = performance.now(), before = read()
        const look = () => {
            const now = read()
            requestAnimationFrame(now && now !== before ? () => resolve(performance.now() - start) : look)
        }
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


@contextmanager
def bare_app(source: str) -> Iterator[Any]:
    """Serve a Streamlit script under the dashboard's own settings."""
    with TemporaryDirectory() as folder:
        (app := Path(folder, "bare.py")).write_text(source)
        run = [sys.executable, "-m", "streamlit", "run", str(app), "--server.port"]
        with dashboard.serving(command=lambda port: [*run, str(port)], cwd=dashboard.ROOT) as server:
            yield server


@contextmanager
def empty_app(browser: Any) -> Iterator[Callable[[], float]]:
    """Give a way to time a click in a Streamlit app that does nothing."""
    with bare_app(_EMPTY_APP) as server:
        tab = dashboard.Visitor(browser, server).open()
        yield lambda: click_to_painted(tab, tab.page.get_by_role("button", name="Again"), "[data-testid=stText]")
        tab.context.close()


def empty_rerun(browser: Any) -> float:
    """Give the median of several such clicks."""
    with empty_app(browser) as click:
        return median(click() for _ in range(CLICKS))


def levels_of(key: str) -> Targets:
    """Tick one level after another of the filter that has this key."""

    def targets(tab: Any) -> Iterator[Any]:
        tab.page.locator(f".ut-filter[data-key={key}] > button").click()
        yield from tab.settle().page.locator(":popover-open input[type=checkbox]").all()[:CLICKS]

    return targets


def options_of(key: str, *, several: bool = False, start: int = 0) -> Targets:
    """Pick one option after another from the list that has this key, so that no answer comes from a cache."""

    def targets(tab: Any) -> Iterator[Any]:
        field, options = tab.page.locator(f".st-key-{key} input").first, tab.page.get_by_role("option")
        field.scroll_into_view_if_needed()
        for place in range(CLICKS):
            if not tab.settle().page.get_by_role("listbox").count():
                field.click()
            offered = options.filter(has_not_text="Select all")
            offered.first.wait_for()
            if (place := 0 if several else start + place) >= offered.count():
                return
            tab.settle()
            yield offered.nth(place)

    return targets


def buttons_of(key: str, count: int) -> Targets:
    """Press the `count` buttons that follow the first, in the row that has this key."""
    return lambda tab: (tab.page.locator(f".st-key-{key} button[role=radio]").nth(at + 1) for at in range(count))


def memory_of(server: Any, field: str = "VmHWM") -> float:
    """Give a server's peak memory in GB (on Linux), or its present memory for `VmRSS`."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e9


def _on_a_concept(tab: Any) -> Iterator[Any]:
    return _FILTER(tab.choose("Concept", "Alcohol"))


_FILTER, _SUBJECT = levels_of("site"), options_of("_subject", start=2)
_CASES: dict[str, tuple[str, Targets, str, float | None]] = {
    "Overview, a filter": ("", _FILTER, CHART, 3),
    "Data quality, a filter": ("data-quality?show=Length", _FILTER, CHART, 3),
    "Topic heatmap, a filter": ("heatmap", _FILTER, CHART, 3),
    "Topic heatmap, a grouping": ("heatmap", options_of("by", start=1), CHART, 3),
    "Regression, a filter": ("regression", _FILTER, CHART, 3),
    "Regression, a subject": ("regression", _SUBJECT, CHART, 3),
    "Topic atlas, a filter": ("atlas", _FILTER, CHART, 3),
    "Trends, a filter": ("trends", _FILTER, CHART, 3),
    "Trends, a subject": ("trends", _SUBJECT, CHART, 3),
    "Concepts, a filter": ("concepts", _on_a_concept, CHART, 3),
    "County map, an index": ("county-map", options_of("index", start=1), ".ut-map", 8),
    "Double lasso, a refit": ("double-lasso", options_of("index", start=1), CHART, None),
    "Sensitivity, a benchmark": ("sensitivity", options_of("benchmark", start=1), CHART, 3),
    "Word probes, a probe": ("word-probes", buttons_of("probe", 6), CHART, 3),
    "Topics and gender, a filter": ("topic-gender", _FILTER, CHART, 3),
    "Agreement, a grouping": ("agreement", options_of("by", start=1), "[data-figure=code_prevalence]", 3),
    "Corrected count, a filter": ("corrected-count", _FILTER, CHART, 3),
    "Model validation, a result": ("validation", buttons_of("show", 5), CHART, 3),
}


def cases(only: str = "") -> Iterator[Comparison]:
    """Time a real change on each page of a 400,000-record study, turn about with an empty rerun.

    `python -m benchmarks.clicks PATTERN` runs `only` the cases whose names match.
    """
    with dashboard.chromium() as browser, empty_app(browser) as empty:

        def timed(server: Any, path: str, targets: Targets, changes: str) -> tuple[float, float]:
            tab = dashboard.Visitor(browser, server).open(path)
            pairs = [(click_to_painted(tab, target, changes), empty()) for target in targets(tab)]
            tab.assert_clean()
            tab.context.close()
            return median(ours for ours, _ in pairs), median(theirs for _, theirs in pairs)

        with bare_app(_BARE_FILTERS) as server:
            floor = timed(server, "", options_of("site", several=True), "[data-testid=stText]")
        case = "Click to painted, Streamlit's own page list and filters, with no chart"
        yield Comparison(case, "an empty rerun", *floor, baseline=True)
        with dashboard.serving(deaths.restricted()) as server:
            for name, (path, targets, changes, target) in _CASES.items():
                if re.search(only, name):
                    seconds, note = timed(server, path, targets, changes), peak_note(memory_of(server))
                    yield Comparison(f"Click to painted: {name}", "an empty rerun", *seconds, target, True, note)


if __name__ == "__main__":
    for comparison in cases(*sys.argv[1:]):
        print(comparison.row, flush=True)
