"""One subject's share in each group."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..released import UNRELIABLE, WITHHELD, Released
from .style import MUTED, TEAL, framed, plain, rows_layout, rows_of
from .tall import axis_in_view


def share_dots(released: Released) -> go.Figure:
    """Draw a dot and interval for each group: as counted, and beside it adjusted for length if it was."""
    table, adjusted = released.table.reset_index(drop=True), released.details["adjusted"]
    shown = table[table["status"] != WITHHELD]
    main = "adjusted_" if adjusted else ""
    series = [(main, "Adjusted for length" if adjusted else "As counted", True)]
    if adjusted:
        series.append(("", "As counted", False))
    traces = [
        intervals(
            *(shown[f"{prefix}{column}"] for column in ("share", "low", "high")),
            y=shown.index + (0.22 if not leading else -0.06 * adjusted),
            name=name,
            leading=leading,
            hovers=[f"{plain(row.group)}: {share_in_words(row, released)}" for row in rows_of(shown)],
        )
        for prefix, name, leading in series
    ]
    beside = [
        "withheld"
        if row.status == WITHHELD
        else f"<b>{getattr(row, f'{main}share'):.1%}</b>{' unreliable' * (row.status == UNRELIABLE)}"
        for row in rows_of(table)
    ]
    layout = rows_layout(dict(enumerate(plain(group, limit=42) for group in table["group"])), dict(enumerate(beside)))
    top = np.nanmax(shown.filter(["high", "adjusted_high"]).to_numpy(float), initial=0.001)
    # The room before zero keeps a dot there off its name.
    layout["xaxis"] |= {"tickformat": "~%", "range": [-0.04 * top, 1.05 * top]}
    layout["xaxis"]["title"] = {"text": "Share of narratives, with 95% interval"}
    return framed(released, [*traces[::-1], layout.pop("trace")], showlegend=adjusted, **axis_in_view(layout))


def intervals(
    value: Any, low: Any, high: Any, *, y: Any, name: str, hovers: list[str], leading: bool = True
) -> dict[str, Any]:
    """Make a trace of dots with horizontal intervals: solid if it is the `leading` series, and hollow beside that."""
    colour = TEAL if leading else MUTED
    bars = {"type": "data", "array": (high - value).tolist(), "arrayminus": (value - low).tolist(), "width": 0}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": value.tolist(),
        "y": y.tolist(),
        "error_x": bars | {"color": colour, "thickness": 2.2 if leading else 1},
        "marker": {"color": colour, "symbol": "circle" if leading else "circle-open", "size": 10 if leading else 6},
        "cliponaxis": False,
        "hovertext": hovers,
        "hoverinfo": "text",
    }


def share_in_words(row: Any, released: Released) -> str:
    """Write a row of released shares for a hover."""
    if row.status == WITHHELD:
        return "withheld, to protect a small count"
    text = (
        f"{row.mentions:,} of {row.records:,} {released.details['noun']}<br>{row.share:.1%} ({row.low:.1%} to "
        f"{row.high:.1%})"
    )
    if released.details["adjusted"]:
        text += (
            f" as counted<br>{row.adjusted_share:.1%} ({row.adjusted_low:.1%} to {row.adjusted_high:.1%}) adjusted "
            "for length"
        )
    return text + "<br>Unreliable: the interval is wide" * (row.status == UNRELIABLE)
