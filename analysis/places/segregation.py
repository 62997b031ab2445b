"""Segregation indices for each county, from the residents of its tracts (Reardon and Firebaugh 2002)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..text.prose import upper_first

GROUPS = ("white", "black", "asian", "hispanic", "other")
"""Hispanic residents of any race are one group; the rest are non-Hispanic. `asian` includes Pacific Islanders."""
COMPARED = ("black", "hispanic", "asian")
"""The groups that are each set against White residents."""

EVENNESS = {"relative_diversity": "relative diversity", "theil_h": "Theil's H", "dissimilarity": "dissimilarity"}
INDICES = {name: upper_first(label) for name, label in EVENNESS.items()}
for _group in COMPARED:
    INDICES |= {f"{_group}_white_{name}": f"{_group.title()}-White {label}" for name, label in EVENNESS.items()}
    INDICES[f"{_group}_isolation"] = f"{_group.title()} isolation"
    INDICES[f"{_group}_white_exposure"] = f"{_group.title()} exposure to White residents"


@dataclass(frozen=True, eq=False)
class Tracts:
    """Residents of each tract by group."""

    county: np.ndarray
    """Each tract's county code, as a whole number."""
    counts: np.ndarray
    """(groups, tracts), in the order of `GROUPS`."""
    notes: tuple[str, ...] = ()


def measure_segregation(tracts: Tracts) -> pd.DataFrame:
    """Give every index in `INDICES`, with `populated_tracts` and `population`, indexed by `fips`.

    An index has no value, rather than zero, where there is nothing to compare: one populated tract, or one group.
    """
    order = np.argsort(tracts.county, kind="stable")
    codes, starts, sizes = np.unique(tracts.county[order], return_index=True, return_counts=True)
    counts = np.take(tracts.counts, order, axis=1).astype(float)

    def by_county(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, axis=-1, dtype=float)

    totals, own_information = by_county(counts), by_county(_x_log_x(counts))

    def evenness(groups: list[int]) -> dict[str, np.ndarray]:
        tract, county = counts[groups], totals[groups]
        residents, population = tract.sum(axis=0), county.sum(axis=0)
        shares = county / population
        interaction = population - (county * shares).sum(axis=0)
        within = population - by_county(np.einsum("gt,gt->t", tract, tract) * _inverse(residents))
        entropy = _x_log_x(population) - _x_log_x(county).sum(axis=0)
        entropy_within = by_county(_x_log_x(residents)) - own_information[groups].sum(axis=0)
        moves = by_county(np.abs(tract - np.repeat(shares, sizes, axis=1) * residents).sum(axis=0))
        defined = (by_county(residents > 0) > 1) & ((county > 0).sum(axis=0) > 1)
        values = (1 - within / interaction, 1 - entropy_within / entropy, moves / (2 * interaction))
        return {name: np.where(defined, value.clip(0, 1), np.nan) for name, value in zip(EVENNESS, values, strict=True)}

    residents = counts.sum(axis=0)
    populated, per_resident = by_county(residents > 0), _inverse(residents)
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = evenness(list(range(len(GROUPS))))
        for group in COMPARED:
            at = GROUPS.index(group)
            columns |= {f"{group}_white_{name}": value for name, value in evenness([0, at]).items()}
            contact = by_county(counts[[at, 0]] * (counts[at] * per_resident)) / totals[at]
            columns[f"{group}_isolation"], columns[f"{group}_white_exposure"] = np.where(populated > 1, contact, np.nan)
    columns |= {"populated_tracts": populated.astype(int), "population": np.rint(totals.sum(axis=0)).astype(int)}
    return pd.DataFrame(columns, index=pd.Index([f"{code:05d}" for code in codes.tolist()], name="fips"))


def _x_log_x(values: np.ndarray) -> np.ndarray:
    """Zero at zero, so that an absent group adds nothing to entropy."""
    return values * np.log(np.maximum(values, 1e-300))


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)
