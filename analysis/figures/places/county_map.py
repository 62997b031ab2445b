"""What the map component paints: a colour class for each county, the legend and the scatter."""

from typing import Any

import numpy as np
import pandas as pd

from ...places.geography import counties
from ...released import Released
from .. import style

STATUSES = ("shown", "zero", "unreliable", "withheld", "no data")

# Light, then dark. Even the lowest class stands clear of the page, which is what a county with no data looks like.
_STEPS = (
    ("#d3e7df", "#a6d1cb", "#74b7b7", "#43989f", "#1c7480", "#0a4a57"),
    ("#1d3d45", "#20565f", "#27777f", "#3f9ba2", "#72c3c5", "#b9ebe8"),
)
_AROUND_ZERO = (
    ("#25679b", "#7fb0d3", "#cfe0ec", "#f6dcc3", "#e59d5f", "#b04a0c"),
    ("#6db3e6", "#3a76a5", "#27435a", "#553a25", "#a86430", "#f5a462"),
)
# Thirds of the index run across in teal, and thirds of the measure run up in orange.
_BOTH = (
    ("#e6e4dc", "#a9cfd0", "#4f9ea8", "#efc49a", "#a9a38f", "#457a80", "#e08a3c", "#a06a3c", "#33383f"),
    ("#333d46", "#27636c", "#2fa3b3", "#7d5230", "#7f8578", "#7fc4c8", "#d9803a", "#e3b083", "#f2efe6"),
)
_ZERO = ("#f7e6a6", "#6b5f24")
_INKS = {"paper": style.PAPER, "ink": style.INK, "muted": style.MUTED, "rule": style.RULE, "grid": style.GRID}
_INKS |= {"blank": style.BLANK, "accent": style.ORANGE, "dots": style.TEAL}


def paint(released: Released) -> dict[str, Any]:
    """Describe the map, with one entry a county in the order of the shapes. Classes come from released values."""
    details, source = released.details, released.source
    table = released.table.set_index("fips").reindex(counties().index)
    x, y = table["index"].to_numpy(dtype=float), table["value"].to_numpy(dtype=float)
    own = pd.Index(STATUSES).get_indexer(table["status"])
    missing = np.where(own < 0, own, STATUSES.index("no data"))
    palette: tuple[tuple[str, ...], ...]
    if details["shows"] == "both":
        both = np.isfinite(x + y)
        breaks = [_quantiles(values[both], 3, distinct=False) for values in (x, y)]
        classes, palette = np.where(both, np.digitize(x, breaks[0]) + 3 * np.digitize(y, breaks[1]), -1), _BOTH
        status = np.where(np.isnan(x) & np.isfinite(y), missing, own)
    else:
        values, status = (x, np.where(np.isnan(x), missing, 0)) if details["shows"] == "index" else (y, own)
        if details["diverging"] and details["shows"] == "measure":
            sizes = _quantiles(np.abs(values), 3, distinct=False)
            breaks, palette = [[*(-size for size in sizes[::-1]), 0, *sizes]], _AROUND_ZERO
        else:
            breaks = [_quantiles(values[status != STATUSES.index("zero")], 6, distinct=True)]
            steps = np.linspace(0, 5, len(breaks[0]) + 1).round().astype(int) if breaks[0] else [3]
            palette = tuple(tuple(colours[step] for step in steps) for colours in _STEPS)
        classes = np.where(np.isnan(values), -1, np.digitize(values, breaks[0]))
    reason, reasons = pd.factorize(table["reason"].fillna(""))
    return {
        **{name: details[name] for name in ("shows", "state", "logged", "percent", "trend")},
        "titles": {"x": details["x"], "y": details["y"], "map": released.title},
        "footer": {
            "synthetic": source.synthetic,
            "source": source.name,
            "filters": source.selection,
            "policy": source.policy,
        },
        "themes": [
            {name: style.DARK[colour] if dark else colour for name, colour in _INKS.items()}
            | {"classes": palette[dark], "zero": _ZERO[dark]}
            for dark in (0, 1)
        ],
        "breaks": breaks,
        "statuses": STATUSES,
        "reasons": list(reasons),
        "class": classes.tolist(),
        "status": status.tolist(),
        "ownStatus": own.tolist(),
        "reason": reason.tolist(),
        "x": _numbers(x),
        "y": _numbers(y),
        "residents": _numbers(table["residents"].to_numpy(dtype=float)),
    }


def _quantiles(values: np.ndarray, classes: int, *, distinct: bool) -> list[float]:
    """Cut at quantiles, rounded so that the legend's numbers are the true edges."""
    values = values[np.isfinite(values)]
    if not len(values):
        return [] if distinct else [0.0] * (classes - 1)
    exact = np.quantile(values, np.arange(1, classes) / classes)
    cuts = [float(f"{cut:.2g}") for cut in exact]
    if len(set(cuts)) < len(set(exact)):
        cuts = [float(f"{cut:.3g}") for cut in exact]
    return sorted({cut for cut in cuts if values.min() < cut <= values.max()}) if distinct else cuts


def _numbers(values: np.ndarray) -> list[float | None]:
    """Keep four figures, which is all that is ever drawn or written."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = 10.0 ** np.clip(3 - np.floor(np.log10(np.abs(values))), 0, 12)
    rounded = (np.round(values * scale) / scale).astype(object)
    rounded[np.isnan(values)] = None
    return rounded.tolist()
