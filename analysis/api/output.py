"""A result as a figure or a file."""

from importlib import import_module

import plotly.graph_objects as go

from ..errors import InputError
from ..released import Released
from ..views.export import to_csv

__all__ = ["figure", "to_csv"]


def figure(result: Released) -> go.Figure:
    """Draw a result as its page does."""
    if "figure" not in result.details:
        raise InputError("This result is a plain table, with no figure of its own.")
    module, _, name = result.details["figure"].rpartition(".")
    return getattr(import_module(f"..figures.{module}", __package__), name)(result)
