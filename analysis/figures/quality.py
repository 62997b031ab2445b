"""Missing narratives, their length, and who reported when."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..released import Released
from .shares import intervals
from .style import BLANK, INK, MUTED, ORANGE, PAPER, RULE, SEQUENTIAL, TEAL, framed, plain, rows_layout, scale

_HOLDS = {"Text": TEAL, "Placeholder": ORANGE, "Empty": RULE}
_PATTERNS = {"Placeholder": {"pattern": {"shape": "/", "fillmode": "overlay", "fgopacity": 0.25}}}


def missing_bars(released: Released) -> go.Figure:
    """Draw a bar for each narrative column, split by what its cells hold."""
    table = released.table
    columns = list(table["column"].unique())
    parts = [(name, colour, table.loc[table["holds"] == name, "share"].fillna(0)) for name, colour in _HOLDS.items()]
    if table["share"].isna().any():
        parts.append(("Withheld", BLANK, 1 - table.groupby("column", sort=False)["share"].sum()))
    traces = [
        {"type": "bar", "orientation": "h", "name": name, "x": shares.tolist(), "y": list(range(len(columns)))}
        | {"marker": {"color": colour, "line": {"color": PAPER, "width": 1}} | _PATTERNS.get(name, {})}
        | {"text": ["" if share < 0.04 else "withheld" if name == "Withheld" else f"{share:.0%}" for share in shares]}
        | {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
        | ({"hoverinfo": "name"} if name == "Withheld" else {"hovertemplate": f"{name}: %{{x:.1%}}<extra></extra>"})
        for name, colour, shares in parts
    ]
    return framed(
        released,
        traces,
        height=44 * len(columns) + 46,
        margin={"t": 34, "b": 6},
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis={"visible": False, "range": [0, 1], "fixedrange": True},
        yaxis=_rows(columns),
    )


def length_ranges(released: Released) -> go.Figure:
    """Draw each group's median and middle half, with its share of missing narratives beside it."""
    table = released.table
    shown = table.dropna(subset="median")
    hovers = [
        f"<b>{plain(row.group)}</b>: {row.records:,} records<br>Median {row.median:,g} words, "
        f"middle half {row.lower_quartile:,g} to {row.upper_quartile:,g}"
        for row in shown.itertuples()
    ]
    quartiles = (shown[column] for column in ("median", "lower_quartile", "upper_quartile"))
    beside = ["withheld" if np.isnan(share) else f"{share:.1%}" for share in table["missing_share"]]
    names = [plain(group, limit=42) for group in table["group"]]
    layout = rows_layout(dict(enumerate(names)), dict(enumerate(beside)), row=27 if len(table) <= 25 else 20)
    note = {"showarrow": False, "font": {"size": 13, "color": MUTED}, "xref": "paper", "xanchor": "left"}
    title = {"text": "Words in a record: median and middle half", "font": note["font"]}
    return framed(
        released,
        [intervals(*quartiles, y=shown.index, name="Median", hovers=hovers), layout.pop("trace")],
        showlegend=False,
        margin=layout.pop("margin") | {"r": 96},
        xaxis=layout.pop("xaxis") | {"rangemode": "tozero", "title": title},
        annotations=[
            note | {"text": "No narrative", "x": 1, "yref": "paper", "y": 1, "yanchor": "bottom"},
            *(note | {"text": "withheld", "x": 0, "y": row} for row in table.index[table["median"].isna()]),
        ],
        **layout,
    )


def site_grid(released: Released) -> go.Figure:
    """Draw a cell for each site and year: coloured by its records, grey if withheld, and empty if it has none."""
    table = released.table
    sites, years = table["site"].unique(), table["year"].unique()
    counts = table["records"].to_numpy(float, na_value=np.nan).reshape(len(sites), len(years))
    words = [["withheld" if np.isnan(count) else f"{count:,.0f}" for count in row] for row in counts]
    hover = [
        [f"<b>{plain(site)}, {plain(year)}</b><br>Records: {word}" for year, word in zip(years, row, strict=True)]
        for site, row in zip(sites, words, strict=True)
    ]
    labelled = len(years) <= 16
    cells = {"type": "heatmap", "xgap": 2, "ygap": 2, "hovertext": hover, "hoverinfo": "text", "hoverongaps": False}

    def layer(values: np.ndarray) -> dict[str, Any]:
        text = np.where(np.isnan(values), "", words).tolist()
        labels = {"text": text, "texttemplate": "%{text}", "textfont": {"size": 12, "color": INK}} if labelled else {}
        return cells | labels | {"z": np.where(np.isnan(values), None, values).tolist()}  # type: ignore[call-overload]

    key = {"thickness": 10, "outlinewidth": 0, "lenmode": "pixels", "len": 160, "y": 1, "yanchor": "top"}
    return framed(
        released,
        [
            layer(np.where(counts > 0, counts, np.nan))
            | {
                "colorscale": scale(SEQUENTIAL[1:3] if labelled else SEQUENTIAL[1:]),
                "zmin": 0,
                "showscale": not labelled,
            }
            | {"colorbar": key | {"title": {"text": "Records"}}},
            layer(np.where(np.isnan(counts), 0, np.nan)) | {"colorscale": scale((BLANK, BLANK)), "showscale": False},
        ],
        height=(28 if len(sites) <= 25 else 19) * len(sites) + 56,
        margin={"t": 46, "b": 10},
        meta={"minWidth": 560},
        xaxis={"side": "top", "showgrid": False, "fixedrange": True, "tickvals": list(range(len(years)))}
        | {"ticktext": [plain(year, limit=12) for year in years], "tickfont": {"size": 13}}
        | {"range": [-0.5, len(years) - 0.5]},
        yaxis=_rows(sites),
    )


def _rows(names: np.ndarray | list[str]) -> dict[str, Any]:
    return {"range": [len(names) - 0.5, -0.5], "showgrid": False, "fixedrange": True, "ticks": ""} | {
        "tickvals": list(range(len(names))),
        "ticktext": [f"{plain(name, limit=42)} " for name in names],
    }
