"""What the audience sees: one result in large type, or the slides that open and close a talk."""

from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from analysis.bias.slurs import without_slurs
from analysis.figures.lookup import figure_of
from analysis.figures.slides import MOST_ROWS, abridged
from analysis.released import Released
from analysis.study.narratives import SYNTHETIC
from analysis.views.talk import short_form

from . import county_map, session, show

_abridged = lru_cache(maxsize=32)(abridged)


def stored(released: Released, *, key: str, options: dict[str, Any]) -> show.Shown:
    """Find the figure for a result that no page has drawn."""
    return show.Shown(key, released, figure_of(released), options)


def result(shown: show.Shown, *, title: str) -> None:
    """Show a result's title, finding and figure, the figure in whatever room the words leave."""
    released, details = shown.released, shown.released.details
    parts = [_paragraph("ut-finding", without_slurs(released.finding))]
    if isinstance(summary := details.get("summary"), dict):
        facts = (
            f"<div><dt>{show.escape(name)}</dt><dd>{show.escape(fact)}</dd></div>" for name, fact in summary.items()
        )
        parts.append(f"<dl>{''.join(facts)}</dl>")
    parts.append(_paragraph("ut-warning", details.get("warning", "")))
    _heading(title, *parts)
    with st.container(key="figure"):
        figure(shown)


def figure(shown: show.Shown) -> None:
    """Draw a result as its page would, but for rows that wouldn't fit."""
    if shown.key == "county_map":
        county_map.draw(shown.released, key="slide", chosen=st.session_state.get(county_map.COUNTY))
    elif shown.draw:
        show.mount(shown._replace(released=_abridged(shown.released)))
    elif shown.markup:
        st.html(shown.markup)
    else:
        st.html(_table(shown))


def message(title: str, words: str) -> None:
    """Say why there is no result."""
    _heading(title, _paragraph("ut-finding", without_slurs(words)))


def opening() -> None:
    """Name the study, warn of the subject, and say what the data is."""
    study = session.study()
    statement = session.ask(short_form).removeprefix(f"{SYNTHETIC}. ")
    _card(study.title, show.notice(subject="This talk discusses"), _paragraph("ut-statement", statement))


def closing() -> None:
    """End on where to find help."""
    _card("Thank you", f'<aside class="ut-notice">{show.escape(session.study().settings.crisis_line)}</aside>')


def _table(shown: show.Shown) -> str:
    """Write a table's first rows as text, since the pages' own tables can't be enlarged."""
    table, source = shown.released.table, shown.released.source
    rows = table[[name for name in shown.columns or table if name in table]].head(MOST_ROWS)
    written = rows.map(_cell).rename(columns=lambda name: name.replace("_", " ").capitalize())
    more = f"The first {len(rows)} of {len(table)} rows" * (len(rows) < len(table))
    footer = ". ".join(filter(None, [source.synthetic, f"Source: {source.name}", source.selection, more]))
    return written.to_html(index=False, border=0, classes="ut-table") + _paragraph("ut-source", f"{footer}.")


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return "–"
    return f"{value:,.3f}".rstrip("0").rstrip(".") if pd.api.types.is_number(value) else str(value)


def _card(title: str, *parts: str) -> None:
    mark = f'<p><span class="ut-synthetic">{SYNTHETIC}</span></p>' if session.study().synthetic else ""
    st.html(f'<div class="ut-card">{mark}<h1>{show.escape(title)}</h1>{"".join(parts)}</div>')


def _heading(title: str, *parts: str) -> None:
    st.html(f'<div class="ut-heading"><h1>{show.escape(without_slurs(title))}</h1>{"".join(parts)}</div>')


def _paragraph(kind: str, words: str) -> str:
    return f'<p class="{kind}">{show.escape(words)}</p>' if words else ""
