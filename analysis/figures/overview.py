"""A study's records by group."""

import plotly.graph_objects as go

from ..released import Released
from .style import TEAL, framed, plain


def count_bars(released: Released) -> go.Figure:
    """Draw a bar for each group, naming the withheld ones."""
    table = released.table
    counts = table["records"].fillna(0).tolist()
    labels = [
        f"{count:,}" if shown else "withheld" for count, shown in zip(counts, table["records"].notna(), strict=True)
    ]
    bars = {"type": "bar", "orientation": "h", "x": counts, "text": labels, "textposition": "outside"}
    return framed(
        released,
        [bars | {"marker": {"color": TEAL}, "hoverinfo": "skip", "cliponaxis": False}],
        height=min(30, max(18, 600 // len(table))) * len(table) + 20,
        margin={"b": 6, "r": 60},
        xaxis={"visible": False, "fixedrange": True},
        yaxis={"autorange": "reversed", "fixedrange": True, "showgrid": False, "tickvals": list(range(len(table)))}
        | {"ticktext": [f"{plain(group, limit=36)} " for group in table["group"]]},
    )
