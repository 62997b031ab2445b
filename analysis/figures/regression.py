"""Odds ratios as a forest plot."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import UNRELIABLE, WITHHELD, Released
from .style import INK, MUTED, RULE, TEAL, framed, plain

_ROW = 27
_TICKS = (0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 4, 10, 30, 100, 1000)


def forest(released: Released) -> go.Figure:
    """Draw a row for each level, under its column's name, with the unadjusted estimate beside the adjusted."""
    table, titles = released.table, released.details["titles"]
    table = table.assign(y=np.arange(len(table)) + pd.factorize(table["term"])[0] + 1)
    headings = table.drop_duplicates("term")
    estimated = table[(table["status"] != WITHHELD) & ~table["reference"]]
    references = table[(table["status"] != WITHHELD) & table["reference"]]
    rows = len(table) + len(headings)

    ends = estimated[["low", "high", "unadjusted_low", "unadjusted_high"]].to_numpy()
    low, high = np.log10(np.nanmin(ends, initial=0.8)), np.log10(np.nanmax(ends, initial=1.25))
    pad = (high - low) * 0.05
    ticks = [tick for tick in _TICKS if high - low < 1 or not (0.5 < tick < 2 and tick != 1)]
    ticks = [tick for tick in ticks if high - low < 2.6 or tick not in (0.5, 2)]
    rows_axis = {"range": [rows - 0.4, -0.6], "showgrid": False, "fixedrange": True, "tickfont": {"size": 14}}
    return framed(
        released,
        [
            _estimates(estimated, "unadjusted_", "Unadjusted", MUTED, "circle-open", 0.2),
            _estimates(estimated, "", "Adjusted", TEAL, "circle", -0.06),
            {"type": "scatter", "mode": "markers", "x": [1] * len(references), "y": references["y"].tolist()}
            | {"name": "Reference", "marker": {"color": INK, "symbol": "diamond", "size": 8}, "hoverinfo": "skip"},
            {"type": "scatter", "x": [], "y": [], "yaxis": "y2", "showlegend": False},
        ],
        height=rows * _ROW + 90,
        margin={"t": 34, "b": 56},
        meta={"minWidth": 560},
        xaxis={"type": "log", "range": [low - pad, high + pad], "fixedrange": True, "automargin": False}
        | {"tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}
        | {
            "title": {
                "text": "Odds ratio against the reference, with 95% interval",
                "font": {"size": 13, "color": MUTED},
            }
        },
        yaxis=rows_axis
        | {"tickvals": [*(headings["y"] - 1).tolist(), *table["y"].tolist()]}
        | {
            "ticktext": [f"<b>{plain(titles[term], limit=36)}</b> " for term in headings["term"]]
            + [f"{plain(level, limit=42)} " for level in table["level"]]
        },
        yaxis2=rows_axis
        | {"overlaying": "y", "side": "right", "tickvals": table["y"].tolist()}
        | {"ticktext": [f" {_beside(row)}" for row in table.itertuples()], "tickfont": {"size": 13}},
        shapes=[
            {"type": "line", "x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": RULE, "width": 1.5}}
            | {"layer": "below"}
        ],
    )


def _estimates(table: pd.DataFrame, prefix: str, name: str, colour: str, symbol: str, shift: float) -> dict[str, Any]:
    ratio, low, high = (table[f"{prefix}{column}"] for column in ("odds_ratio", "low", "high"))
    interval = {"type": "data", "array": (high - ratio).tolist(), "arrayminus": (ratio - low).tolist(), "width": 0}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": ratio.tolist(),
        "y": (table["y"] + shift).tolist(),
        "error_x": interval | {"color": colour, "thickness": 1 if prefix else 2.2},
        "marker": {"color": colour, "symbol": symbol, "size": 6 if prefix else 10},
        "hovertext": [_hover(row) for row in table.itertuples()],
        "hoverinfo": "text",
    }


def _beside(row: Any) -> str:
    if row.status == WITHHELD:
        return f'<span style="color:{MUTED}">withheld: {row.reason}</span>'
    if row.reference:
        return f'<span style="color:{MUTED}">reference</span>'
    flag = " unreliable" if row.status == UNRELIABLE else ""
    return f'<b>{row.odds_ratio:.2f}</b> <span style="color:{MUTED}">({row.low:.2f} to {row.high:.2f}){flag}</span>'


def _hover(row: Any) -> str:
    return (
        f"<b>{plain(row.level)}</b>: {row.events:,} of {row.records:,} have a mention<br>"
        f"Adjusted {row.odds_ratio:.2f} ({row.low:.2f} to {row.high:.2f})<br>"
        f"Unadjusted {row.unadjusted_odds_ratio:.2f} ({row.unadjusted_low:.2f} to {row.unadjusted_high:.2f})<br>"
        f"{row.points:+.1f} percentage points ({row.points_low:+.1f} to {row.points_high:+.1f})"
    )
