"""The two contour plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...released import Released
from ..style import INK, MUTED, ORANGE, RULE, TEAL, framed, plain
from .models import axis_title

_HEIGHT = 400
_LINES = {"zero": "Estimate is zero", "halved": "Estimate is halved", "not_significant": "No longer significant"}


def bias_contours(released: Released) -> go.Figure:
    """Draw the adjusted estimate over a confounder's two strengths, with the benchmark's multiples and the controls."""
    details, table = released.details, released.table.dropna(subset="adjusted_estimate")
    x, y, z, level = (details[name] for name in ("x", "y", "z", "level"))
    values, form, name = table["adjusted_estimate"], "{:.2g}", "Adjusted estimate"
    if details["line"] == "not_significant":
        values, name = table["adjusted_t"], "Adjusted t"
    elif details["as_percent"]:
        values, z, level = (100 * np.expm1(logs) for logs in (values, z, level))
        form, name = "{:+.1f}%", "Adjusted estimate (%)"
    surface = {"type": "contour", "x": x.tolist(), "y": y.tolist(), "z": z.round(6).tolist(), "showscale": False}
    surface |= {"hoverinfo": "skip"}
    small = {"size": 11, "color": MUTED}
    others = {name: at for name, at in details["others"].items() if at[0] <= x[-1] and at[1] <= y[-1]}
    marks = [
        (f"{row.multiple:g}× {details['benchmark']}: {form.format(value)}", row.r2_exposure, row.r2_outcome, TEAL)
        for row, value in zip(table.itertuples(), values, strict=True)
    ]
    marks += [(label, across, up, MUTED) for label, (across, up) in others.items()]
    dots = np.reshape(list(others.values()), (-1, 2))
    # Plotly shades the side that breaks the constraint.
    short_of = ">" if table["estimate"].iat[0] > 0 else "<"
    return framed(
        released,
        [
            surface
            | {"contours": {"coloring": "none", "showlabels": True, "labelfont": small}, "ncontours": 10}
            | {"line": {"color": RULE, "width": 0.8}, "name": name},
            surface
            | {
                "contours": {"type": "constraint", "operation": short_of, "value": level},
                "name": _LINES[details["line"]],
            }
            | {"line": {"color": ORANGE, "width": 2.2}, "fillcolor": "rgba(200,100,30,0.09)", "showlegend": True},
            _points("Other controls", list(others), dots[:, 0], dots[:, 1], MUTED, "circle", 7),
            _points(
                "Benchmark", [mark[0] for mark in marks], table["r2_exposure"], table["r2_outcome"], TEAL, "diamond", 11
            ),
        ],
        height=_HEIGHT,
        margin={"t": 34, "b": 56},
        meta={"minWidth": 520},
        xaxis=_axis("Share of the exposure's remaining variance that the confounder explains", 0, x[-1], "~%"),
        yaxis=_axis("Share of the outcome's", 0, y[-1], "~%") | {"automargin": True},
        annotations=_labels(marks, (0, x[-1]), (0, y[-1])),
    )


def impact_curve(released: Released) -> go.Figure:
    """Draw the threshold's hyperbola, with fainter ones at a half and a quarter of it, and a dot a control."""
    table, threshold = released.table, released.details["threshold"]
    least = 1.5 * np.sqrt(abs(threshold))
    wide, tall = (
        1.15 * np.abs(table[name].to_numpy(float)).max(initial=max(least, 0.05)) for name in ("r_exposure", "r_outcome")
    )
    traces = []
    for share in (1, 0.5, 0.25):
        x = np.geomspace(max(share * abs(threshold) / tall, 1e-6), wide, 60)
        for side in (1, -1):
            line = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": side == 1 and share >= 0.5}
            points = [(side * x).tolist(), (side * share * threshold / x).tolist()]
            if share == 1:
                corner = (side * wide, side * np.copysign(tall, threshold))
                points = [[*values, float(end)] for values, end in zip(points, corner, strict=True)]
                shade = {"fill": "toself", "fillcolor": "rgba(200,100,30,0.09)", "line": {"width": 0}}
                traces.append(line | shade | {"x": points[0], "y": points[1], "showlegend": False})
            look = {"color": ORANGE, "width": 2.2} if share == 1 else {"color": RULE, "width": 0.8}
            name = f"Threshold ({threshold:.2g})" if share == 1 else "A half and a quarter of it"
            traces.append(line | {"x": points[0][:60], "y": points[1][:60], "line": look, "name": name})
    for name, inside, colour, symbol in (
        ("In the model", True, TEAL, "circle"),
        ("Not picked", False, MUTED, "circle-open"),
    ):
        part = table[table["in_model"] == inside]
        traces.append(_points(name, part["control"], part["r_exposure"], part["r_outcome"], colour, symbol, 8))
    strongest = table.sort_values("impact", key=np.abs, ascending=False)
    marks = [(row.control, row.r_exposure, row.r_outcome, INK) for row in strongest.itertuples()]
    cross = {"zeroline": True, "zerolinecolor": RULE}
    return framed(
        released,
        traces,
        height=_HEIGHT,
        margin={"t": 34, "b": 56},
        meta={"minWidth": 520},
        xaxis=_axis("Partial correlation with the exposure", -wide, wide, "~g") | cross,
        yaxis=_axis("With the outcome", -tall, tall, "~g") | cross | {"automargin": True},
        annotations=_labels(marks, (-wide, wide), (-tall, tall)),
    )


def _axis(title: str, low: float, high: float, form: str) -> dict[str, Any]:
    return axis_title(title) | {"range": [low, high], "tickformat": form, "showgrid": False, "automargin": False}


def _points(name: str, labels: Sequence[str], x: Any, y: Any, colour: str, symbol: str, size: int) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": x.tolist(),
        "y": y.tolist(),
        "marker": {"color": colour, "symbol": symbol, "size": size},
        "cliponaxis": False,
        "hovertext": [plain(label) for label in labels],
        "hoverinfo": "text",
    }


def _labels(
    marks: Sequence[tuple[str, float, float, str]], xs: tuple[float, float], ys: tuple[float, float]
) -> list[dict]:
    """Label the marks in order, each on whichever side of its dot is free; one with no room keeps only its hover."""
    dots = [((x - xs[0]) / (xs[1] - xs[0]), (y - ys[0]) / (ys[1] - ys[0])) for _, x, y, _ in marks]
    placed: list[tuple[float, float, float]] = []
    labels = []
    for (text, x, y, colour), (across, up) in zip(marks, dots, strict=True):
        width = 0.0072 * min(len(text), 44) + 0.012
        for anchor, start in (("left", across), ("right", across - width)):
            clear = all(abs(up - row) > 0.05 or start > end or start + width < begin for begin, end, row in placed)
            covers = any(abs(up - row) < 0.028 and start < at < start + width for at, row in dots if at != across)
            if clear and (colour == TEAL or not covers) and start >= 0 and start + width <= 1:
                placed.append((start, start + width, up))
                labels.append(
                    {"x": x, "y": y, "text": plain(text, limit=44), "showarrow": False, "xanchor": anchor}
                    | {
                        "xshift": 6 if anchor == "left" else -6,
                        "yshift": 7 * (up < 0.03),
                        "font": {"size": 12, "color": colour},
                    }
                )
                break
    return labels
