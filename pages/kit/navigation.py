"""The list of pages."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal, NoReturn

import streamlit as st

from analysis.assets import ASSETS, ROOT
from analysis.errors import UndertoldError

from .door import sign_in
from .door.notices import SIGN_IN


@dataclass(frozen=True)
class Entry:
    """A page: `pages/<script>.py`, at the address `/<script>` with hyphens for underscores."""

    script: str
    title: str
    filtered: bool = False
    """Whether the sidebar's filters apply to it."""
    published: bool = False
    """Whether a published study, which has no records, can serve it."""
    needs: Literal["", "code", "change", "files"] = ""
    """The right in `access` that it takes, beyond opening the study."""

    @property
    def address(self) -> str:
        """What follows the slash in a link to it."""
        return self.script.replace("_", "-")

    @property
    def path(self) -> str:
        """The same, but empty for the first page, as Streamlit has it."""
        return "" if self.script == "overview" else self.address

    def page(self) -> st.Page:
        """Give Streamlit's page, during a run. Each run needs its own, since Streamlit marks the one that is open."""
        return copy(self._page)

    @cached_property
    def _page(self) -> st.Page:
        path = ROOT / "pages" / f"{self.script}.py"
        return st.Page(path, title=self.title, url_path=self.address, default=not self.path)


SECTIONS = {
    "Start": (
        Entry("overview", "Overview", filtered=True, published=True),
        Entry("new_study", "New study", published=True, needs="files"),
        Entry("data_quality", "Data quality", filtered=True, published=True),
    ),
    "Narratives": (
        Entry("heatmap", "Topic heatmap", filtered=True, published=True),
        Entry("regression", "Regression", filtered=True, published=True),
        Entry("atlas", "Topic atlas", filtered=True, published=True),
        Entry("trends", "Trends", filtered=True, published=True),
        Entry("concepts", "Concepts", filtered=True),
    ),
    "Places": (
        Entry("county_map", "County map", filtered=True, published=True),
        Entry("double_lasso", "Double lasso", published=True),
        Entry("sensitivity", "Sensitivity", published=True),
        Entry("county_data", "County data", needs="files"),
    ),
    "Bias": (
        Entry("word_probes", "Word probes", published=True),
        Entry("topic_gender", "Topics and gender", filtered=True),
        Entry("pronouns", "Pronouns", published=True),
    ),
    "Evidence": (
        Entry("coding", "Coding", needs="code"),
        Entry("agreement", "Agreement"),
        Entry("corrected_count", "Corrected count", filtered=True),
        Entry("validation", "Model validation"),
        Entry("compare", "Compare systems"),
        Entry("speech", "Speech markers"),
    ),
    "Share": (
        Entry("present", "Present", published=True),
        Entry("publish", "Publish", filtered=True, needs="change"),
        Entry("report", "Report", published=True),
        Entry("access_log", "Access log", needs="files"),
    ),
}
ENTRIES = {entry.script: entry for entries in SECTIONS.values() for entry in entries}


def link(script: str, label: str, choices: Mapping[str, Any] | None = None) -> None:
    """Link to a page, by its script's name, with this study and these filters."""
    st.page_link(ENTRIES[script].page(), label=label, query_params=_address(choices))  # noqa: TID251


def go(script: str, choices: Mapping[str, Any] | None = None) -> NoReturn:
    """Open what `link` would link to."""
    st.switch_page(ENTRIES[script].page(), query_params=_address(choices))  # noqa: TID251


def offers(script: str) -> bool:
    """Say whether this browser can use a page, and so whether to link to it."""
    return not _why_absent(ENTRIES[script])


def run() -> None:
    """Draw the navigation, then the chosen page inside the shared frame."""
    from . import access, frame, page_list, session, show  # They bring in pandas, which the server shouldn't wait for.

    st.set_page_config(page_icon=ASSETS / "icon.svg", layout="wide")
    frame.prepare()
    admitted = False
    with show.faults():
        admitted = access.is_admitted()
    if not admitted:
        st.navigation([_stand_in(entry, _closed) for entry in ENTRIES.values()], position="hidden").run()
        return
    folder, absent = session.folder(), _absent()
    pages = [
        _stand_in(entry, partial(_say_absent, entry)) if script in absent else entry.page()
        for script, entry in ENTRIES.items()
    ]
    chosen = st.navigation(pages, position="hidden")
    listed = {
        name: [(entry.path, entry.title) for entry in entries if entry.script not in absent]
        for name, entries in SECTIONS.items()
    }
    page_list.draw(listed, opened=chosen.url_path)
    frame.draw(chosen, filtered=ENTRIES[chosen.url_path.replace("-", "_") or "overview"].filtered)
    if session.folder() != folder and _absent() != absent:
        st.rerun()  # The address named a study with other pages.
    _say_who()


def _address(choices: Mapping[str, Any] | None) -> dict[str, Any]:
    from . import filters, session

    return {**session.address(), **filters.address(), **(choices or {})}


def _absent() -> set[str]:
    # Only these two things about a page decide it, so one page of each kind is asked about.
    kinds = {(entry.published, entry.needs): entry for entry in ENTRIES.values()}
    absent = {kind for kind, entry in kinds.items() if _why_absent(entry)}
    return {script for script, entry in ENTRIES.items() if (entry.published, entry.needs) in absent}


def _why_absent(entry: Entry) -> str:
    from . import access, session

    try:
        if not entry.published and session.study().published:
            return "A published study holds fixed tables and no records, so it doesn't have this page."
        rights = {"code": access.can_code, "change": access.can_change, "files": access.can_use_files}
        allowed = not entry.needs or rights[entry.needs]()
    except UndertoldError:
        # The study is unbuilt or damaged, which the frame will say.
        allowed = not entry.needs or access.can_use_files()
    return "" if allowed else access.why_not("This page")


def _stand_in(entry: Entry, draw: Callable[[], None]) -> st.Page:
    """Keep an unlisted page's address, so that a link to it gets an explanation."""
    return st.Page(draw, title=entry.title, url_path=entry.address, default=not entry.path)


def _say_absent(entry: Entry) -> None:
    st.title(entry.title)
    st.info(_why_absent(entry))
    link("overview", "Go to the overview →")


def _closed() -> None:
    st.title("This study is restricted")
    st.markdown("It isn't open to this browser now. Reload the page to see what to do.")


def _say_who() -> None:
    from . import access, show

    if access.presenting():
        return
    if person := access.person():
        st.sidebar.caption(f"Signed in as {show.inert(person)}")
        st.sidebar.button("Sign out", on_click=st.logout, type="tertiary")
    elif sign_in.is_on():
        st.sidebar.html(f'<a href="{SIGN_IN}" target="_self" style="color: inherit">Sign in</a>')
    elif not access.is_owner():
        st.sidebar.caption("View only. If you run this dashboard, open the link that it printed to make changes.")
