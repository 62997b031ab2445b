"""Speech markers. These plot measures, models and words, and never a speaker."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import Released
from .comparison_panels import Panel, in_full, stacked
from .style import INK, ORANGE, RULE, SERIES, framed, plain

_WIDTH, _HEIGHT = 820, 380
_LETTER, _LINE = 7.4, 17
"""About how many pixels a letter and a line of a label take."""


def markers(released: Released) -> go.Figure:
    """Draw each measure's difference between the groups, or its correlation with the ratings."""
    outcome = released.details["outcome"]
    if "d" in released.table:
        return _effects(released, f"Speakers with {outcome} less the others, in standard deviations", "d", null=0)
    return _effects(released, f"Rank correlation with {outcome}", "rho", null=0)


def odds(released: Released) -> go.Figure:
    """Draw the two markers' odds ratios."""
    return _effects(released, "Odds ratio per standard deviation, with Wald's test", "odds_ratio", null=1)


def holdout(released: Released) -> go.Figure:
    """Draw each model's AUC on the held-out speakers."""
    return _effects(released, "AUC on held-out speakers; 0.5 is chance", "auc", null=0.5)


def _effects(released: Released, title: str, column: str, *, null: float) -> go.Figure:
    table, labels = released.table, released.details.get("labels", [""] * len(released.table))
    rows = zip(table[[column, "low", "high"]].to_numpy(float), labels, strict=True)
    beside = [in_full(*numbers, signed=not null, after=label, digits=2) for numbers, label in rows]
    clear = (table["low"] > null) | (table["high"] < null)
    return stacked(released, [Panel(title, released.details["names"], table, column, beside, clear, null, null == 1)])


def cluster_map(released: Released) -> go.Figure:
    """Write the top probes where t-SNE put them, each cluster's joined to its middle, and the chosen one in bold."""
    table = _spread_out(released.table)
    others = [colour for colour in SERIES if colour != ORANGE]
    spokes, words = [], []
    for number, (cluster, rows) in enumerate(table.groupby("cluster")):
        chosen = bool(rows["chosen"].iloc[0])
        colour = ORANGE if chosen else others[number % len(others)]
        x, y = ([end for at in rows[axis] for end in (rows[axis].mean(), at, None)] for axis in "xy")
        line = {"color": ORANGE if chosen else RULE, "width": 1}
        spokes.append(
            {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "opacity": 0.25, "hoverinfo": "skip"}
        )
        words.append(
            {"type": "scatter", "mode": "text", "x": rows["x"].tolist(), "y": rows["y"].tolist(), "cliponaxis": False}
            | {"text": [f"<b>{plain(word)}</b>" if chosen else plain(word) for word in rows["word"]]}
            | {"textfont": {"color": colour, "size": 15 if chosen else 14}, "hoverinfo": "text"}
            | {"hovertext": [f"Cluster {cluster}, contrast {contrast:.2f}" for contrast in rows["contrast"]]}
        )
    key: dict[str, Any] = {"xref": "paper", "x": 0, "xanchor": "left", "yref": "paper", "y": 1, "yanchor": "bottom"}
    key["text"] = (
        f'Words that the cases come closer to. <span style="color:{ORANGE}"><b>Bold: the chosen cluster.</b></span>'
    )
    hidden = {"visible": False, "fixedrange": True}
    return framed(
        released,
        spokes + words,
        height=_HEIGHT + 44,
        margin={"t": 30, "b": 6},
        showlegend=False,
        meta={"minWidth": _WIDTH},
        xaxis=hidden | {"range": [-50, _WIDTH + 50]},
        yaxis=hidden | {"range": [-_LINE, _HEIGHT + _LINE]},
        annotations=[key | {"showarrow": False, "font": {"color": INK}}],
    )


def _spread_out(table: pd.DataFrame) -> pd.DataFrame:
    """Scale the map to pixels, and move each label to the nearest place where it covers no other."""
    points = table[["x", "y"]]
    points = ((points - points.min()) / (points.max() - points.min())).fillna(0.5).to_numpy() * [_WIDTH, _HEIGHT]
    halves = np.array([(len(word) * _LETTER / 2 + 5, _LINE / 2) for word in table["word"]])
    for row, point in enumerate(points):
        free = (
            at for at in _around(point) if (np.abs(points[:row] - at) >= halves[:row] + halves[row]).any(axis=1).all()
        )
        points[row] = next(free, point)
    return table.assign(x=points[:, 0], y=points[:, 1])


def _around(point: np.ndarray) -> Iterator[np.ndarray]:
    """Spiral outward from a point, staying on the map."""
    for turn in range(600):
        step = 6 * np.sqrt(turn) * np.array([1.6 * np.cos(2.4 * turn), np.sin(2.4 * turn)])
        yield np.clip(point + step, 0, [_WIDTH, _HEIGHT])
