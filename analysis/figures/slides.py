"""Results cut down to the rows that an audience can read on one slide."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..released import SHOWN, WITHHELD, Released
from ..stats.dendrogram import cluster
from ..text.cells import UNKNOWN

MOST_TOPICS = 12
MOST_ROWS = 12


def abridged(released: Released) -> Released:
    """Give a result whose figure fits a slide. If rows had to go, the source line inside the figure says which."""
    cut = {
        "heatmap.heatmap": _strongest_topics,
        "regression.forest": _first_columns,
        "places.models.picks": _picked_controls,
        "places.models.differences": _largest_differences,
        "words.leans": _both_ends,
        "words.associations": _both_ends,
        "words.pairs": _first_rows,
    }
    figure = released.details.get("figure")
    return cut[figure](released) if figure in cut else released


def _strongest_topics(released: Released) -> Released:
    """Keep each group's strongest topic, then each one's second, and so on. The finding's is the first of them."""
    table, groups = released.table, len(released.details["groups"])
    if (topics := len(table) // groups) <= MOST_TOPICS:
        return released
    low = table["adjusted_low" if "adjusted_low" in table else "low"]
    lead = (np.arcsin(np.sqrt(low)) - np.arcsin(np.sqrt(table["overall"]))).astype(float)
    lead = lead.where((table["status"] == SHOWN) & (table["group"] != UNKNOWN), -np.inf).to_numpy().reshape(-1, groups)
    rank = np.argsort(np.argsort(-lead, axis=0, kind="stable"), axis=0)
    rows = np.sort(np.lexsort((-lead.max(axis=1), np.where(lead > 0, rank, topics).min(axis=1)))[:MOST_TOPICS])
    kept = table.take((rows[:, None] * groups + np.arange(groups)).ravel())
    no_tree = cluster(np.empty((0, 0)))
    remark = f"The {MOST_TOPICS} most distinctive of {topics} topics."
    return _cut(released, kept, remark).described(row_tree=no_tree, column_tree=no_tree)


def _first_columns(released: Released) -> Released:
    """Keep whole columns of a regression, starting from the one that its finding is about."""
    table = released.table
    sizes = table.groupby("term", sort=False).size() + 1
    estimated = table.loc[(table["status"] != WITHHELD) & ~table["reference"], "term"]
    kept = list(estimated[:1]) or [sizes.index[0]]
    for term in sizes.index.difference(kept, sort=False):
        if sizes[[*kept, term]].sum() <= MOST_ROWS:
            kept.append(term)
    if len(kept) == len(sizes):
        return released
    others = ", ".join(released.details["titles"][term] for term in sizes.index if term not in kept)
    return _cut(released, table[table["term"].isin(kept)], f"In the model, but not drawn: {others}.")


def _picked_controls(released: Released) -> Released:
    table = released.table
    if len(table) <= MOST_ROWS or not table["in_model"].any():
        return released
    return _cut(released, table[table["in_model"]], f"Only the controls that were picked, of {len(table)}.")


def _largest_differences(released: Released) -> Released:
    table = released.table
    rows = table.loc[table["difference"].abs().nlargest(MOST_ROWS).index]
    return _cut(released, rows, f"The {len(rows)} largest of {len(table)}.") if len(table) > MOST_ROWS else released


def _both_ends(released: Released) -> Released:
    """Keep the words at the two ends of an axis. Some results hold their words beside the table."""
    beside, half = isinstance(released.details.get("words"), pd.DataFrame), MOST_ROWS // 2
    if len(words := released.details["words"] if beside else released.table) <= MOST_ROWS:
        return released
    rows, remark = pd.concat([words.head(half), words.tail(half)]), f"The {half} at each end of {len(words)} words."
    return _cut(released, released.table, remark).described(words=rows) if beside else _cut(released, rows, remark)


def _first_rows(released: Released) -> Released:
    table = released.table
    remark = f"The first {MOST_ROWS} of {len(table)}."
    return _cut(released, table.head(MOST_ROWS), remark) if len(table) > MOST_ROWS else released


def _cut(released: Released, rows: pd.DataFrame, remark: str) -> Released:
    source = replace(released.source, selection=f"{remark} {released.source.selection}".strip())
    return replace(released, table=rows.reset_index(drop=True), source=source).described(abridged=remark)
