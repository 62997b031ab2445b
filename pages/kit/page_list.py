"""The sidebar's links to the pages."""

from collections.abc import Mapping, Sequence

import streamlit as st

from analysis.study.factors import ROLE_TITLES

from . import components, filters, session

_CARRIED = {"keys": [session.STUDY, *ROLE_TITLES], "prefix": filters.PREFIX}
_list = components.declare("pages", "address")


def draw(sections: Mapping[str, Sequence[tuple[str, str]]], *, opened: str) -> None:
    """List each section's pages, given as (address, title), and mark the one at the address `opened`."""
    listed = [(name, pages) for name, pages in sections.items() if pages]
    with st.sidebar:
        _list(key="pages", data={"sections": listed, "open": opened, "carried": _CARRIED})
