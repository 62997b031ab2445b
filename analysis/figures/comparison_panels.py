"""Panels of estimates with intervals, one above another, each on its own scale."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import Released
from .shares import intervals
from .style import MUTED, framed, muted, plain, rows_layout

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
    clear: pd.Series | bool = True
    """The rows to draw solid. The rest, which chance could explain, are hollow."""
    null: float | None = None
    """Where to rule a line for no effect."""
    log: bool = False


def in_full(estimate: float, low: float, high: float, *, signed: bool = False, after: str = "", digits: int = 3) -> str:
    """Write an estimate, then its interval and anything else more quietly."""
    value, start, end = (f"{number:{'+' * signed}.{digits}f}".replace("-", "−") for number in (estimate, low, high))
    rest = f"({start} to {end})  " * bool(np.isfinite(low)) + plain(after)
    return f"<b>{value}</b> " * bool(np.isfinite(estimate)) + muted(rest)


def stacked(released: Released, panels: Sequence[Panel]) -> go.Figure:
    """Draw the panels from the top down."""
    height = sum(len(panel.table) * _ROW + _HEADING + _AXIS for panel in panels)
    area = top = height - _HEADING - _AXIS
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"shapes": [], "annotations": [], "showlegend": False, "meta": {"minWidth": 680}}
    for place, panel in enumerate(panels):
        # Each panel has an x axis, a y axis for its names, and another for the numbers at its right.
        x, y, right = (str(number) if number > 1 else "" for number in (place + 1, 2 * place + 1, 2 * place + 2))
        names, bottom = [plain(name, limit=56) for name in panel.names], top - len(panel.table) * _ROW
        rows = rows_layout(dict(enumerate(names)), dict(enumerate(panel.beside)))
        layout[f"xaxis{x}"] = rows["xaxis"] | _scale(panel) | {"anchor": f"y{y}"}
        layout[f"yaxis{y}"] = rows["yaxis"] | {"anchor": f"x{x}", "domain": [bottom / area, top / area]}
        layout[f"yaxis{right}"] = rows["yaxis2"] | {"anchor": f"x{x}", "overlaying": f"y{y}"}
        layout["annotations"].append(
            {"text": f"<b>{plain(panel.title, limit=100)}</b>", "showarrow": False}
            | {"xref": "paper", "x": 0, "xanchor": "left", "yref": f"y{y} domain", "y": 1, "yanchor": "bottom"}
        )
        if panel.null is not None:
            layout["shapes"].append(
                {"type": "line", "xref": f"x{x}", "x0": panel.null, "x1": panel.null, "yref": f"y{y} domain"}
                | {"y0": 0, "y1": 1, "line": {"color": MUTED, "width": 1}}
            )
        traces += [_dots(panel, names, clear) | {"xaxis": f"x{x}", "yaxis": f"y{y}"} for clear in (True, False)]
        traces.append(rows["trace"] | {"xaxis": f"x{x}", "yaxis": f"y{right}"})
        top = bottom - _HEADING - _AXIS
    return framed(released, traces, height=height, margin={"t": _HEADING, "b": _AXIS}, **layout)


def _scale(panel: Panel) -> dict[str, Any]:
    ends = np.append(panel.table[[panel.column, "low", "high"]], [] if panel.null is None else panel.null)
    low, high = np.nanquantile(np.log10(ends) if panel.log else ends, [0, 1])
    pad = (high - low) * 0.06 or 0.01
    scale = {"range": [low - pad, high + pad], "tickfont": {"size": 12, "color": MUTED}}
    return scale | ({"type": "log", "tickvals": _RATIOS} if panel.log else {})


def _dots(panel: Panel, names: list[str], clear: bool) -> dict[str, Any]:
    rows = np.flatnonzero(np.broadcast_to(panel.clear, len(names)) == clear)
    hovers = [f"{names[row]}<br>{panel.beside[row]}" for row in rows.tolist()]
    values = panel.table[[panel.column, "low", "high"]].to_numpy(float)[rows].T
    return intervals(*values, y=rows, name="", hovers=hovers, leading=clear)
