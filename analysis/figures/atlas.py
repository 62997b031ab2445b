"""Maps of topics and of a topic's words, and the measures of other numbers of topics."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..released import WITHHELD, Released
from .heatmap import ratio_colours
from .labels import point_labels
from .shares import share_in_words
from .style import BLANK, INK, MUTED, RULE, TEAL, framed, plain, rows_of, shortened

_RANGES = ((-0.1, 1.1), (-0.07, 1.07))
_MEASURES = ("coherence", "diversity", "coverage", "stability")


def topic_map(released: Released, *, chosen: int | None = None) -> go.Figure:
    """Draw a circle for each topic, ringing the `chosen` one. A circle's `customdata` is its topic's number."""
    table, contrast = released.table.sort_values("overall", ascending=False), released.details["contrast"]
    overall = np.nan_to_num(table["overall"].to_numpy())
    largest = 44 if len(table) < 80 else 30
    table = table.assign(size=np.maximum(6, largest * np.sqrt(overall / max(overall.max(initial=0), 1e-9))))

    def circles(rows: Any, marker: dict[str, Any]) -> dict[str, Any]:
        hovers = [
            f"<b>{plain(row.label)}</b> (topic {row.topic})<br>{plain(row.group)}: {share_in_words(row, released)}<br>"
            f"Stability {row.stability:.2f}<br><i>{plain(row.words, wrap=50)}</i>"
            for row in rows_of(rows)
        ]
        points = {
            "x": rows["x"].tolist(),
            "y": rows["y"].tolist(),
            "customdata": [[topic] for topic in rows["topic"].tolist()],
        }
        style = {"size": rows["size"].tolist(), "line": {"color": MUTED, "width": 0.6}, "opacity": 0.9} | marker
        return {
            "type": "scatter",
            "mode": "markers",
            "marker": style,
            "hoverinfo": "text",
            "hovertext": hovers,
            **points,
        }

    hidden = ((table["status"] == WITHHELD) | table["overall"].isna()) & bool(contrast)
    colouring: dict[str, Any] = {"color": TEAL, "opacity": 0.55}
    if contrast:
        values, bar = ratio_colours(
            table["ratio"][~hidden].fillna(1).to_numpy(), f"{plain(contrast, limit=44)}, against overall (✕ withheld)"
        )
        colouring = {"color": values.tolist(), "cmin": bar.pop("zmin"), "cmax": bar.pop("zmax"), **bar}
    ring = table[table["topic"] == chosen]
    first = table.sort_values("topic", key=lambda topics: topics != chosen, kind="stable")
    names = [
        shortened(label.partition(", ")[0] if topic != chosen else label, 30)
        for topic, label in zip(first["topic"], first["label"], strict=True)
    ]
    return framed(
        released,
        [
            circles(table[~hidden], colouring),
            circles(table[hidden], {"color": BLANK, "symbol": "circle-x"}),
            circles(
                ring,
                {"symbol": "circle-open", "color": INK, "size": (ring["size"] + 7).tolist(), "line": {"width": 2.5}},
            ),
        ],
        annotations=point_labels(
            first["x"].tolist(),
            first["y"].tolist(),
            names,
            ranges=_RANGES,
            pixels=(540, 420),
            radii=(first["size"] / 2).tolist(),
            most=34,
        ),
        **_plane(height=490 if contrast else 440, top=58 if contrast else 6),
    )


def word_map(released: Released) -> go.Figure:
    """Draw a topic's words where the layout put them."""
    table = released.table
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": table["x"].tolist(),
        "y": table["y"].tolist(),
        "marker": {"color": TEAL, "size": (15 - table["rank"] * 0.4).tolist()},
        "hoverinfo": "text",
        "hovertext": [f"{plain(row.word)}: rank {row.rank}, cosine {row.cosine:.2f}" for row in table.itertuples()],
    }
    names = point_labels(
        dots["x"], dots["y"], table["word"].tolist(), ranges=_RANGES, pixels=(860, 370), most=len(table), size=14
    )
    return framed(released, [dots], annotations=names, meta={"minWidth": 640}, **_plane(height=390, top=6))


def sweep_lines(released: Released) -> go.Figure:
    """Draw a small panel for each measure, marking the study's own number of topics."""
    table, traces, layout, marks, titles = released.table, [], {}, [], []
    for place, measure in enumerate(_MEASURES):
        suffix, left = str(place + 1) * bool(place), place * 0.26
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "hovertemplate": "%{x} topics: %{y:.2f}<extra></extra>"}
        traces.append(
            {
                "type": "scatter",
                "x": table["topics"].tolist(),
                "y": table[measure].tolist(),
                "line": {"color": TEAL},
                "mode": "lines+markers",
                **axes,
            }
        )
        layout[f"xaxis{suffix}"] = {
            "domain": [left, left + 0.21],
            "anchor": f"y{suffix}",
            "fixedrange": True,
            "automargin": False,
            "title": {"text": "Topics"},
        }
        layout[f"yaxis{suffix}"] = {"anchor": f"x{suffix}", "range": [0, 1.02], "fixedrange": True}
        current = released.details["current"]
        marks.append(
            {
                "type": "line",
                "xref": f"x{suffix}",
                "x0": current,
                "x1": current,
                "yref": f"y{suffix} domain",
                "y0": 0,
                "y1": 1,
                "line": {"color": RULE, "dash": "dot"},
            }
        )
        titles.append(
            {
                "text": f"<b>{measure.capitalize()}</b>",
                "xref": f"x{suffix} domain",
                "yref": f"y{suffix} domain",
                "x": 0,
                "y": 1,
                "xanchor": "left",
                "yanchor": "bottom",
                "showarrow": False,
            }
        )
    return framed(
        released,
        traces,
        height=280,
        margin={"t": 30},
        showlegend=False,
        shapes=marks,
        annotations=titles,
        meta={"minWidth": 640},
        **layout,
    )


def _plane(*, height: int, top: int) -> dict[str, Any]:
    x, y = ({"visible": False, "range": list(limits), "fixedrange": True} for limits in _RANGES)
    return {"height": height, "margin": {"t": top, "b": 4, "l": 4, "r": 4}, "showlegend": False, "xaxis": x, "yaxis": y}
