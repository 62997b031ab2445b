"""A result as a figure or a file."""

import plotly.graph_objects as go

from ..errors import InputError
from ..released import Released
from ..reports.charts import plotted
from ..views.export import to_csv

__all__ = ["figure", "to_csv"]


def figure(result: Released) -> go.Figure:
    """Draw a result as its page does."""
    if (drawn := plotted(result)) is None:
        raise InputError("This result is a plain table, with no figure of its own.")
    return drawn
