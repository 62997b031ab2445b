"""The look that every figure shares.

Figures are drawn for a light page. In the dark theme the dashboard swaps each colour for its entry in `DARK`, so a
figure must take its colours from here. The hues stay apart under the common kinds of colour blindness.
"""

import html
import textwrap
from collections import namedtuple
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from plotly.io.json import to_json_plotly

from ..released import Released

PAPER = "#fcfbf8"
INK = "#1e262e"
MUTED = "#5c6670"
RULE = "#aab0b6"
GRID = "#e7e4dd"
BLANK = "#d9d9d8"
"""What is withheld."""
TEAL = "#0f6b78"
ORANGE = "#b8500f"
SERIES = (TEAL, ORANGE, "#5b4fa3", "#8a7a12", "#b23a72", "#2f7fd0", "#4a7c3a", MUTED)
SEQUENTIAL = ("#f3f2ea", "#c3dfd8", "#7dbcbb", "#33909b", "#0c5563")
DIVERGING = ("#25679b", "#8dbbd9", "#f5f2ec", "#eeb27e", "#b04a0c")
ON_CELLS = {"#000100": "#000100", "#000001": "#fffffe", "#fffffe": "#000001", "#fffeff": "#fffeff"}
"""Black and white, each followed by what it becomes in the dark theme: all four ways. See `inks`."""

DARK = ON_CELLS | dict(
    zip(
        (PAPER, INK, MUTED, RULE, GRID, BLANK, *SERIES[:-1], *SEQUENTIAL, *DIVERGING),
        (
            *("#12181d", "#e9ecef", "#a3adb7", "#66707a", "#2a333b", "#474d53"),
            *("#5cc0cc", "#f09a58", "#a99ff0", "#d6c65a", "#ee8bb8", "#7db8f5", "#8fc87c"),
            *("#1b242b", "#1d4850", "#23747f", "#4aa9b2", "#a6e3e2"),
            *("#6db3e6", "#2f6088", "#20282f", "#91552a", "#f5a462"),
        ),
        strict=True,
    )
)

_FONT = '"Source Sans", "Source Sans 3", "Segoe UI", Helvetica, Arial, sans-serif'
_AXIS = {
    "gridcolor": GRID,
    "linecolor": RULE,
    "zeroline": False,
    "automargin": True,
    "title": {"standoff": 10, "font": {"size": 13, "color": MUTED}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": _FONT, "size": 14, "color": INK},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "colorway": list(SERIES),
        "xaxis": _AXIS,
        # Looking for labels that overflow takes Plotly the square of their number, and ours have room.
        "yaxis": _AXIS | {"ticklabeloverflow": "allow"},
        "hoverlabel": {"bgcolor": PAPER, "bordercolor": RULE, "align": "left", "font": {"family": _FONT, "color": INK}},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
}
_FOOTER_LINE = 16
_as_dictionary = ContextVar("as_dictionary", default=False)


def plain(text: object, *, wrap: int | None = None, limit: int | None = None) -> str:
    """Make text safe for Plotly, which would follow its tags; optionally cut it at `limit` or `wrap` its lines."""
    words = shortened(str(text), limit) if limit else str(text)
    return _wrapped(words, wrap) if wrap and len(words) > wrap else html.escape(words, quote=False)


def rows_of(table: pd.DataFrame) -> list[Any]:
    """List a table's rows as `itertuples(index=False)` does, in a fraction of the time."""
    row = _row_type(tuple(table.columns))
    return list(map(row._make, zip(*(column.tolist() for _, column in table.items()), strict=True)))


def muted(markup: str) -> str:
    """Grey a part of a label. People's text goes through `plain` first."""
    return f'<span style="color:{MUTED}">{markup}</span>'


def shortened(text: str, limit: int) -> str:
    """Cut text to `limit` characters, showing that it was cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip(", ") + "…"


def rows_layout(names: Mapping[int, str], beside: Mapping[int, str], *, row: int = 27) -> dict[str, Any]:
    """Lay out a chart of rows from 0 down, with `names` on the left and figures `beside` them on the right.

    Add its `trace` to the figure's, since Plotly draws no axis that no trace uses, and extend its `xaxis`.
    """
    rows = max(names, default=0) + 1
    axis = {"range": [rows - 0.4, -0.6], "showgrid": False, "fixedrange": True}
    right = {"overlaying": "y", "side": "right", "tickfont": {"size": 13}}
    return {
        "trace": {"type": "scatter", "x": [], "y": [], "yaxis": "y2", "showlegend": False},
        "height": rows * row + 90,
        "margin": {"t": 34, "b": 56},
        "meta": {"minWidth": 420},
        "xaxis": {"fixedrange": True, "automargin": False},
        "yaxis": axis | {"tickvals": list(names), "ticktext": [f"{name} " for name in names.values()]},
        "yaxis2": axis | right | {"tickvals": list(beside), "ticktext": [f" {text}" for text in beside.values()]},
    }


def scale(colours: tuple[str, ...]) -> list[list[float | str]]:
    """Spread colours evenly into a Plotly colour scale."""
    return [[step / (len(colours) - 1), colour] for step, colour in enumerate(colours)]


def framed(released: Released, traces: list[Any], *, height: int, **layout: Any) -> go.Figure:
    """Make a figure in the house style, with its source, filters and any synthetic mark written inside it.

    Traces and layout are Plotly's own dictionaries, nested in full: no `marker_color` shorthand. They skip its
    validation, which takes longer than most of our estimates; the tests validate every figure instead.
    Under `as_json` the figure is itself a dictionary, so change it only by subscript.
    """
    source = released.source
    mark = f'<span style="color:{ORANGE}"><b>{plain(source.synthetic)}.</b></span> ' if source.synthetic else ""
    footer = f"{mark}Source: {plain(source.name, limit=60)}."
    footer += f"<br>{plain(source.selection, limit=360, wrap=120)}" if source.selection else ""
    room = _FOOTER_LINE * (footer.count("<br>") + 1) + 10
    margin = {"l": 10, "r": 10, "t": 10, "b": 50} | layout.pop("margin", {})
    # The title slot is the one that Plotly can pin to the corner of the whole figure, whatever its margins become.
    corner = {"xref": "container", "yref": "container", "x": 0, "xanchor": "left", "y": 0, "yanchor": "bottom"}
    frame = {
        "template": _TEMPLATE,
        "height": height + room,
        "margin": margin | {"b": margin["b"] + room},
        "title": {"text": footer, "font": {"size": 12, "color": MUTED}, "pad": {"b": room - 20, "l": 2}, **corner},
    }
    figure = {"data": traces, "layout": frame | layout}
    return figure if _as_dictionary.get() else go.Figure(figure, _validate=False)


def as_json(draw: Callable[..., go.Figure], released: Released, **options: Any) -> str:
    """Give `draw(released, **options)` as JSON, without the `Figure`, whose deep copies take longer than drawing."""
    token = _as_dictionary.set(True)
    try:
        return to_json_plotly(draw(released, **options))
    finally:
        _as_dictionary.reset(token)


@lru_cache(maxsize=4096)
def _wrapped(words: str, width: int) -> str:
    return "<br>".join(html.escape(line, quote=False) for line in textwrap.wrap(words, width))


@lru_cache(maxsize=64)
def _row_type(columns: tuple[str, ...]) -> Any:
    return namedtuple("Row", columns, rename=True)
