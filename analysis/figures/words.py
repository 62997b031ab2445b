"""The word probes' figures. Each fits half a page, since two spaces stand side by side."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ..released import Released
from .style import DIVERGING, GRID, INK, MUTED, ORANGE, RULE, SEQUENTIAL, TEAL, framed, muted, plain

_ROW = 25
_ACROSS = 3
_LISTED = 6
_MOST_DOTS = 26
_BARE = {"visible": False, "fixedrange": True}
_ZERO = {"type": "line", "x0": 0, "x1": 0, "yref": "paper", "y0": 0, "y1": 1, "layer": "below", "line": {"color": RULE}}


def answers(released: Released) -> go.Figure:
    """List each method's best answers, and under them its answer when the question's words are allowed."""
    headings, table = released.details["headings"], released.table
    cells = _cells({headings[name]: rows for name, rows in table.groupby("method", sort=False)})
    best = table[table["rank"] == 1]
    bottom = cells["y"].max() + 2.2
    free = pd.DataFrame({"word": best["word_with_inputs"], "score": best["score_with_inputs"], "y": bottom})
    free = free.assign(x=range(len(free)), length=0.94, rank=1)
    caption = _text([0], [bottom - 0.95], ["With the question's own words allowed"], size=13, colour=MUTED)
    return _lists(released, cells, [*_bars(free, DIVERGING[3], opacity=0.55), caption], rows=bottom + 1)


def neighbourhoods(released: Released) -> go.Figure:
    """List each word's nearest neighbours."""
    cells = _cells(dict(list(released.table.groupby("near", sort=False))))
    return _lists(released, cells, [], rows=cells["y"].max() + 1)


