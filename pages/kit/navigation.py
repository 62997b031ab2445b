"""The list of pages."""

from dataclasses import dataclass

import streamlit as st

from analysis.assets import ASSETS, ROOT


@dataclass(frozen=True)
class Entry:
    """A page: `pages/<script>.py`, at the address `/<script>` with hyphens for underscores."""

    script: str
    title: str
    filtered: bool = False
    """Whether the sidebar's filters apply to it."""

    def page(self) -> st.Page:
        """Make Streamlit's page, which must happen during a run."""
        path, address = ROOT / "pages" / f"{self.script}.py", self.script.replace("_", "-")
        return st.Page(path, title=self.title, url_path=address, default=self.script == "overview")


SECTIONS = {
    "Start": (
        Entry("overview", "Overview", filtered=True),
        Entry("new_study", "New study"),
        Entry("data_quality", "Data quality", filtered=True),
    ),
    "Narratives": (
        Entry("heatmap", "Topic heatmap", filtered=True),
        Entry("regression", "Regression", filtered=True),
        Entry("atlas", "Topic atlas", filtered=True),
        Entry("trends", "Trends", filtered=True),
        Entry("concepts", "Concepts", filtered=True),
    ),
    "Places": (
        Entry("county_map", "County map", filtered=True),
        Entry("double_lasso", "Double lasso"),
        Entry("sensitivity", "Sensitivity"),
        Entry("county_data", "County data"),
    ),
    "Bias": (
        Entry("word_probes", "Word probes"),
        Entry("topic_gender", "Topics and gender", filtered=True),
        Entry("pronouns", "Pronouns"),
    ),
    "Evidence": (
        Entry("coding", "Coding"),
        Entry("agreement", "Agreement"),
        Entry("corrected_count", "Corrected count", filtered=True),
        Entry("validation", "Model validation"),
        Entry("compare", "Compare systems"),
        Entry("speech", "Speech markers"),
    ),
    "Share": (
        Entry("present", "Present"),
        Entry("publish", "Publish"),
        Entry("report", "Report"),
    ),
}
ENTRIES = {entry.script: entry for entries in SECTIONS.values() for entry in entries}


def page(script: str) -> st.Page:
    """Give a page by its script's name, for `st.page_link` and `st.switch_page`."""
    return ENTRIES[script].page()


def run() -> None:
    """Draw the navigation, then the chosen page inside the shared frame."""
    from . import frame  # It brings in pandas, which the server shouldn't wait for before it listens.

    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    sections = {
        name: [entry.page() for entry in entries if (ROOT / "pages" / f"{entry.script}.py").exists()]
        for name, entries in SECTIONS.items()
    }
    chosen = st.navigation(sections, expanded=True)
    frame.draw(chosen, filtered=ENTRIES[chosen.url_path.replace("-", "_") or "overview"].filtered)
