"""Do the coders agree? One answer for a study's batches and for any file of ratings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...coding.agreement import MEASURES, Coefficient, Scale, compare_coders, measure_agreement, suggest_partners
from ...coding.ratings import as_of_round, encode, to_long
from ...disclosure.gate import release_public
from ...errors import InputError, NoAnswerError
from ...intake.tables import read_table
from ...released import Released, Source
from ...stats.proportions import clopper_pearson
from ..wording import listed, percent

TITLES = dict(
    zip(
        MEASURES,
        ("Percent agreement", "Cohen's kappa", "Fleiss' kappa", "Krippendorff's alpha", "Gwet's AC1"),
        strict=True,
    )
)
MAX_GROUPS = 2_000

_METHOD = (
    "Percent agreement is the share of pairs of coders who gave a record the same answer. The others subtract what "
    "chance would give, and differ in what they take that to be: 1 is perfect and 0 is chance. With more than two "
    "coders, Cohen's kappa is Conger's extension of it. When a code is rare, kappa and alpha can be near 0 although "
    "coders almost always agree, while AC1 stays high even if they agree on no case at all: read them together.\n\n"
    "Intervals are 95% intervals from Gwet's linearised standard errors. Where agreement is perfect, the lower end "
    "comes from the exact binomial bound on percent agreement instead."
)
_CODERS_METHOD = (
    "A coder's agreement is the share of the other readers of their records who gave the same answer, with an exact "
    "95% interval. Pairs put the most discrepant coder with the strongest, the next with the next, and so on. A "
    "discrepant coder is not always the one who is wrong."
)


@dataclass(frozen=True, eq=False)
class Rated:
    """Ratings in long form, ready to be asked about. They stay in the library."""

    table: pd.DataFrame
    source: Source
    notes: tuple[str, ...] = ()


def read_ratings(path: Path, *, roles: Mapping[str, str] | None = None, coders: Sequence[str] = ()) -> Rated:
    """Read a file of ratings, wide or long."""
    long = to_long(read_table(path), roles=roles, coders=coders)
    return Rated(long.table, Source(path.name), long.notes)


def agreement(rated: Rated, *, by: Sequence[str] = (), scale: Scale = "nominal") -> Released:
    """Give every measure for each code, and for each batch or round if `by` names them."""

    def rows_of(table: pd.DataFrame) -> list[dict[str, Any]]:
        ratings, names = encode(table)
        sizes = {"records": len(np.bincount(ratings.shared.records)), "coders": len(names)}
        return [
            {"measure": name, **asdict(one), **sizes} for name, one in measure_agreement(ratings, scale=scale).items()
        ]

    def blank(reason: str) -> list[dict[str, Any]]:
        return [{"measure": name, **asdict(Coefficient(note=reason))} for name in MEASURES]

    rows, keys, notes = _by_group(rated, by, rows_of, blank)
    table = pd.DataFrame(rows)
    if table["records"].hasnans:
        table = table.astype({"records": "Int64", "coders": "Int64"})
    notes += tuple(dict.fromkeys(f"{_named(row, keys)}{row['note']}" for row in rows if row["note"]))[:8]
    if scale != "nominal":
        notes += (f"On the {scale} scale near misses earn part credit, which makes these weighted kappas and AC2.",)
    return release_public(table, rated.source).described(
        title="Agreement between coders",
        finding=_agreement_in_words(rows, keys),
        notes=notes,
        method=_METHOD,
        figure="coding.agreement_dots",
        groups=keys,
        titles=TITLES,
    )


def coders(rated: Rated, *, by: Sequence[str] = (), pooled: bool = False) -> Released:
    """List each code's coders, most discrepant first, each with a partner. `pooled` takes all the codes together."""
    if pooled and "code" in rated.table:
        records = rated.table.groupby(["record", "code"], observed=True).ngroup()
        rated = replace(rated, table=rated.table.assign(record=records).drop(columns="code"))

    def rows_of(table: pd.DataFrame) -> list[dict[str, Any]]:
        ratings, names = encode(table)
        measure_agreement(ratings)  # It says why, if there is nothing to compare.
        shared, agreed = compare_coders(ratings)
        order = sorted(np.flatnonzero(shared), key=lambda coder: agreed[coder] / shared[coder])
        (low, high), partners = clopper_pearson(agreed, shared), suggest_partners(len(order))
        return [
            {"coder": names[one], "records": shared[one], "agreement": agreed[one] / shared[one]}
            | {"low": low[one], "high": high[one], "partner": names[order[partner]]}
            for one, partner in zip(order, partners, strict=True)
        ]

    rows, keys, notes = _by_group(rated, by, rows_of, lambda reason: [])
    table = pd.DataFrame(rows)
    return release_public(table, rated.source).described(
        title="Each coder's agreement with the others",
        finding="" if keys and len(table.drop_duplicates(keys)) > 1 else _coders_in_words(table),
        notes=notes,
        method=_CODERS_METHOD,
    )