def _cells(lists: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Lay ranked lists out in a grid, with bars scaled to each list's best score."""
    placed = []
    for place, (heading, rows) in enumerate(lists.items()):
        top, shown = place // _ACROSS * (_LISTED + 1.6), rows.head(_LISTED)
        length = 0.94 * shown["score"].clip(lower=0) / max(shown["score"].max(), 1e-9)
        placed.append(shown.assign(heading=heading, x=place % _ACROSS, y=top + shown["rank"], length=length))
    return pd.concat(placed)


def _lists(released: Released, cells: pd.DataFrame, extra: list[dict[str, Any]], *, rows: float) -> go.Figure:
    first = cells[cells["rank"] == 1]
    headings = [f"<b>{plain(heading, limit=18)}</b>" for heading in first["heading"]]
    return framed(
        released,
        [*_bars(cells, SEQUENTIAL[1]), _text(first["x"], first["y"] - 1, headings, size=13, colour=MUTED), *extra],
        height=round(rows * _ROW) + 10,
        margin={"l": 0, "r": 0, "t": 0, "b": 10},
        barmode="overlay",
        showlegend=False,
        xaxis=_BARE | {"range": [0, _ACROSS]},
        yaxis=_BARE | {"range": [rows - 0.4, -0.5]},
    )


def _bars(cells: pd.DataFrame, colour: str, *, opacity: float = 1) -> list[dict[str, Any]]:
    words = [plain(word.replace("_", " "), limit=18) for word in cells["word"]]
    bold = [f"<b>{word}</b>" if rank == 1 else word for word, rank in zip(words, cells["rank"], strict=True)]
    bars = {"type": "bar", "orientation": "h", "width": 0.86, "marker": {"color": colour, "opacity": opacity}}
    bars |= {"base": cells["x"].tolist(), "x": cells["length"].tolist(), "y": cells["y"].tolist(), "hoverinfo": "text"}
    # A long word needs its score's room; the hover still has it.
    scores = [f"{score:.2f}" if len(word) < 14 else " " for word, score in zip(words, cells["score"], strict=True)]
    return [
        bars | {"hovertext": _hovers(cells, "score")},
        _text(cells["x"] + 0.02, cells["y"], bold),
        _text(cells["x"] + 0.93, cells["y"], scores, size=11, side="left"),
    ]


def _text(x: Any, y: Any, text: list[str], *, size: int = 15, colour: str = INK, side: str = "right") -> dict[str, Any]:
    place = {"x": list(x), "y": list(y), "text": text, "textposition": f"middle {side}", "cliponaxis": False}
    return {"type": "scatter", "mode": "text", "textfont": {"size": size, "color": colour}, "hoverinfo": "skip"} | place


def _hovers(table: pd.DataFrame, measure: str) -> list[str]:
    counts = table["count"] if "count" in table else [None] * len(table)
    return [
        f"<b>{plain(word)}</b>: {value:.3f}" + ("" if pd.isna(count) else f"<br>used {count:,.0f} times")
        for word, value, count in zip(table["word"], table[measure], counts, strict=True)
    ]


def pairs(released: Released) -> go.Figure:
    """Set each pair's two words either side of a bar as wide as its score."""
    table, (toward, away) = released.table, released.details["ends"]
    half, rows = table["score"] * 0.3, [0, *table["rank"]]

    def side(end: str, column: str) -> list[str]:
        return [f"<b>{plain(end, limit=20)}</b>", *(plain(word.replace("_", " "), limit=20) for word in table[column])]

    bars = {"type": "bar", "orientation": "h", "width": 0.7, "marker": {"color": GRID}, "hoverinfo": "skip"}
    scores = ["pair score", *(f"{score:.2f}" for score in table["score"])]
    return framed(
        released,
        [
            bars | {"base": (-half).tolist(), "x": (2 * half).tolist(), "y": rows[1:]},
            _text([0] * len(rows), rows, scores, size=12, colour=MUTED, side="center"),
            _text([-0.3] * len(rows), rows, side(away, "away"), colour=TEAL, side="left"),
            _text([0.3] * len(rows), rows, side(toward, "toward"), colour=ORANGE),
        ],
        height=len(rows) * _ROW + 10,
        margin={"t": 0, "b": 10},
        showlegend=False,
        xaxis=_BARE | {"range": [-1, 1]},
        yaxis=_BARE | {"range": [len(rows) - 0.5, -0.5]},
    )


def leans(released: Released) -> go.Figure:
    """Draw a dot for each word on the axis. Of a long list, draw the two extremes."""
    table, ends = _extremes(released.table), released.details["ends"]
    traces = []
    for rows, colour in ((table[table["lean"] > 0], ORANGE), (table[table["lean"] <= 0], TEAL)):
        spread = {"array": (rows["high"] - rows["lean"]).tolist(), "arrayminus": (rows["lean"] - rows["low"]).tolist()}
        traces.append(_dots(rows, colour) | {"error_x": spread | {"width": 0, "color": colour}, "showlegend": False})
    return _dot_plot(released, table, traces, ends, left_out=len(released.table) - len(table), top=4)


def associations(released: Released) -> go.Figure:
    """Draw each target word's association, marked by its set."""
    words, looks = released.details["words"], ((ORANGE, "circle"), (TEAL, "diamond"))
    table = _extremes(words)
    traces = [
        _dots(table[table["set"] == name], colour, symbol) | {"name": plain(name)}
        for name, (colour, symbol) in zip(released.details["sets"], looks, strict=True)
    ]
    return _dot_plot(released, table, traces, released.details["ends"], left_out=len(words) - len(table), top=28)


def _extremes(table: pd.DataFrame) -> pd.DataFrame:
    if len(table) <= _MOST_DOTS:
        return table.assign(y=range(len(table)))
    half = _MOST_DOTS // 2 - 3
    return pd.concat([table.head(half), table.tail(half)]).assign(y=[*range(half), *range(half + 1, 2 * half + 1)])


def _dots(rows: pd.DataFrame, colour: str, symbol: str = "circle") -> dict[str, Any]:
    dots = {"type": "scatter", "mode": "markers", "marker": {"color": colour, "size": 9, "symbol": symbol}}
    return dots | {
        "x": rows["lean"].tolist(),
        "y": rows["y"].tolist(),
        "hovertext": _hovers(rows, "lean"),
        "hoverinfo": "text",
    }


def _dot_plot(
    released: Released, table: pd.DataFrame, traces: list[Any], ends: tuple[str, str], *, left_out: int, top: int
) -> go.Figure:
    ticks = {
        y: f"{plain(word.replace('_', ' '), limit=20)} " for y, word in zip(table["y"], table["word"], strict=True)
    }
    if left_out:
        ticks[len(table) // 2] = muted(f"<i>{left_out:,} between</i>") + " "
    reach = 1.12 * max(table.filter(["lean", "low", "high"]).abs().max(axis=None), 0.01)
    toward, away = (plain(end, limit=22) for end in ends)
    return framed(
        released,
        traces,
        height=len(ticks) * 19 + top + 62,
        margin={"t": top, "b": 50},
        shapes=[_ZERO],
        xaxis={"range": [-reach, reach], "fixedrange": True, "showgrid": False, "automargin": False, "nticks": 6}
        | {"title": {"text": f"← {away}        {toward} →"}, "tickfont": {"size": 12, "color": MUTED}},
        yaxis={"range": [len(ticks) - 0.4, -0.6], "fixedrange": True}
        | {"tickvals": list(ticks), "ticktext": list(ticks.values())},
    )


def before_and_after(released: Released) -> go.Figure:
    """Draw the most leaning words twice, coloured by the side that they were on."""
    table, details = released.table, released.details
    traces, layout, headings = [], {}, []
    for panel, (when, suffix, domain) in enumerate((("before", "", [0, 0.48]), ("after", "2", [0.52, 1]))):
        for end, colour, symbol in zip(details["ends"], (ORANGE, TEAL), ("circle", "diamond"), strict=True):
            rows = table[table["side"] == end]
            traces.append(
                {"type": "scatter", "mode": "markers", "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
                | {"x": rows[f"{when}_x"].round(3).tolist(), "y": rows[f"{when}_y"].round(3).tolist()}
                | {"marker": {"color": colour, "symbol": symbol, "size": 5, "opacity": 0.6}}
                | {"name": f"Leaned toward {plain(end, limit=16)}", "legendgroup": colour, "showlegend": not panel}
                | {"hovertext": list(map(plain, rows["word"])), "hoverinfo": "text"}
            )
        layout[f"xaxis{suffix}"] = _BARE | {"domain": domain, "anchor": f"y{suffix}"}
        layout[f"yaxis{suffix}"] = _BARE | {"anchor": f"x{suffix}"}
        headings.append(
            {"text": f"<b>{when.title()}:</b> {details['recovered'][panel]:.0%} recovered", "showarrow": False}
            | {"xref": f"x{suffix} domain", "yref": f"y{suffix} domain", "x": 0, "y": 1}
            | {"xanchor": "left", "yanchor": "bottom"}
        )
    legend = {"y": 0, "yanchor": "top", "itemsizing": "constant"}
    return framed(
        released, traces, height=300, margin={"t": 26, "b": 40}, annotations=headings, legend=legend, **layout
    )
