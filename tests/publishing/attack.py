"""What an outsider can work out from a published study's `counts.parquet`. It shares no code with the audit."""

import json

import numpy as np
import pandas as pd
import scipy.linalg
from scipy.optimize import linprog


def read_counts(folder):
    (file,) = folder.glob("builds/*/published/counts.parquet")
    counts = pd.read_parquet(file)
    ranges = json.loads(file.with_name("catalogue.json").read_text())["ranges"]
    # A withheld total is published as a range, which helps the outsider too.
    counts[["least", "most"]] = 0, 10**9
    counts.loc[counts["table"] == "", ["least", "most"]] = [ends or (0, 10**9) for ends in ranges]
    return counts


def sums(cells):
    """A row for each way in which some cells add up to another."""
    keys = [
        frozenset(zip(table.split(" by "), cell.split(" | "), strict=True) if table else ())
        for table, cell in zip(cells["table"], cells["cell"], strict=True)
    ]
    places, years = {key: place for place, key in enumerate(keys)}, {}
    parts = {}
    for key, place in places.items():
        for column, level in key:
            if column != "period":
                parts.setdefault((key - {(column, level)}, column), []).append(place)
            if column == "year":
                years.setdefault(key - {(column, level)}, {})[level] = place
    for key in places:
        if period := dict(key).get("period"):
            first, last = period[:4], period[-4:]
            own = years[key - {("period", period)}]
            parts[key, "year"] = [place for year, place in own.items() if first <= year <= last]
    rows = np.zeros((len(parts), len(keys)))
    for row, ((total, _), members) in zip(rows, parts.items(), strict=True):
        row[members], row[places[total]] = 1, -1
    return rows


def by_subtraction(rows, values, fewest, most):
    """Give each NaN of `values` that the sums fix, by elimination or by narrowing its bounds again and again."""
    hidden = np.isnan(values)
    low, high = np.where(hidden, fewest, values), np.where(hidden, most, values)
    width = None
    while width != (width := (high - low).sum()):
        least, greatest = np.where(rows > 0, rows * low, rows * high), np.where(rows > 0, rows * high, rows * low)
        up, down = least - least.sum(axis=1, keepdims=True), greatest - greatest.sum(axis=1, keepdims=True)
        high = np.minimum(high, np.where(rows > 0, up, np.where(rows < 0, -down, np.inf)).min(axis=0))
        low = np.maximum(low, np.where(rows > 0, down, np.where(rows < 0, -up, 0)).max(axis=0))
    found = {place: low[place] for place in np.flatnonzero(hidden & (low == high))}
    if hidden.any():
        solution = np.linalg.lstsq(rows[:, hidden], -rows[:, ~hidden] @ values[~hidden])[0]
        fixed = np.abs(scipy.linalg.null_space(rows[:, hidden])).max(axis=1, initial=0) < 1e-9
        found |= dict(zip(np.flatnonzero(hidden)[fixed], np.rint(solution[fixed]), strict=True))
    return found


def by_programme(rows, values, fewest, most):
    """Give each NaN of `values` whose tightest bounds leave one whole number."""
    hidden = np.isnan(values)
    problem = {
        "A_eq": rows[:, hidden],
        "b_eq": -rows[:, ~hidden] @ values[~hidden],
        "bounds": list(zip(fewest[hidden], most[hidden], strict=True)),
    }
    found = {}
    for place, unit in zip(np.flatnonzero(hidden), np.eye(hidden.sum()), strict=True):
        low, high = np.ceil(linprog(unit, **problem).fun - 1e-6), np.floor(1e-6 - linprog(-unit, **problem).fun)
        found |= {place: low} if low == high else {}
    return found


def pinned(counts, attack=by_subtraction, *, subjects=None):
    """List (subject, table, cell, value) for each withheld count that is pinned; the subject of `records` is None."""
    groups = dict(list(counts.groupby("subject", sort=False)))
    cells = next(iter(groups.values()))
    rows, records = sums(cells), cells["records"].to_numpy(float, na_value=np.nan)
    known = {None: attack(rows, records, np.zeros(len(records)), np.full(len(records), 1e9))}
    for subject in subjects or groups:
        mentions = groups[subject]["mentions"].to_numpy(float, na_value=np.nan)
        fewest, most = groups[subject][["least", "most"]].to_numpy(float).T
        known[subject] = attack(rows, mentions, fewest, np.fmin(records, most))
    return [
        (subject, cells["table"].iloc[place], cells["cell"].iloc[place], value)
        for subject, found in known.items()
        for place, value in found.items()
    ]