def _by_group(
    rated: Rated,
    by: Sequence[str],
    rows_of: Callable[[pd.DataFrame], list[dict[str, Any]]],
    blank: Callable[[str], list[dict[str, Any]]],
) -> tuple[list[dict[str, Any]], list[str], tuple[str, ...]]:
    """Answer for each group. One that can't be answered says why, and if none can, that is the error."""
    for name in by:
        if name not in ("code", "batch", "round") or name not in rated.table:
            raise InputError(f"These ratings can't be split by {name!r}: that takes a column named batch or round.")
    keys = [name for name in ("code", "batch", "round") if name in rated.table and (name == "code" or name in by)]
    rows, problems, groups = [], [], 0
    for labels, table in _groups(rated.table, keys):
        if (groups := groups + 1) > MAX_GROUPS:
            raise InputError(f"There are more than {MAX_GROUPS:,} codes and batches. Check which column names them.")
        try:
            rows += [labels | row for row in rows_of(table)]
        except NoAnswerError as problem:
            problems.append(problem)
            rows += [labels | row for row in blank(str(problem))]
    if len(problems) == groups:
        raise problems[0]
    notes = rated.notes
    if "round" in rated.table and rated.table["round"].nunique() > 1:
        later = "Later rounds follow discussion, so they overstate how well coders agree alone."
        notes += (later if "round" in keys else f"First-round answers only. {later}",)
    return rows, keys, notes


def _groups(table: pd.DataFrame, keys: list[str]) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    outer = [key for key in keys if key != "round"]
    for levels, group in table.groupby(outer, sort=False, observed=True) if outer else [((), table)]:
        labels = dict(zip(outer, levels, strict=True))
        if "round" not in group:
            yield labels, group
        elif "round" not in keys:
            yield labels, group[group["round"] == group["round"].min()]
        else:
            yield from ((labels | {"round": int(one)}, as_of_round(group, one)) for one in np.unique(group["round"]))


def _named(row: Mapping[str, Any], keys: list[str]) -> str:
    names = [f"round {row[key]}" if key == "round" else str(row[key]) for key in keys]
    return f"{', '.join(names)}: " if names else ""


def _agreement_in_words(rows: list[dict[str, Any]], keys: list[str]) -> str:
    groups = [rows[start : start + len(MEASURES)] for start in range(0, len(rows), len(MEASURES))]
    groups = [group for group in groups if "records" in group[0]]
    first_round = min(group[0].get("round", 1) for group in groups)
    groups = [group for group in groups if group[0].get("round", 1) == first_round]
    agreed, _, _, alpha, ac1 = min(groups, key=lambda group: np.nan_to_num(group[3]["value"], nan=2))
    lead = f"Agreement is weakest for {_named(agreed, keys)}coders" if len(groups) > 1 else "Coders"
    seen = f"{lead} gave the same answer {percent(agreed['value'])} of the time on {agreed['records']:,} shared records"
    if np.isnan(alpha["value"]):
        return f"{seen}, but only one answer was ever given, so that says nothing of agreement beyond chance."
    return (
        f"{seen}; Krippendorff's alpha is {alpha['value']:.2f} (95% interval {alpha['low']:.2f} to "
        f"{alpha['high']:.2f}) and Gwet's AC1 is {ac1['value']:.2f}."
    )


def _coders_in_words(table: pd.DataFrame) -> str:
    first, last = table.iloc[0], table.iloc[-1]
    if np.isclose(first["agreement"], last["agreement"]):
        return f"No coder stands out: each agrees with the others {percent(first['agreement'])} of the time."
    pairs = [f"{row.coder} with {row.partner}" for row in table.head(min(-(-len(table) // 2), 3)).itertuples()]
    return (
        f"{first['coder']} agrees with the others least ({percent(first['agreement'])}) and {last['coder']} most "
        f"({percent(last['agreement'])}). Suggested pairs: {listed(pairs)}."
    )
