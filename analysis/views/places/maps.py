"""Where is segregation high, and what goes with it?"""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from ...disclosure.gate import release_counts, release_shares
from ...errors import MissingPartError, NoAnswerError
from ...places import marks
from ...places.geography import counties, find_counties, state_names
from ...places.joined import Places
from ...places.measures import RESIDENTS, Measure
from ...places.names import lower_first
from ...places.question import among_states, default_exposure, outcomes
from ...released import SHOWN, UNRELIABLE, WITHHELD, Released, Source
from ...study.factors import Factor, Where
from ...study.narratives import Narratives, has_narratives
from ...study.places import load_places
from ...study.study import Study
from ...text.prose import plural
from ..prevalence import SHARES_METHOD
from ..subjects import Subject, find_outcome
from .fitted import source_of
from .tables import INDEX_METHOD
from .wording import number, rises_with_segregation

Shows = Literal["index", "measure", "both"]
ZERO, NO_DATA = "zero", "no data"
_SCATTER_METHOD = (
    "Each colour holds about as many counties as the next. In the scatter, a circle's area is its county's residents, "
    "and the line is least squares weighted by them, with no controls. Both use only the values that are shown. A "
    "rate is crude unless its name says age-adjusted: direct, to the 2000 US standard, with a Fay-Feuer interval."
)


def county_map(
    study: Study,
    *,
    measure: str | Subject | None = None,
    index: str | None = None,
    shows: Shows = "index",
    state: str | None = None,
    where: Where = (),
) -> Released:
    """Give a row a county with an `index` and a `measure`, or a subject's share of the narratives there."""
    places = study.part(load_places)
    if isinstance(measure, Subject):
        x = places.find(index) if index else default_exposure(places)
        released, y = _shares(study, measure, where)
        source = replace(released.source, name=f"{released.source.name}; {x.table}")
    else:
        y = places.find(measure or (*outcomes(places), RESIDENTS)[0])
        x = places.find(index) if index else default_exposure(places, y)
        source = source_of(study, [x, y])
        released = _values(study, y, source)
    along = _values(study, x, source).table
    on_map = places.values.index.isin(counties().index)
    inside = among_states(places, (state,) if state else ())

    def beside(rows: pd.DataFrame) -> pd.DataFrame:
        names = counties().reindex(places.values.index)
        known = {"fips": names.index, "county": names["name"].array, "state": places.states.array}
        known |= {"residents": places.values[RESIDENTS].array, "index": along["value"]}
        return pd.concat([pd.DataFrame(known), rows], axis=1)[inside & on_map].reset_index(drop=True)

    lost = int((released.table["value"].notna() & inside & ~on_map).sum())
    released = replace(released.derive(beside), source=source)
    logged = y.kind == "population" or (bool(y.log) and y.kind == "rate")
    trend = _trend(released.table, logged=logged)
    place = f" in {state_names()[state]}" if state else ""
    titles = {"index": x.label, "measure": y.label, "both": f"{x.label} and {lower_first(y.label)}"}
    return released.described(
        title=f"{titles[shows]} by county{place}",
        finding=_finding(released.table, x, y, shows, trend, place),
        notes=(f"{plural(lost, 'county')} with a value can't be drawn; see the County data page.",) * bool(lost),
        method="\n\n".join([INDEX_METHOD, _SCATTER_METHOD, *[SHARES_METHOD] * isinstance(measure, Subject)]),
        shows=shows,
        state=state,
        x=x.label,
        y=y.label,
        logged=logged,
        diverging=y.kind == "gap",
        percent=isinstance(measure, Subject),
        trend=trend,
    )


