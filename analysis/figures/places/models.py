"""The double lasso's figures."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...released import Released
from ..style import GRID, INK, MUTED, ORANGE, RULE, TEAL, framed, muted, plain, rows_layout

_ROW = 21
_STILL = {"fixedrange": True}


def coefficients(released: Released) -> go.Figure:
    """Draw each model's estimate and interval, the double lasso's in colour."""
    table, details = released.table, released.details
    estimate, low, high, form = _shown(table)
    names = {"unadjusted": "No controls", "fixed_effects": f"{str(details['fixed_effects']).capitalize()} effects"}
    names |= {"double_lasso": "Double lasso", "all_controls": "All controls"}
    labels = [
        f"<b>{plain(names[model])}</b>" + muted(f" ({len(controls)})" if controls else "")
        for model, controls in zip(table["model"], table["controls"], strict=True)
    ]
    beside = [
        f"<b>{form(value)}</b> {muted(f'({form(start)} to {form(end)})')}"
        for value, start, end in zip(estimate, low, high, strict=True)
    ]
    rows, own = np.arange(len(table)), (table["model"] == "double_lasso").to_numpy()
    layout = _rows(labels, beside, row=42, axis=_value_axis(table, details["axis"]) | {"rangemode": "tozero"})
    if details["truth"] is not None:
        truth = 100 * float(np.expm1(details["truth"]))
        layout["shapes"].append(_upright(truth, ORANGE, dash="dot"))
        mark = {"x": truth, "y": -0.45, "text": " True effect", "xanchor": "left", "showarrow": False}
        layout["annotations"] = [mark | {"font": {"color": ORANGE, "size": 13}}]
    traces = [
        _intervals("x", estimate[part], low[part], high[part], rows[part], colour) | {"hoverinfo": "skip"}
        for part, colour in ((~own, MUTED), (own, TEAL))
    ]
    return framed(released, [*traces, layout.pop("trace")], **layout)


def picks(released: Released) -> go.Figure:
    """Draw a row for each control under its group, with a dot for each lasso that picked it."""
    table, lassos = released.table, [*released.details["lassos"], "in_model"]
    y = np.arange(len(table)) + pd.factorize(table["group"])[0] + 1
    first = ~table["group"].duplicated().to_numpy()
    traces = [
        _dots([at] * int(part.sum()), y[part], colour, size)
        for at, lasso in enumerate(lassos)
        for part, colour, size in (
            (~table[lasso].to_numpy(), GRID, 6),
            (table[lasso].to_numpy(), INK if lasso == "in_model" else TEAL, 12),
        )
    ]
    controls = [
        f"{plain(name, limit=48)} " if kept else muted(f"{plain(name, limit=48)} ")
        for name, kept in zip(table["control"], table["in_model"], strict=True)
    ]
    return framed(
        released,
        traces,
        height=int(y[-1] + 1) * _ROW + 80,
        margin={"t": 70, "b": 10},
        meta={"minWidth": 620, "stickyHeader": 66},
        showlegend=False,
        xaxis={"side": "top", "range": [-0.6, len(lassos) - 0.4], "tickvals": list(range(len(lassos))), **_STILL}
        | {"ticktext": [*(plain(name, wrap=20, limit=56) for name in lassos[:-1]), "<b>In the model</b>"]}
        | {"showgrid": False, "tickangle": 0, "tickfont": {"size": 13}},
        yaxis={"range": [int(y[-1]) + 0.6, -0.6], "showgrid": False, "tickfont": {"size": 13}, **_STILL}
        | {"tickvals": [*(y[first] - 1).tolist(), *y.tolist()]}
        | {"ticktext": [f"<b>{plain(group, limit=48)}</b> " for group in table["group"][first]] + controls},
        shapes=[
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": at, "y1": at, "line": {"color": GRID, "width": 1}}
            for at in (y[first] - 1).tolist()
        ],
    )


def curve(released: Released) -> go.Figure:
    """Draw the estimates in order, each above the choices that made it."""
    table = released.table
    (estimate, low, high, form), x = _shown(table), np.arange(len(table))
    invalid, chosen = (table["selection"] == released.details["invalid"]).to_numpy(), table["chosen"].to_numpy()
    parts = {
        "Your model": (chosen, TEAL),
        "Other choices": (~chosen & ~invalid, MUTED),
        "Intersection: for comparison only": (invalid, ORANGE),
    }
    hover = np.array(
        [
            f"<b>{form(value)}</b> ({form(start)} to {form(end)})<br>{row.selection}, {row.n_controls} controls"
            for value, start, end, row in zip(estimate, low, high, table.itertuples(), strict=True)
        ]
    )
    titles = {"selection": "Controls", "weights": "Weights", "index": "Index"}
    rows = [(column, level) for column in titles for level in (None, *sorted(table[column].unique()))]
    traces = []
    for name, (part, colour) in parts.items():
        traces.append(
            _intervals("y", estimate[part], low[part], high[part], x[part], colour)
            | {"name": name, "hovertext": hover[part].tolist(), "hoverinfo": "text"}
        )
        cells = [(at, rows.index((column, table[column].iat[at]))) for at in x[part] for column in titles]
        traces.append(_dots([int(at) for at, _ in cells], [row for _, row in cells], colour, 9) | {"yaxis": "y2"})
    lower = len(rows) * _ROW / (len(rows) * _ROW + 230)
    return framed(
        released,
        traces,
        height=len(rows) * _ROW + 280,
        margin={"t": 34, "b": 10},
        meta={"minWidth": 620},
        xaxis={"visible": False, "range": [-0.7, len(table) - 0.3], **_STILL},
        yaxis=_value_axis(table, "") | {"domain": [lower + 0.03, 1], "zeroline": True, "zerolinecolor": RULE},
        yaxis2={"domain": [0, lower], "range": [len(rows) - 0.5, -0.5], "tickvals": list(range(len(rows))), **_STILL}
        | {
            "ticktext": [
                f"{plain(level, limit=46)} " if level else f"<b>{titles[column]}</b> " for column, level in rows
            ]
        }
        | {"tickfont": {"size": 13}},
    )


def differences(released: Released) -> go.Figure:
    """Draw how the dropped counties differ from the kept ones, largest differences first."""
    table = released.table.dropna(subset="difference").sort_values("difference", key=np.abs, ascending=False)[:20]
    names = [plain(name, limit=48) for name in table["measure"]]
    means = [f"{_mean(row.dropped)} {muted(f'against {_mean(row.kept)}')}" for row in table.itertuples()]
    layout = _rows(names, means, row=26, axis=axis_title("Dropped less kept, in standard deviations"))
    bars = {"type": "bar", "orientation": "h", "x": table["difference"].tolist(), "y": list(range(len(table)))}
    return framed(released, [bars | {"marker": {"color": TEAL}, "hoverinfo": "skip"}, layout.pop("trace")], **layout)


def axis_title(text: str) -> dict[str, Any]:
    """Title a fixed axis."""
    return {"title": {"text": plain(text, limit=110), "font": {"size": 13, "color": MUTED}}, **_STILL}


def _rows(names: list[str], beside: list[str], *, row: int, axis: dict[str, Any]) -> dict[str, Any]:
    layout = rows_layout(dict(enumerate(names)), dict(enumerate(beside)), row=row)
    own = {"showlegend": False, "shapes": [_upright(0, RULE)], "margin": {"b": 56}, "meta": {"minWidth": 560}}
    return layout | own | {"xaxis": layout["xaxis"] | axis}


def _shown(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, Any]:
    """Give the estimates and limits, as percentages where the table has them, and how to write one."""
    as_percent = "percent" in table
    estimate, low, high = (
        table[["percent", "percent_low", "percent_high"] if as_percent else ["estimate", "low", "high"]].to_numpy().T
    )
    return estimate, low, high, lambda value: (f"{value:+.1f}%" if as_percent else f"{value:+.3g}").replace("-", "−")


def _value_axis(table: pd.DataFrame, title: str) -> dict[str, Any]:
    return axis_title(title) | ({"ticksuffix": "%"} if "percent" in table else {})


def _intervals(
    along: str, estimate: np.ndarray, low: np.ndarray, high: np.ndarray, at: np.ndarray, colour: str
) -> dict[str, Any]:
    bars = {"type": "data", "array": (high - estimate).tolist(), "arrayminus": (estimate - low).tolist(), "width": 0}
    return {
        "type": "scatter",
        "mode": "markers",
        along: estimate.tolist(),
        "y" if along == "x" else "x": at.tolist(),
        f"error_{along}": bars | {"color": colour, "thickness": 2.2},
        "marker": {"color": colour, "size": 10},
    }


def _dots(x: Any, y: Any, colour: str, size: int) -> dict[str, Any]:
    points = {"type": "scatter", "mode": "markers", "x": list(x), "y": np.asarray(y).tolist()}
    return points | {"marker": {"color": colour, "size": size}, "hoverinfo": "skip", "showlegend": False}


def _upright(x: float, colour: str, *, dash: str = "solid") -> dict[str, Any]:
    line = {"color": colour, "width": 1.5, "dash": dash}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line, "layer": "below"}


def _mean(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
