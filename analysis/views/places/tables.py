"""Segregation by county, and what became of each file."""

import pandas as pd

from ...disclosure.gate import release_public
from ...places.geography import counties
from ...places.segregation import Tracts, measure_segregation
from ...released import Released, Source
from ...study.places import load_places
from ...study.study import Study
from ...text.prose import plural

INDEX_METHOD = (
    "Indices compare each county's census tracts with the county as a whole, from 0 (every tract has the county's "
    "mix) to 1 (no tract is mixed). Relative diversity is the share of the county's diversity, the chance that two "
    "residents differ in group, that lies between tracts. Theil's H does the same with entropy. Dissimilarity is the "
    "share of residents who would have to move to even out the tracts, over the most there could be. Isolation is the "
    "share of a group's neighbours who are in the group, and exposure the share who are White. The groups are "
    "Hispanic residents, and non-Hispanic White, Black, Asian or Pacific Islander, and all other residents. A county "
    "with one populated tract has no value."
)


def segregation(tracts: Tracts, *, name: str) -> Released:
    """Give a row a county, with every index."""
    table = measure_segregation(tracts)
    table = table.join(counties()[["name", "state"]].rename(columns={"name": "county"})).reset_index()
    single, unknown = int((table["populated_tracts"] < 2).sum()), int(table["county"].isna().sum())
    notes = [f"No index for {plural(single, 'county')} with fewer than two populated tracts."] * bool(single)
    notes += [f"Not on the map, so without a name: {plural(unknown, 'county')}."] * bool(unknown)
    return release_public(table, Source(name)).described(
        title="Segregation by county",
        finding=f"Measured {plural(len(table), 'county')} from {plural(len(tracts.county), 'tract')}.",
        notes=(*tracts.notes, *notes),
        method=INDEX_METHOD,
    )


def county_tables(study: Study) -> Released:
    """Give a row for the tract counts and for each county table: what it offers, and what was set aside."""
    places, rows = study.part(load_places), []
    for at, report in enumerate(places.reports):
        own = [measure for measure in places.measures.values() if measure.table == report.name]
        rows.append(
            {"table": report.name, "kind": "counties" if at else "tracts", "counties": report.counties}
            | {"outcomes": [measure.label for measure in own if measure.kind in ("rate", "gap")]}
            | {"other_columns": sum(measure.kind == "value" for measure in own), "notes": list(report.notes)}
        )
    return release_public(pd.DataFrame(rows), Source(study.title)).described(
        title="County data",
        finding=f"This study has tract counts ({rows[0]['table']}) and {plural(len(rows) - 1, 'county table')}.",
        notes=tuple(f"{report.name}: {note}" for report in places.reports for note in report.notes),
    )
