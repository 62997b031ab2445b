"""A small corpus whose themes, and whose one rare name, the tests know."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from analysis.text.corpus import cut_narratives

RARE_NAME = "Zyxwvutt"
THEMES = {
    "pills": "alprazolam oxycodone zolpidem tramadol diazepam morphine bottle pharmacy refill tablets",
    "water": "river bridge current diver boat shore swimming lake dock tide",
    "money": "eviction landlord rent debt loan bank wages overdue notice mortgage",
    "road": "highway truck brakes lane driver speed curve tire ditch traffic",
    "school": "teacher class grades campus exam student dorm lesson tutor semester",
    "fire": "smoke flames alarm heater soot kitchen burning engine ladder hose",
}


def records(n=1500, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": [f"{seed}-{row:05}" for row in range(n)],
            "manner": rng.choice(["Suicide", "Accident", "Homicide", "Undetermined"], n, p=[0.45, 0.35, 0.19, 0.01]),
            "sex": rng.choice(["Male", "Female", ""], n, p=[0.6, 0.37, 0.03]),
            "year": rng.integers(2015, 2021, n),
            "site": rng.choice(["North", "South", "East"], n),
        }
    )
    table.loc[(table["site"] == "East") & (table["year"] < 2018), "site"] = "North"
    chances = {name: np.full(n, 0.3) for name in THEMES}
    chances["pills"] = np.where(table["sex"] == "Female", 0.5, 0.2)
    chances["money"] = 0.1 + 0.1 * (table["year"].to_numpy() - 2015)

    def narrative(row):
        told = [name for name in THEMES if rng.random() < chances[name][row]] or ["road"]
        return " ".join(f"The {' '.join(rng.choice(THEMES[name].split(), rng.integers(6, 14)))}." for name in told)

    table["text"] = [narrative(row) for row in range(n)]
    table.loc[:2, "text"] += f" {RARE_NAME} was there." * 12
    table.loc[10:24, "text"] = ["", "No report on file", "N/A"] * 5
    return table


def corpus(*columns):
    return cut_narratives(pa.table({f"n{i}": pa.array(column, pa.string()) for i, column in enumerate(columns)}))


def spelled(stream):
    """A stream's narratives as lists of tokens, with "" for a break."""
    names, bounds = [*stream.tokens, ""], stream.narrative_bounds
    return [[names[i] for i in stream.ids[start:end]] for start, end in pairwise(bounds)]