def county_profile(study: Study, *, fips: str) -> Released:
    """Give a row a measure for one county, with its place among the counties whose values are shown."""
    places = study.part(load_places)
    if fips not in counties().index:
        raise NoAnswerError(f"There is no county with the code {fips} on the map.")
    at, rows = places.values.index.get_loc(fips), []
    measures = [
        places.measures[name] for name in places.of_kind("rate", "gap", "count", "index", "population", "value")
    ]
    for measure in measures:
        cells = _cells(places, measure)
        others = cells["value"][~study.policy.is_small(cells["basis"]) & ~np.isnan(cells["value"])]
        own = {name: column[at] for name, column in cells.items()}
        rank = (np.mean(others < own["value"]) + np.mean(others <= own["value"])) * 50 if len(others) else np.nan
        rows.append(
            {"measure": measure.label, **own, "percentile": np.nan if np.isnan(own["value"]) else rank}
            | {"median": np.median(others) if len(others) else np.nan}
        )
    released = _release(study, pd.DataFrame(rows), source_of(study, measures), also=["percentile"])
    name, state = counties().loc[fips, ["name", "state_name"]]
    index = default_exposure(places)
    row = released.table.iloc[measures.index(index)]
    finding = f"{name} has no value for {lower_first(index.label)}."
    if not np.isnan(row["value"]):
        finding = f"{name} has a {lower_first(index.label)} of {row['value']:.3f}, "
        finding += f"which is more segregated than {min(row['percentile'], 99):.0f}% of counties."
    return released.described(title=f"{name}, {state}", finding=finding)


def has_topic_map(study: Study) -> bool:
    """Say whether the narratives have a column of counties that are on the map."""
    return has_narratives(study) and study.part(_record_counties) is not None


def _cells(places: Places, measure: Measure) -> dict[str, np.ndarray]:
    """Gather a measure's exact values with what the gate needs to judge them."""
    value, basis = places.values[measure.name].to_numpy(), places.smallest_count(measure)
    low, high = [places.values[name].to_numpy() for name in measure.interval] or [np.full(len(value), np.nan)] * 2
    mark = places.marks[measure.name].to_numpy()
    basis, kind = np.floor(np.maximum(basis, 1)), np.full(len(value), measure.kind)
    return {"value": value, "low": low, "high": high, "basis": basis, "mark": mark, "kind": kind}


def _values(study: Study, measure: Measure, source: Source) -> Released:
    return _release(study, pd.DataFrame(_cells(study.part(load_places), measure)), source)


def _release(study: Study, cells: pd.DataFrame, source: Source, *, also: list[str] | None = None) -> Released:
    """Withhold what rests on a small count, and tell apart the reasons that a county has no ordinary value."""
    policy, derived = study.policy, ["value", "low", "high", *(also or [])]

    def explain(rows: pd.DataFrame) -> pd.DataFrame:
        value, mark, status = rows["value"].to_numpy(), rows["mark"].to_numpy(), rows["status"]
        is_rate = rows["kind"].isin(("rate", "gap"))
        cases = [
            (mark == marks.SMALL, WITHHELD, "a small count, given by the source as a range"),
            (mark == marks.SUPPRESSED, WITHHELD, "suppressed by the source"),
            (mark == marks.AUDITED, WITHHELD, "withheld to protect a small count"),
            (status == WITHHELD, WITHHELD, f"rests on a count of 1 to {policy.min_count - 1}"),
            (mark == marks.UNSTABLE, UNRELIABLE, "marked unreliable by the source"),
            (np.isnan(value), NO_DATA, ""),
            ((value == 0) & rows["kind"].isin(("rate", "count")), ZERO, ""),
            ((status == UNRELIABLE) & is_rate, UNRELIABLE, f"rests on fewer than {policy.min_reliable} events"),
        ]
        case = np.select([np.asarray(when) for when, _, _ in cases], range(len(cases)), len(cases))
        statuses, reasons = (pd.array([*(row[at] for row in cases), last], "str") for at, last in ((1, SHOWN), (2, "")))
        return rows.drop(columns=["basis", "mark", "kind"]).assign(
            status=statuses.take(case), reason=reasons.take(case)
        )

    return release_counts(cells, source, policy, count="basis", derived=derived, rates=True).derive(explain)


def _record_counties(study: Study) -> tuple[Factor, np.ndarray] | None:
    """Find the factor that places the most records on the map, and each of its levels' row among the counties."""
    index, best, placed = study.part(load_places).values.index, None, 0
    for name, factor in study.part(Narratives).factors.items():
        if name == "county" or ("fips" in name.lower() and "state" not in name.lower()):
            rows = index.get_indexer(find_counties(pd.Series(factor.levels)))
            if (count := int((rows[factor.codes] >= 0).sum())) > placed:
                best, placed = (factor, rows), count
    return best


