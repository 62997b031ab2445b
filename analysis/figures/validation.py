"""A validation's curves, subgroups and words."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import WITHHELD, Released
from .style import INK, MUTED, ORANGE, RULE, SERIES, TEAL, framed, plain

Trace = dict[str, Any]
_SETS = {"internal": "Internal: held out in cross-validation", "external": "External"}
_SHARE = {"range": [-0.01, 1.01], "tickformat": ".0%", "dtick": 0.25}
_HEIGHT, _ROW, _TERMS = 385, 23, 15


def areas(released: Released) -> go.Figure:
    """Draw each set's AUC with its interval, beside the baselines'."""
    table, systems = released.table, released.details["systems"]
    sets = table["validation"].str.capitalize()
    traces = [_points(table["auc"], sets, systems["score"], TEAL) | {"error_x": _interval(table, "auc", TEAL)}]
    for column, name, colour, symbol in (
        ("single_task", systems.get("single_task"), ORANGE, "diamond-open"),
        ("length", "Length alone", MUTED, "circle-open"),
    ):
        traces += [_points(table[f"{column}_auc"], sets, name, colour, symbol)] if name else []
    axes = {"xaxis": _axis("AUC, with 95% interval"), "yaxis": {"autorange": "reversed"}}
    return framed(released, traces, height=220, margin={"t": 34}, **axes)


def roc(released: Released) -> go.Figure:
    """Draw a panel for each set, with each system's AUC written in it."""
    sets, traces = list(released.table["validation"].unique()), []
    layout = _panels(
        [_SETS[kind] for kind in sets], _axis("Non-cases flagged", **_SHARE), _axis("Cases found", **_SHARE)
    )
    for panel, kind in enumerate(sets):
        systems = list(released.table[released.table["validation"] == kind].groupby("system", sort=False))
        colours, labels = [*SERIES[: len(systems) - 1], MUTED], []
        traces.append(_diagonal() | _in(panel))
        for (system, curve), colour in zip(systems, colours, strict=True):
            line = _line(1 - curve["specificity"], curve["sensitivity"], system, colour, 2.8 if colour == TEAL else 1.5)
            line["line"]["dash"], sample = {TEAL: ("solid", "━━"), MUTED: ("dot", "····")}.get(colour, ("dash", "– –"))
            traces.append(line | _in(panel) | {"hovertemplate": "Finds %{y:.0%} of cases, flags %{x:.0%} of non-cases"})
            auc, low, high = released.details["areas"][kind, system]
            labels.append(
                f'<span style="color:{colour}">{sample} {plain(system)} <b>{auc:.2f}</b> '
                f"({low:.2f} to {high:.2f})</span>"
            )
        corner = {"x": 1, "y": 0.02, "xanchor": "right", "yanchor": "bottom", "align": "right"}
        layout["annotations"].append(_label("<br>".join(labels), panel, size=13) | corner)
    return framed(released, traces, height=_HEIGHT, showlegend=False, **layout)


def calibration(released: Released) -> go.Figure:
    """Draw observed against predicted shares in each set, before and after recalibration."""
    table = released.table.dropna(subset="observed")
    sets, traces = list(released.table["validation"].unique()), []
    top = min(1.01, 1.1 * np.max(table[["high", "predicted"]].to_numpy(float), initial=0.01))
    scale = {"range": [0, top], "tickformat": ".0%"}
    layout = _panels(
        [_SETS[kind] for kind in sets], _axis("Predicted probability", **scale), _axis("Share that are cases", **scale)
    )
    for panel, kind in enumerate(sets):
        traces.append(_diagonal() | _in(panel))
        for version, colour in (("recalibrated", ORANGE), ("as predicted", TEAL)):
            bins = table[(table["validation"] == kind) & (table["version"] == version)]
            line = _line(
                bins["predicted"], bins["observed"], version.capitalize(), colour, 2.2 if colour == TEAL else 1.2
            )
            line |= {"mode": "lines+markers", "marker": {"size": 8 if colour == TEAL else 5}, "showlegend": not panel}
            line |= {"error_y": _interval(bins, "observed", colour, 1)} if colour == TEAL else {}
            traces.append(line | _in(panel) | {"hovertemplate": "Predicted %{x:.0%}, observed %{y:.0%}"})
    legend = {"orientation": "v", "x": 0.01, "y": 0.99, "yanchor": "top", "traceorder": "reversed"}
    return framed(released, traces, height=_HEIGHT, legend=legend, **layout)


