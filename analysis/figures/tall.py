"""Charts of rows that are taller than a laptop's screen."""

from typing import Any

_TALLEST = 380
"""What a screen 720 pixels high leaves below a page's sentence and controls."""
_TICKS = 24


def axis_in_view(layout: dict[str, Any]) -> dict[str, Any]:
    """Move a tall `rows_layout`'s axis above its rows, where its ticks stay as the page scrolls."""
    if layout["height"] <= _TALLEST:
        return layout
    return layout | {
        "margin": {"t": 82, "b": 8},
        "xaxis": layout["xaxis"] | {"side": "top"},
        "legend": {"yref": "container", "y": 1, "yanchor": "top"},
        "meta": layout["meta"] | {"stickyHeader": _TICKS},
    }
