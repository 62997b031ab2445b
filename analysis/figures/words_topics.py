"""Topics' loadings on an axis against their prevalence in two groups."""

from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import UNRELIABLE, Released
from .labels import point_labels
from .style import ORANGE, RULE, TEAL, framed, muted, plain

_TICKS = {0.01: "1/100", 0.03: "1/30", 0.1: "1/10", 0.25: "1/4", 0.5: "1/2", 0.67: "2/3", 0.8: "4/5", 1: "same"}
_TICKS |= {ratio: f"{ratio}×" for ratio in (1.25, 1.5, 2, 4, 10, 30, 100)}
_MOST_NAMES = 12


def loadings(released: Released) -> go.Figure:
    """Draw a dot for each topic, hollow if its shares are unreliable, and name the outlying ones."""
    table = released.table.dropna(subset="ratio")
    (toward, away), (group, against) = released.details["ends"], released.details["groups"]
    height = np.log10(table["ratio"])
    ticks = {tick: text for tick, text in _TICKS.items() if np.ptp(height) < 0.7 or tick == 1 or not 0.5 < tick < 2}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": table["loading"].tolist(),
        "y": table["ratio"].tolist(),
        "marker": {"size": 9, "opacity": 0.85, "color": np.where(height > 0, ORANGE, TEAL).tolist()}
        | {"symbol": np.where(table["status"] == UNRELIABLE, "circle-open", "circle").tolist()},
        "customdata": [[topic] for topic in table["topic"].tolist()],
        "hovertext": [_hover(row) for row in table.itertuples()],
        "hoverinfo": "text",
    }
    rule = {"type": "line", "layer": "below", "line": {"color": RULE}}
    return framed(
        released,
        [dots],
        height=410,
        margin={"b": 56},
        meta={"minWidth": 560},
        xaxis={"range": _padded(table["loading"]), "showgrid": False, "automargin": False, "fixedrange": True}
        | {"title": {"text": f"← {plain(away, limit=24)}      Loading on the axis      {plain(toward, limit=24)} →"}},
        yaxis={"type": "log", "range": _padded(height), "fixedrange": True}
        | {"tickvals": list(ticks), "ticktext": list(ticks.values())}
        | {"title": {"text": f"Share for {plain(group, limit=20)} over {plain(against, limit=20)}"}},
        shapes=[
            rule | {"x0": 0, "x1": 0, "yref": "paper", "y0": 0, "y1": 1},
            rule | {"y0": 1, "y1": 1, "xref": "paper", "x0": 0, "x1": 1},
        ],
        annotations=_names(table["loading"], height, table["label"]),
    )


def _padded(values: pd.Series) -> list[float]:
    """Give an axis range that holds zero, with room for names at the edges."""
    low, high = min(values.min(), 0), max(values.max(), 0)
    return [low - 0.08 * (high - low), high + 0.08 * (high - low)]


def _names(x: pd.Series, y: pd.Series, labels: pd.Series) -> list[dict[str, Any]]:
    """Name topics from the outside in."""
    remoteness = np.hypot((x - x.median()) / np.ptp(x), (y - y.median()) / np.ptp(y))
    order = remoteness.sort_values(ascending=False).index
    names = [shorten(label, 34, placeholder="…") for label in labels[order]]
    ranges = _padded(x), _padded(y)
    return point_labels(x[order].tolist(), y[order].tolist(), names, ranges=ranges, pixels=(800, 340), most=_MOST_NAMES)


def _hover(row: Any) -> str:
    flag = " " + muted("unreliable") if row.status == UNRELIABLE else ""
    return (
        f"<b>{row.topic}. {plain(row.label, wrap=50)}</b><br>Loading {row.loading:.2f}<br>"
        f"{plain(row.group)}: {row.share:.1%} of {row.records:,}<br>"
        f"{plain(row.against)}: {row.against_share:.1%} of {row.against_records:,}<br>"
        f"Ratio {row.ratio:.2f} ({row.low:.2f} to {row.high:.2f}){flag}"
    )