def thresholds(released: Released) -> go.Figure:
    """Draw sensitivity, specificity and the predictive values against the threshold."""
    table, traces = released.table, []
    measures = (
        ("sensitivity", "Cases found (sensitivity)", TEAL, "solid"),
        ("specificity", "Non-cases cleared (specificity)", ORANGE, "dash"),
        ("ppv", "Flagged who are cases (PPV)", TEAL, "dot"),
        ("npv", "Cleared who are not (NPV)", ORANGE, "dashdot"),
    )
    for column, name, colour, dash in measures:
        line = _line(table["threshold"], table[column], name, colour, 2.2, dash)
        traces.append(
            line | {"mode": "lines+markers", "marker": {"size": 6}, "connectgaps": True, "hovertemplate": "%{y:.1%}"}
        )
    at = released.details["threshold"]
    mark = {
        "type": "line",
        "x0": at,
        "x1": at,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": RULE, "width": 1.5},
    }
    axes = {"xaxis": _axis("Threshold", **_SHARE | {"dtick": 0.1}), "yaxis": _axis("", **_SHARE)}
    return framed(released, traces, height=_HEIGHT - 40, margin={"t": 34}, shapes=[mark], hovermode="x unified", **axes)


def benefit(released: Released) -> go.Figure:
    """Draw the decision curve, per 100 people."""
    table = released.table
    traces = [
        _line(table["threshold"], 100 * values, name, colour, width, dash) | {"hovertemplate": "%{y:.2f}"}
        for name, values, colour, width, dash in (
            ("By the model", table["model"], TEAL, 2.8, "solid"),
            ("Recalibrated", table["recalibrated"], ORANGE, 1.5, "dash"),
            ("Everyone", table["everyone"], MUTED, 1.5, "dot"),
            ("No one", 0 * table["model"], RULE, 1.5, "solid"),
        )
    ]
    top = 100 * table["prevalence"].iloc[0]
    axes = {"xaxis": _axis("Threshold: the chance of being a case at which flagging is worth it", tickformat=".1~%")}
    axes["yaxis"] = _axis("Net cases found per 100 people", range=[-0.15 * top, 1.05 * top])
    return framed(released, traces, height=_HEIGHT - 40, margin={"t": 34}, hovermode="x unified", **axes)


def subgroups(released: Released) -> go.Figure:
    """Draw a row for each group: its AUC on the left, and its two error rates on the right."""
    table = released.table
    table = table.assign(y=np.arange(len(table)) + pd.factorize(table["column"])[0] + 1)
    headings, rows = table.drop_duplicates("column"), int(table["y"].max()) + 1
    names = [f"<b>{plain(name, limit=30)}</b> " for name in headings["column"]] + [
        f"{plain(name, limit=30)} " for name in table["group"]
    ]
    places = {"range": [rows - 0.4, -0.6], "showgrid": False, "tickvals": [*(headings["y"] - 1), *table["y"]]}
    layout = _panels(["AUC, with 95% interval", "Errors"], _axis(""), _axis("", ticktext=names, **places))
    layout["xaxis"]["range"] = [np.nanmin(table["low"].to_numpy(float), initial=0.5) - 0.02, 1.01]
    layout["xaxis2"] |= _SHARE
    rates = {"hovertemplate": "%{x:.0%}"} | _in(1)
    traces = [
        _points(table["auc"], table["y"], "AUC", INK) | {"error_x": _interval(table, "auc", INK), "showlegend": False},
        _points(table["miss_rate"], table["y"], "Cases missed", TEAL) | rates,
        _points(table["false_alarm_rate"], table["y"], "Non-cases flagged", ORANGE, "diamond") | rates,
    ]
    gaps = table.loc[table["status"] == WITHHELD, "y"].tolist()
    words = {
        "mode": "text",
        "text": "some withheld",
        "textposition": "middle left",
        "textfont": {"color": MUTED, "size": 12},
    }
    traces.append(
        {"type": "scatter", "x": [1] * len(gaps), "y": gaps, "showlegend": False, "hoverinfo": "skip"} | words | _in(1)
    )
    return framed(released, traces, height=rows * 27 + 80, legend={"x": 1, "xanchor": "right"}, **layout)


