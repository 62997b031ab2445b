"""Panels of estimates with intervals, one above another, each on its own scale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import Released
from .style import MUTED, framed, plain

_ROW, _HEADING, _AXIS = 29, 30, 32
_RATIOS = (0.001, 0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100, 1000)


@dataclass(frozen=True, eq=False)
class Panel:
    """Rows of `table`, whose `column` is drawn between its `low` and `high`."""

    title: str
    names: Iterable[str]
    table: pd.DataFrame
    column: str
    beside: Sequence[str]
    """What to write at the right of each row, already safe for Plotly."""
    colours: Iterable[str]
    """A muted row's dot is hollow, so that colour alone tells nothing."""
    null: float | None = None
    """Where to rule a line for no effect."""
    log: bool = False


def in_full(estimate: float, low: float, high: float, *, signed: bool = False, after: str = "", digits: int = 3) -> str:
    """Write an estimate, then its interval and anything else more quietly."""
    value, start, end = (f"{number:{'+' * signed}.{digits}f}".replace("-", "−") for number in (estimate, low, high))
    rest = f"({start} to {end})  " * bool(np.isfinite(low)) + plain(after)
    return f"<b>{value}</b> " * bool(np.isfinite(estimate)) + f'<span style="color:{MUTED}">{rest}</span>'


def stacked(released: Released, panels: Sequence[Panel]) -> go.Figure:
    """Draw the panels from the top down."""
    height = top = sum(len(panel.table) * _ROW + _HEADING + _AXIS for panel in panels) - _HEADING - _AXIS
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"shapes": [], "annotations": []}
    for place, panel in enumerate(panels):
        # Each panel has an x axis, a y axis for its names, and another for the numbers at its right.
        x, y, right = (str(number) if number > 1 else "" for number in (place + 1, 2 * place + 1, 2 * place + 2))
        table, names = panel.table, [plain(name, limit=56) for name in panel.names]
        bottom = top - len(table) * _ROW
        ends = np.append(
            table[[panel.column, "low", "high"]].to_numpy(float), np.nan if panel.null is None else panel.null
        )
        ends = np.log10(ends) if panel.log else ends
        pad = (np.nanmax(ends) - np.nanmin(ends)) * 0.06 or 0.01
        rows = {"range": [len(table) - 0.5, -0.5], "tickvals": list(range(len(table))), "anchor": f"x{x}"}
        rows |= {"showgrid": False, "fixedrange": True}
        layout[f"xaxis{x}"] = {"anchor": f"y{y}", "range": [np.nanmin(ends) - pad, np.nanmax(ends) + pad]}
        layout[f"xaxis{x}"] |= {"fixedrange": True, "tickfont": {"size": 12, "color": MUTED}, "automargin": False}
        layout[f"xaxis{x}"] |= {"type": "log", "tickvals": _RATIOS} if panel.log else {}
        layout[f"yaxis{y}"] = rows | {"domain": [bottom / height, top / height], "ticktext": [f"{n} " for n in names]}
        layout[f"yaxis{right}"] = rows | {"overlaying": f"y{y}", "side": "right", "tickfont": {"size": 13}}
        layout[f"yaxis{right}"]["ticktext"] = [f"  {text}" for text in panel.beside]
        layout["annotations"].append(
            {"text": f"<b>{plain(panel.title, limit=100)}</b>", "showarrow": False, "font": {"size": 14}}
            | {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "y": top / height, "yanchor": "bottom"}
        )
        if panel.null is not None:
            layout["shapes"].append(
                {"type": "line", "xref": f"x{x}", "x0": panel.null, "x1": panel.null, "yref": f"y{y} domain"}
                | {"y0": 0, "y1": 1, "line": {"color": MUTED, "width": 1}}
            )
        axes = {"type": "scatter", "xaxis": f"x{x}", "yaxis": f"y{y}"}
        traces += [axes | _dots(panel, names, colour) for colour in dict.fromkeys(map(str, panel.colours))]
        traces.append(axes | {"x": [], "y": [], "yaxis": f"y{right}"})
        top = bottom - _HEADING - _AXIS
    margin = {"t": _HEADING, "b": _AXIS}
    return framed(
        released,
        traces,
        height=height + _HEADING + _AXIS,
        margin=margin,
        showlegend=False,
        meta={"minWidth": 680},
        **layout,
    )


def _dots(panel: Panel, names: list[str], colour: str) -> dict[str, Any]:
    places = np.flatnonzero(np.array(list(panel.colours)) == colour)
    value, low, high = panel.table[[panel.column, "low", "high"]].to_numpy(float)[places].T
    interval = {"type": "data", "array": (high - value).tolist(), "arrayminus": (value - low).tolist()}
    return {
        "mode": "markers",
        "x": value.tolist(),
        "y": places.tolist(),
        "error_x": interval | {"width": 0, "color": colour, "thickness": 2},
        "marker": {"color": colour, "size": 10, "symbol": "circle-open" if colour == MUTED else "circle"},
        "hovertext": [f"{names[place]}<br>{panel.beside[place]}" for place in places],
        "hoverinfo": "text",
    }
