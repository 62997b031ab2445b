"""The two contour plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...released import Released
from ..labels import point_labels
from ..style import MUTED, ORANGE, RULE, TEAL, framed, plain
from .models import axis_title

_HEIGHT = 400
_LABELS: dict[str, Any] = {"pixels": (800, _HEIGHT - 90), "most": 12}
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
    times = [
        f"{multiple:g}× {details['benchmark'][:40]}: {form.format(value).replace('-', '−')}"
        for multiple, value in zip(table["multiple"], values, strict=True)
    ]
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
            _points("Benchmark", times, table["r2_exposure"], table["r2_outcome"], TEAL, "diamond", 11),
        ],
        height=_HEIGHT,
        margin={"t": 34, "b": 56},
        meta={"minWidth": 520},
        xaxis=_axis("Exposure's remaining variance explained by the confounder", 0, x[-1], "~%"),
        yaxis=_axis("Outcome's remaining variance explained", 0, y[-1], "~%") | {"automargin": True},
        annotations=point_labels(
            [*table["r2_exposure"], *dots[:, 0]],
            [*table["r2_outcome"], *dots[:, 1]],
            [*times, *others],
            ranges=((0, x[-1]), (0, y[-1])),
            **_LABELS,
        ),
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
    cross = {"zeroline": True, "zerolinecolor": RULE}
    return framed(
        released,
        traces,
        height=_HEIGHT,
        margin={"t": 34, "b": 56},
        meta={"minWidth": 520},
        xaxis=_axis("Partial correlation with the exposure", -wide, wide, "~g") | cross,
        yaxis=_axis("Partial correlation with the outcome", -tall, tall, "~g") | cross | {"automargin": True},
        annotations=point_labels(
            strongest["r_exposure"].tolist(),
            strongest["r_outcome"].tolist(),
            strongest["control"].tolist(),
            ranges=((-wide, wide), (-tall, tall)),
            **_LABELS,
        ),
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
