"""Topics by group, with a dendrogram on each side."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..released import UNRELIABLE, WITHHELD, Released
from ..stats.dendrogram import Dendrogram
from .inks import inks
from .shares import share_in_words
from .style import BLANK, DIVERGING, MUTED, RULE, SEQUENTIAL, framed, plain, rows_of, scale

_ROW = 22
_TREE = 30
_NAMES = 300
"""Room for the rows' names. Plotly could fit the margins itself, but only by drawing the figure twice."""
_MOST_NUMBERS = 420
"""Beyond this many cells, numbers crowd the colours and slow the drawing; the hover still has them."""
_MOST_NUMBERED_COLUMNS = 14
_LEVEL_COLUMNS = 9
_LAPTOP = 550
"""The room that a laptop has for the columns. Level names may ask for that much, and no more."""
_DIVERGING: dict[str, Any] = {"zmin": -2, "zmax": 2, "colorscale": scale(DIVERGING)}


def heatmap(released: Released) -> go.Figure:
    """Draw a row for each topic. A cell's `customdata` starts with its topic's number or concept's name, for clicks."""
    details, table = released.details, released.table
    groups, measure = details["groups"], details["measure"]
    shape = (len(table) // len(groups), len(groups))
    topics = table.iloc[:: len(groups)]
    value, status = table["value"].to_numpy().reshape(shape), table["status"].to_numpy().reshape(shape)
    colours, colouring = _colouring(value, measure)

    # Group names stand level over a few columns, and upright over many.
    level = len(groups) <= _LEVEL_COLUMNS
    names = [
        plain(group, wrap=max(13, 72 // len(groups)), limit=48) if level else plain(group, limit=24) for group in groups
    ]
    header = 18 * max(name.count("<br>") + 1 for name in names) + 8 if level else 7 * max(map(len, names)) + 16
    longest = max(len(line) for name in names for line in name.split("<br>"))
    columns = min(max(48, 7 * longest) * len(groups), _LAPTOP) if level else 16 * len(groups)
    tree = _TREE if len(details["column_tree"].places) else 0
    body = max(shape[0] * _ROW, 60)
    rows_end = body / (body + header + tree)

    cells = {
        "type": "heatmap",
        "z": colours.tolist(),
        "customdata": [[[topic]] * len(groups) for topic in topics["topic"].tolist()],
        "hovertext": np.reshape(_hovers(released), shape).tolist(),
        "hoverinfo": "text",
        "xgap": 2 if level else 1,
        "ygap": 2,
        **colouring,
    }
    hidden = {
        "type": "heatmap",
        "visible": bool((status == WITHHELD).any()),
        "z": np.where(status == WITHHELD, 1, np.nan).tolist(),
        "colorscale": scale((BLANK, BLANK)),
        "showscale": False,
        "hoverinfo": "skip",
        "xgap": cells["xgap"],
        "ygap": 2,
    }
    marks = np.select([status == WITHHELD, status == UNRELIABLE], ["–", "*"], "")
    if value.size <= _MOST_NUMBERS and len(groups) <= _MOST_NUMBERED_COLUMNS:
        marks = np.reshape([_number(cell, measure) for cell in value.ravel().tolist()], shape) + marks
    y, x = np.nonzero(marks)
    places = (colours[y, x] - colouring["zmin"]) / (colouring["zmax"] - colouring["zmin"])
    ink = inks(places, SEQUENTIAL if measure == "share" else DIVERGING)
    flags = {"type": "scatter", "mode": "text", "x": x.tolist(), "y": y.tolist(), "text": marks[y, x].tolist()}
    flags |= {"textfont": {"color": ink, "size": 12}, "hoverinfo": "skip"}

    still = {"fixedrange": True, "showgrid": False, "ticks": ""}
    return framed(
        released,
        [hidden, cells, flags, _tree(details["row_tree"], rows=True), _tree(details["column_tree"], rows=False)],
        height=body + header + tree + 86,
        # Beside a level colour bar with a title, Plotly draws the source line a line higher.
        margin={"t": 58, "b": 28, "l": _NAMES, "autoexpand": False},
        showlegend=False,
        hovermode="closest",
        meta={"stickyHeader": header, "minWidth": max(560, 350 + columns)},
        xaxis=still
        | {"domain": [0, 0.92], "side": "top", "range": [-0.5, len(groups) - 0.5], "automargin": False}
        | {"tickvals": list(range(len(groups))), "ticktext": names, "tickangle": 0 if level else -90}
        | {"tickfont": {"size": 13 if level else 11}, "ticklabeloverflow": "allow"},
        yaxis=still
        | {"domain": [0, rows_end], "range": [shape[0] - 0.5, -0.5], "tickvals": list(range(shape[0]))}
        | {"ticktext": [_row_name(topic, label) for topic, label in zip(topics["topic"], topics["label"], strict=True)]}
        | {"tickfont": {"size": 13}},
        xaxis2={"domain": [0.925, 1], "range": [0, 1.03], "visible": False, "fixedrange": True},
        yaxis2={
            "domain": [1 - max(tree, 1) / (body + header + tree), 1],
            "range": [0, 1.05],
            "visible": False,
            "fixedrange": True,
        },
        annotations=[
            {"text": "– withheld   * unreliable", "showarrow": False, "font": {"size": 12, "color": MUTED}}
            | {"xref": "paper", "yref": "paper", "x": 0.92, "xanchor": "right", "y": 0, "yanchor": "top"}
        ],
    )


def _row_name(topic: str, label: str) -> str:
    if label == f"Topic {topic}":
        return f"{label} "
    topic = topic if topic.isdecimal() else "concept"
    return f'{plain(label, limit=40)} <span style="color:{MUTED};font-size:11px">{topic}</span> '


def ratio_colours(ratios: np.ndarray, title: str) -> tuple[np.ndarray, dict[str, Any]]:
    """Put ratios on a scale on which a half and a double are equally strong; gives the values and their colouring."""
    ticks = {"tickvals": [-2, -1, 0, 1, 2], "ticktext": ["≤ ¼×", "½×", "same", "2×", "≥ 4×"]}
    return np.log2(np.clip(ratios, 0.25, 4)), _DIVERGING | {"colorbar": _colour_bar(title) | ticks}


def _colouring(value: np.ndarray, measure: str) -> tuple[np.ndarray, dict[str, Any]]:
    if measure == "share":
        limits = {"zmin": 0, "zmax": float(np.nanmax(value, initial=0.01)), "colorscale": scale(SEQUENTIAL)}
        return value, limits | {"colorbar": _colour_bar("Share of narratives") | {"tickformat": ".0%"}}
    if measure == "standardised":
        return value, _DIVERGING | {"colorbar": _colour_bar("Standard deviations from the topic's mean")}
    return ratio_colours(value, "Against the topic's overall share")


def _colour_bar(title: str) -> dict[str, Any]:
    shape = {"orientation": "h", "thickness": 9, "len": 300, "lenmode": "pixels", "outlinewidth": 0}
    text = {"tickfont": {"size": 11}, "title": {"text": title, "side": "top", "font": {"size": 12, "color": MUTED}}}
    return shape | text | {"x": 0.46, "y": 1, "yanchor": "bottom", "ypad": 4}


def _number(value: float, measure: str) -> str:
    if math.isnan(value):
        return ""
    if measure == "share":
        return f"{value:.0%}" if value >= 0.0995 or value == 0 else "<0.1%" if value < 0.0005 else f"{value:.1%}"
    if measure == "standardised":
        return f"{value:+z.1f}"
    return "0" if value == 0 else "<0.1×" if value < 0.05 else f"{value:.1f}×"


def _hovers(released: Released) -> list[str]:
    rows = rows_of(released.table)
    heads = {
        row.topic: (
            f"<b>{plain(row.label)}</b> ({'topic ' * row.topic.isdecimal()}{plain(row.topic)})<br>",
            f"<br><i>{plain(row.words, wrap=56)}</i>",
        )
        for row in rows[:: len(released.details["groups"])]
    }
    return [
        f"{heads[row.topic][0]}{plain(row.group)}: {share_in_words(row, released)}{heads[row.topic][1]}" for row in rows
    ]


def _tree(tree: Dendrogram, *, rows: bool) -> dict[str, Any]:
    gaps = np.full((len(tree.places), 1), np.nan)
    places, heights = (np.hstack([corners, gaps]).ravel().round(3).tolist() for corners in (tree.places, tree.heights))
    where = {"x": heights, "y": places, "xaxis": "x2"} if rows else {"x": places, "y": heights, "yaxis": "y2"}
    return {"type": "scatter", "mode": "lines", "line": {"color": RULE, "width": 1}, "hoverinfo": "skip", **where}
