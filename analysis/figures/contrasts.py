"""Every topic's difference between two groups, as a volcano plot."""

import numpy as np
import plotly.graph_objects as go

from ..released import WITHHELD, Released
from .labels import point_labels
from .regression import NO_DIFFERENCE, odds_axis
from .style import DIVERGING, RULE, framed, plain, shortened

_SMALLEST_Q = 1e-300


def volcano(released: Released) -> go.Figure:
    """Draw each odds ratio against its strength of evidence. A point's `customdata` names its subject."""
    table = released.table[released.table["status"] != WITHHELD]
    # On a root scale, a few overwhelming results leave room for the many modest ones.
    table = table.assign(y=np.sqrt(-np.log10(table["q"].clip(lower=_SMALLEST_Q))))
    level, top = plain(released.details["level"], limit=30), max(2.0, np.max(table["y"].to_numpy(), initial=0)) * 1.1
    kinds = (
        (f"Rarer for {level}", table["differs"] & (table["odds_ratio"] < 1), DIVERGING[0], "triangle-down"),
        ("No clear difference", ~table["differs"], RULE, "circle"),
        (f"Commoner for {level}", table["differs"] & (table["odds_ratio"] > 1), DIVERGING[-1], "triangle-up"),
    )
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": table["odds_ratio"][chosen].tolist(),
            "y": table["y"][chosen].tolist(),
            "customdata": [[topic] for topic in table["topic"][chosen]],
            "marker": {"color": colour, "symbol": symbol, "size": 9, "opacity": 0.85},
            "hoverinfo": "text",
            "hovertext": [
                f"<b>{plain(row.label)}</b><br>Odds ratio {row.odds_ratio:.2f} ({row.low:.2f} to {row.high:.2f}), "
                f"q {'< 0.001' if row.q < 0.001 else f'= {row.q:.3f}'}<br>"
                f"{row.adjusted_share:.1%} against {row.reference_share:.1%}<br><i>{plain(row.words, wrap=56)}</i>"
                for row in table[chosen].itertuples()
            ],
        }
        for name, chosen, colour, symbol in kinds
    ]
    ratios = table["odds_ratio"].to_numpy()
    x = odds_axis(
        np.concatenate([ratios * 1.25, ratios / 1.25]),
        f"Odds ratio against {plain(released.details['against'], limit=40)}",
    )
    named = table[table["differs"]]
    labels = point_labels(
        np.log10(named["odds_ratio"]).tolist(),
        named["y"].tolist(),
        [shortened(label, 32) for label in named["label"]],
        ranges=(x["range"], (0, top)),
        pixels=(820, 350),
        most=14,
    )
    powers = [power for power in (5, 20, 50, 100, 200) if np.sqrt(power) < top]
    ticks = {
        "tickvals": np.sqrt([0, -np.log10(0.05), *powers]).tolist(),
        "ticktext": ["1", "0.05", *(f"10<sup>−{power}</sup>" for power in powers)],
    }
    return framed(
        released,
        traces,
        height=440,
        margin={"t": 34, "l": 70},
        meta={"minWidth": 640},
        xaxis=x | {"fixedrange": True, "automargin": False},
        yaxis=ticks
        | {"range": [-top / 40, top], "fixedrange": True, "title": {"text": "q (higher is stronger evidence)"}},
        shapes=[NO_DIFFERENCE],
        annotations=labels,
    )