def _shares(study: Study, subject: Subject, where: Where) -> tuple[Released, Measure]:
    narratives, policy = study.part(Narratives), study.policy
    if not (found := study.part(_record_counties)):
        raise MissingPartError("The records have no county codes or names. Rebuild with a column of county FIPS codes.")
    (factor, rows), selection, outcome = found, narratives.select(where), find_outcome(study, subject)
    at, size = rows[factor.codes[selection.counted]], len(study.part(load_places).values)
    records = np.bincount(at + 1, minlength=size + 1)
    mentions = np.bincount(at[outcome.mentioned[selection.counted].astype(bool)] + 1, minlength=size + 1)
    present = np.flatnonzero(records[1:])
    if not len(present):
        raise NoAnswerError("None of the records that match these filters has a county.")
    released = release_shares(
        {"row": present}, mentions[None, present + 1], records[present + 1], selection.source, policy
    )

    def spread(shares: pd.DataFrame) -> pd.DataFrame:
        status = shares["status"].mask(shares["share"] == 0, ZERO)
        reasons = {
            WITHHELD: f"rests on a count of 1 to {policy.min_count - 1}",
            UNRELIABLE: "too few records to be precise",
        }
        shares = shares.assign(value=shares["share"], status=status, reason=status.map(reasons)).set_index("row")
        shares = shares[["value", "low", "high", "status", "reason"]].reindex(range(size))
        return shares.fillna({"status": NO_DATA, "reason": ""})

    lost = f"Left out: {policy.count_in_words(int(records[0]))} {narratives.noun} with no county on the map. "
    lost += "A name that several states share needs its state, as in “Cook, IL”, or a FIPS code."
    notes = (outcome.definition, f"Counties are from the column “{factor.column}”.", *[lost] * bool(records[0]))
    return released.derive(spread).described(notes=notes), Measure(
        "share", f"Share that mention {outcome.phrase}", "value"
    )


def _trend(table: pd.DataFrame, *, logged: bool) -> dict[str, float] | None:
    """Fit the population-weighted line through the released values."""
    x, y, weights = table[["index", "value", "residents"]].to_numpy(dtype=float).T
    y = np.log10(np.where(y > 0, y, np.nan)) if logged else y
    both = np.isfinite(x + y) & (weights > 0)
    if both.sum() < 3 or not np.ptp(x[both]) or not np.ptp(y[both]):
        return None
    (xx, xy), (_, yy) = np.cov(x[both], y[both], aweights=weights[both])
    intercept = np.average(y[both] - xy / xx * x[both], weights=weights[both])
    return {"slope": xy / xx, "intercept": intercept, "r": xy / np.sqrt(xx * yy), "n": int(both.sum())}


def _finding(
    table: pd.DataFrame, x: Measure, y: Measure, shows: Shows, trend: dict[str, float] | None, place: str
) -> str:
    if shows == "both":
        if not trend:
            return f"Too few counties{place} have both values to compare them."
        r = trend["r"]
        way = "is about the same" if abs(r) < 0.1 else f"tends to be {'higher' if r > 0 else 'lower'}"
        index = lower_first(x.label)
        where = f"in the more segregated ones, by {index}" if rises_with_segregation(x) else f"where {index} is higher"
        return (
            f"Across {trend['n']:,} counties{place}, “{y.label}” {way} {where} "
            f"(correlation {r:.2f}, weighted by population), before adjusting for anything."
        )
    measure, column = (x, "index") if shows == "index" else (y, "value")
    values = table[column].dropna()
    if values.empty:
        return f"No county{place} has a value of “{measure.label}” that can be shown."
    write = "{:.1%}".format if measure.name == "share" else number
    name = f"“{measure.label}”" + " (higher is more segregated)" * rises_with_segregation(measure)
    sentence = f"{name} has a median of {write(values.median())} over {plural(len(values), 'county')}{place}"
    sentence += " that can be shown" * bool(shows != "index" and (table["status"] == WITHHELD).any())
    # The extremes of small counties are mostly noise.
    large = table[table["residents"] >= 100_000]
    large = large if shows == "index" else large[large["status"] == SHOWN]
    if large[column].count() > 1:
        top = large.loc[large[column].idxmax()]
        highest = "the most segregated is" if rises_with_segregation(measure) else "it is highest in"
        sentence += f". Of those with 100,000 residents or more, {highest} {top['county']}, {top['state']}"
        sentence += f" ({write(top[column])})"
    return f"{sentence}."