def terms(released: Released) -> go.Figure:
    """Draw the two sides' leading terms as bars on one scale."""
    sides, layout = _two_lists(
        released, _axis(released.details["measure"], range=[0, float(released.table["value"].abs().max())])
    )
    traces = [
        {"type": "bar", "orientation": "h", "x": side["value"].abs().tolist(), "y": side["rank"].tolist()}
        | {"marker": {"color": TEAL if side["value"].iloc[0] > 0 else ORANGE}, "hoverinfo": "x", "xhoverformat": ".3g"}
        | _in(panel)
        for panel, side in enumerate(sides)
    ]
    return framed(released, traces, height=_TERMS * _ROW + 60, showlegend=False, bargap=0.3, **layout)


def drift(released: Released) -> go.Figure:
    """Draw each word's share of items in the two sets."""
    sides, layout = _two_lists(
        released, _axis("Share of items that use the word", tickformat=".0%", autorangeoptions={"include": 0})
    )
    traces = [
        _points(side[f"{kind}_share"], side["rank"], name, colour, symbol)
        | {"showlegend": not panel, "hovertemplate": "%{x:.1%}", "cliponaxis": False}
        | _in(panel)
        for panel, side in enumerate(sides)
        for kind, name, colour, symbol in (
            ("internal", "Development", MUTED, "circle-open"),
            ("external", "External", TEAL, "circle"),
        )
    ]
    layout["margin"]["t"] = 56
    return framed(released, traces, height=_TERMS * _ROW + 80, legend={"y": 1.07}, **layout)


def _two_lists(released: Released, across: Trace) -> tuple[list[pd.DataFrame], Trace]:
    sides = [side[:_TERMS] for _, side in released.table.groupby("side", sort=False)]
    layout = _panels([side["side"].iloc[0] for side in sides], across, _axis(""), gap=0.2)
    for panel, side in enumerate(sides):
        layout[f"yaxis{panel + 1 if panel else ''}"] = {
            "anchor": _in(panel)["xaxis"],
            "range": [_TERMS + 0.6, 0.4],
            "showgrid": False,
            "fixedrange": True,
        } | {"tickvals": side["rank"].tolist(), "ticktext": [f"{plain(term, limit=22)} " for term in side["term"]]}
    return sides, layout


def _panels(titles: list[str], across: Trace, up: Trace, *, gap: float = 0.07) -> Trace:
    """Lay out one or two titled panels side by side, each half of the width."""
    layout: Trace = {"margin": {"t": 30, "b": 52}, "meta": {"minWidth": 660}}
    layout |= {"xaxis": across | {"domain": [0, (1 - gap) / 2 if len(titles) > 1 else 0.62]}, "yaxis": up}
    if len(titles) > 1:
        layout["xaxis2"] = across | {"domain": [(1 + gap) / 2, 1], "anchor": "y2"}
        layout["yaxis2"] = up | {"anchor": "x2", "showticklabels": False, "title": {"text": ""}}
    corner = {"x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom"}
    return layout | {"annotations": [_label(f"<b>{title}</b>", panel) | corner for panel, title in enumerate(titles)]}


def _in(panel: int) -> dict[str, str]:
    return {"xaxis": "x2", "yaxis": "y2"} if panel else {"xaxis": "x", "yaxis": "y"}


def _label(text: str, panel: int, *, size: int = 14) -> Trace:
    references = {f"{name[0]}ref": f"{axis} domain" for name, axis in _in(panel).items()}
    return {"text": text, "showarrow": False, "font": {"size": size}, **references}


def _axis(title: str, **options: Any) -> Trace:
    return {"title": {"text": title, "font": {"size": 13, "color": MUTED}}, "fixedrange": True, **options}


def _line(x: pd.Series, y: pd.Series, name: str, colour: str, width: float, dash: str = "solid") -> Trace:
    line = {"color": colour, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "name": plain(name), "x": x.tolist(), "y": y.tolist(), "line": line}


def _diagonal() -> Trace:
    ends = pd.Series([0, 1])
    return _line(ends, ends, "", RULE, 1, "dot") | {"hoverinfo": "skip", "showlegend": False}


def _points(x: pd.Series, y: pd.Series, name: str, colour: str, symbol: str = "circle") -> Trace:
    trace = {"type": "scatter", "mode": "markers", "name": plain(name), "x": x.tolist(), "y": y.tolist()}
    return trace | {"marker": {"color": colour, "symbol": symbol, "size": 9}, "hovertemplate": "%{x:.2f}"}


def _interval(table: pd.DataFrame, column: str, colour: str, thickness: float = 2) -> Trace:
    above, below = (table["high"] - table[column]).tolist(), (table[column] - table["low"]).tolist()
    return {"type": "data", "array": above, "arrayminus": below, "width": 0, "color": colour, "thickness": thickness}
