"""Finding the figure that a view named for its result."""

from collections.abc import Callable
from importlib import import_module

import plotly.graph_objects as go

from ..released import Released


def figure_of(released: Released) -> Callable[..., go.Figure] | None:
    """Give the function that draws a result. A plain table has none, nor has the county map, which isn't Plotly's."""
    module, _, name = released.details.get("figure", "").rpartition(".")
    return getattr(import_module(f".{module}", __package__), name) if name else None
