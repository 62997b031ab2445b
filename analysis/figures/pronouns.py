"""The masked probe, the audit, and text with its links or changes marked."""

import html
import re
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..released import Released
from .inks import inks
from .style import MUTED, ORANGE, RULE, SEQUENTIAL, SERIES, TEAL, framed, muted, plain, scale

_ROW = 26
_FIXED = {"showgrid": False, "fixedrange": True}


def probe(released: Released) -> go.Figure:
    """Draw a bar for each pronoun or, for a sentence with choices, a row of cells for each choice."""
    table = released.table.assign(label=released.details["labels"], value=released.table["probability"].fillna(0))
    if table["context"].nunique() > 1:
        return _probe_grid(released, table)
    bars = {"type": "bar", "orientation": "h", "x": table["value"].tolist(), "y": table["word"].tolist()}
    bars |= {"text": table["label"].tolist(), "textposition": "outside", "cliponaxis": False, "hoverinfo": "y+text"}
    return framed(
        released,
        [bars | {"marker": {"color": TEAL}}],
        height=250,
        margin={"r": 50},
        xaxis={
            "range": [0, 1],
            "tickformat": ".0%",
            "fixedrange": True,
            "title": _title("Chance of filling the blank"),
        },
        yaxis=_FIXED | {"autorange": "reversed", "ticksuffix": " ", "tickfont": {"size": 16}},
    )


def _probe_grid(released: Released, table: pd.DataFrame) -> go.Figure:
    rows, contexts = pd.factorize(table["context"])
    columns, _ = pd.factorize(table["pronoun"])
    cells = {
        "type": "heatmap",
        "z": table["value"].to_numpy().reshape(len(contexts), -1).tolist(),
        "zmin": 0,
        "zmax": 1,
    }
    cells |= {"colorscale": scale(SEQUENTIAL), "showscale": False, "xgap": 3, "ygap": 3, "hoverinfo": "skip"}
    labels = {"type": "scatter", "mode": "text", "x": columns.tolist(), "y": rows.tolist(), "hoverinfo": "skip"}
    labels |= {
        "text": table["label"].tolist(),
        "textfont": {"color": inks(table["value"].to_numpy(), SEQUENTIAL)},
    }
    words = table["word"][rows == 0]
    return framed(
        released,
        [cells, labels],
        height=40 * len(contexts) + 66,
        margin={"t": 56, "b": 6},
        meta={"minWidth": 680},
        xaxis=_FIXED
        | {"side": "top", "range": [-0.5, len(words) - 0.5], "title": _title("Chance of filling the blank")}
        | {"tickvals": list(range(len(words))), "ticktext": [f"<b>{word}</b>" for word in words]},
        yaxis=_FIXED
        | {"range": [len(contexts) - 0.5, -0.5], "tickvals": list(range(len(contexts)))}
        | {"ticktext": [f"with “{plain(context, limit=30)}” " for context in contexts]},
    )


def _title(text: str) -> dict[str, Any]:
    return {"text": text, "font": {"size": 13, "color": MUTED}}


def audit(released: Released) -> go.Figure:
    """Draw each group's accuracy before and after augmentation, under a heading for its set and comparison."""
    table = released.table
    blocks = pd.factorize(table["sentences"] + table["comparison"])[0]
    table = table.assign(y=np.arange(len(table)) + 1.2 * blocks + 1, label=released.details["labels"])
    headings, groups = table.drop_duplicates(["sentences", "comparison"]), table[table["group"] != "gap"]
    several = table["sentences"].nunique() > 1
    titles = [
        f"<b>{plain(row.sentences, limit=28) + ', by' if several else 'By'} {row.comparison}</b> "
        for row in headings.itertuples()
    ]
    lowest = min(0.5, groups[["before_low", "after_low"]].min().min() - 0.02)
    rows_axis = _FIXED | {"range": [table["y"].max() + 0.6, -0.6]}
    return framed(
        released,
        [
            _accuracies(groups, "before", ORANGE, "circle-open", -0.16),
            _accuracies(groups, "after", TEAL, "circle", 0.16),
            {"type": "scatter", "x": [], "y": [], "yaxis": "y2", "showlegend": False},
        ],
        height=round(_ROW * (table["y"].max() + 1)) + 86,
        margin={"t": 30, "b": 56},
        meta={"minWidth": 760},
        xaxis={"range": [lowest, 1.01], "tickformat": ".0%", "fixedrange": True, "automargin": False}
        | {"title": _title("Pronouns resolved correctly, with 95% interval"), "linecolor": RULE},
        yaxis=rows_axis
        | {"tickvals": [*(headings["y"] - 1).tolist(), *table["y"].tolist()]}
        | {"ticktext": [*titles, *(f"{group} " for group in table["group"])]},
        yaxis2=rows_axis
        | {"overlaying": "y", "side": "right", "tickvals": table["y"].tolist(), "tickfont": {"size": 13}}
        | {"ticktext": [f" <b>{change}</b> {muted(plain(p))}" for change, p in table["label"]]},
    )


def _accuracies(table: pd.DataFrame, stage: str, colour: str, symbol: str, shift: float) -> dict[str, Any]:
    value, low, high = table[stage], table[f"{stage}_low"], table[f"{stage}_high"]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": f"{stage.capitalize()} augmentation",
        "x": value.tolist(),
        "y": (table["y"] + shift).tolist(),
        "error_x": {"type": "data", "array": (high - value).tolist(), "arrayminus": (value - low).tolist()}
        | {"width": 0, "color": colour, "thickness": 1.5},
        "marker": {"color": colour, "symbol": symbol, "size": 9, "line": {"width": 1.5, "color": colour}},
        "hovertext": [
            f"<b>{group}</b>, {stage}: {shares[0]:.1%} ({shares[1]:.1%} to {shares[2]:.1%}) of {pronouns:,} pronouns"
            for group, pronouns, *shares in zip(table["group"], table["pronouns"], value, low, high, strict=True)
        ],
        "hoverinfo": "text",
    }


def linked_text(released: Released) -> str:
    """Write the text as HTML in which each person has a colour, and each pronoun names its person below it."""
    text, pieces, done = released.details["text"], [], 0
    for start, end, person, caption in released.details["marks"]:
        if start < done:
            continue
        colour = MUTED if person is None else SERIES[person % (len(SERIES) - 1)]
        marked = f"<mark>{html.escape(text[start:end])}</mark>"
        below = f"<small>{html.escape(caption)}</small>" if caption else ""
        kind = "ut-pronoun" if caption else "ut-person"
        pieces += [
            html.escape(text[done:start]),
            f'<span class="{kind}" style="--person:{colour}">{marked}{below}</span>',
        ]
        done = end
    return f'<p class="ut-linked">{"".join(pieces)}{html.escape(text[done:])}</p>'


def changed_text(released: Released) -> str:
    """Write the copies as an HTML table, with the changed words marked."""
    original = re.split(r"(\w+)", released.table["text"].iloc[0])
    rows = []
    for version, text in released.table.itertuples(index=False):
        parts = zip(map(html.escape, re.split(r"(\w+)", text)), map(html.escape, original), strict=True)
        marked = "".join(new if new == old else f"<mark>{new}</mark>" for new, old in parts)
        rows.append(f'<tr><th scope="row">{version}</th><td>{marked}</td></tr>')
    return f'<table class="ut-copies" style="--person:{TEAL}">{"".join(rows)}</table>'
