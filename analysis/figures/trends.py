"""Shares over the years."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import UNRELIABLE, WITHHELD, Released
from .shares import share_in_words
from .style import DIVERGING, MUTED, SERIES, framed, plain, rows_layout, rows_of

_SYMBOLS = (
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "triangle-down",
    "pentagon",
    "star",
    "hexagon",
    "cross",
    "x",
    "bowtie",
    "hourglass",
)
_MOVERS = 8


def trend_lines(released: Released) -> go.Figure:
    """Draw a line and its intervals for each group. A withheld year is a gap, and an unreliable one is hollow."""
    table, adjusted = released.table, released.details["adjusted"]
    prefix = "adjusted_" if adjusted else ""
    traces: list[dict[str, Any]] = []
    groups = [(group, rows) for group, rows in table.groupby("group", sort=False) if (rows["status"] != WITHHELD).any()]
    for place, (group, rows) in enumerate(groups):
        colour, years, name = SERIES[place % len(SERIES)], rows["year"].tolist(), plain(group, limit=40)
        shared: dict[str, Any] = {
            "type": "scatter",
            "x": years,
            "legendgroup": name,
            "hoverinfo": "skip",
            "showlegend": False,
        }
        traces.append(shared | _band(years, rows[f"{prefix}low"], rows[f"{prefix}high"]) | {"fillcolor": colour})
        if adjusted:
            traces.append(
                shared
                | {"mode": "lines", "y": rows["share"].tolist(), "line": {"color": colour, "width": 1.2, "dash": "dot"}}
            )
        hollow = np.where(rows["status"] == UNRELIABLE, "-open", "")
        line: dict[str, Any] = {
            "mode": "lines+markers",
            "name": name if len(table["group"].unique()) > 1 else "Adjusted for length" if adjusted else "As counted",
            "y": rows[f"{prefix}share"].tolist(),
            "line": {"color": colour, "width": 2.4},
            "marker": {"symbol": [_SYMBOLS[place] + style for style in hollow], "size": 8},
            "hovertext": [
                f"<b>{plain(row.year)}</b>, {name}: {share_in_words(row, released)}" for row in rows_of(rows)
            ],
        }
        traces.append(shared | line | {"hoverinfo": "text", "showlegend": True})
    if adjusted:
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": [None],
                "y": [None],
                "name": "As counted",
                "line": {"color": MUTED, "width": 1.2, "dash": "dot"},
            }
        )
    years = table["year"].unique().tolist()
    return framed(
        released,
        traces,
        height=390,
        margin={"t": 34, "b": 68},
        showlegend=True,
        xaxis={
            "type": "category",
            "categoryarray": years,
            "range": [-0.4, len(years) - 0.6],
            "nticks": 16,
            "showgrid": False,
            "fixedrange": True,
            "automargin": False,
        }
        | {"title": {"text": "Bands are 95% intervals. Gaps are withheld;<br>hollow points are unreliable."}},
        yaxis={"tickformat": "~%", "rangemode": "tozero", "fixedrange": True, "title": {"text": "Share of narratives"}},
    )


def mover_arrows(released: Released) -> go.Figure:
    """Draw an arrow from the first years to the last for the largest clear rises and falls."""
    clear = released.table[released.table["differs"]]
    table = pd.concat(
        [clear[clear["points"] > 0].head(_MOVERS), clear[clear["points"] < 0].tail(_MOVERS)], ignore_index=True
    )
    (first, last), rows = map(plain, released.details["periods"]), dict(enumerate(rows_of(table)))
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": [row.reference_share, row.adjusted_share],
            "y": [at] * 2,
            "customdata": [[row.topic]] * 2,
            "cliponaxis": False,
            "line": {"color": DIVERGING[-1 if row.points > 0 else 0], "width": 2.2},
            "marker": {"symbol": ["circle", "triangle-right" if row.points > 0 else "triangle-left"], "size": [6, 12]},
            "hoverinfo": "text",
            "hovertext": (
                f"<b>{plain(row.label)}</b><br>{row.reference_share:.1%} in {first}, {row.adjusted_share:.1%} in "
                f"{last}<br><i>{plain(row.words, wrap=56)}</i>"
            ),
        }
        for at, row in rows.items()
    ]
    beside = {
        at: f"<b>{row.points:+.1f}</b> points ({row.points_low:+.1f} to {row.points_high:+.1f})".replace("-", "−")
        for at, row in rows.items()
    }
    layout = rows_layout({at: plain(row.label, limit=44) for at, row in rows.items()}, beside)
    x = {
        "tickformat": "~%",
        "rangemode": "tozero",
        "title": {"text": f"Share of narratives: {first} (dot) to {last} (arrow)"},
    }
    return framed(released, [*traces, layout.pop("trace")], showlegend=False, xaxis=layout.pop("xaxis") | x, **layout)


def _band(years: list[str], low: pd.Series, high: pd.Series) -> dict[str, Any]:
    """Outline each unbroken run of intervals, so that the fill never bridges a withheld year."""
    shown = np.flatnonzero(low.notna())
    x: list[str | None] = []
    y: list[float | None] = []
    for run in np.split(shown, np.flatnonzero(np.diff(shown) > 1) + 1):
        x += [*(years[at] for at in (*run, *run[::-1])), None]
        y += [*low.iloc[run], *high.iloc[run[::-1]], None]
    return {"mode": "none", "x": x, "y": y, "fill": "toself", "opacity": 0.16}
