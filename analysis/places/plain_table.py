"""Any one table as the input of a model, with no study."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.cells import find_column, plain_name
from ..text.prose import plural
from .county_rows import locate_rows
from .geography import RECODED, states_of
from .joined import STATE
from .kinds import RATES
from .marks import read_numbers
from .measures import Measure
from .names import one_spelling, says
from .outcomes import crude_rate, log_rate
from .question import Posed
from .sample import Specification
from .segregation import INDICES, measure_segregation
from .tracts import census_2010


def pose_on_table(
    table: pd.DataFrame, asked: Specification, *, without: Sequence[str] = (), population: str | None = None
) -> Posed:
    """Find and read the columns. With a `population`, the outcome is a count and its log rate is modelled.

    Where the rows have county codes, totals are set aside, and `state` and the 2010 indices count as columns.
    """
    table, notes = table.rename(columns=str).reset_index(drop=True), []
    table.attrs.pop("labels", None)
    if rows := locate_rows(table, by_name=False):
        table, notes = rows.table, [note for note in rows.notes if not note.startswith("Kept")]
        if repeats := int(rows.fips.duplicated().sum()):
            notes.append(f"{plural(repeats, 'row')} repeat a county, and each counts as an observation.")
        fips = pd.Index(rows.fips.replace(RECODED))
        named = (asked.outcome, asked.exposure, *asked.controls, *asked.keep, *asked.also_select_on)
        wanted = {plain_name(name) for name in (*named, asked.fixed_effects, asked.cluster) if name}
        lacking = wanted - set(map(plain_name, table.columns))
        if STATE in lacking:
            table = table.assign(**{STATE: states_of(fips).to_numpy()})
        if borrowed := [name for name in INDICES if plain_name(name) in lacking]:
            indices = measure_segregation(census_2010()).reindex(fips)
            table = table.assign(**{name: indices[name].to_numpy() for name in borrowed})
            notes.append(f"From the 2010 Census: {', '.join(borrowed)}.")

    def found(name: str) -> str:
        return find_column(table.columns, name)

    unwanted = set(map(found, without))
    spec = replace(
        asked,
        outcome=found(asked.outcome),
        exposure=found(asked.exposure),
        controls=tuple(name for name in map(found, asked.controls) if name not in unwanted),
        keep=tuple(map(found, asked.keep)),
        also_select_on=tuple(map(found, asked.also_select_on)),
        fixed_effects=asked.fixed_effects and found(asked.fixed_effects),
        weights=asked.weights and found(asked.weights),
        cluster=asked.cluster and found(asked.cluster),
    )
    numeric = (spec.outcome, spec.exposure, *spec.controls, *spec.keep, *spec.also_select_on, spec.weights)
    columns = {name: one_spelling(table[name]).to_numpy() for name in (spec.fixed_effects, spec.cluster) if name}
    columns |= {name: _numbers(table[name]) for name in numeric if name}
    outcome = Measure(spec.outcome, spec.outcome, "value")
    if population:
        count, people = columns[spec.outcome], _numbers(table[found(population)])
        if over := np.count_nonzero(count > people):
            if over > np.count_nonzero(count <= people):
                raise InputError(f"'{spec.outcome}' is above '{population}' in most rows. Are the two swapped?")
            notes.append(f"'{spec.outcome}' is above '{population}' in {plural(int(over), 'row')}, so no rate is made.")
            count = np.where(count > people, np.nan, count)
        if says(spec.outcome, RATES) and (count % 1 > 0).any():
            raise InputError(f"'{spec.outcome}' is a rate already. Leave out the population, or name the count.")
        name = f"{spec.outcome} per 100,000"
        outcome = Measure(name, name, "rate", log=f"{name} (log)")
        columns |= {name: crude_rate(count, people), outcome.log: log_rate(count, people)}
        spec = replace(spec, outcome=outcome.log)
    exposure = Measure(spec.exposure, spec.exposure, "index" if spec.exposure in INDICES else "value")
    return Posed(pd.DataFrame(columns), spec, np.ones(len(table), dtype=bool), outcome, exposure, tuple(notes))


def _numbers(cells: pd.Series) -> np.ndarray:
    if (read := read_numbers(cells)) is None:
        raise InputError(
            f"Column '{cells.name}' does not hold numbers. A column of categories can be the fixed effects."
        )
    return read[0]
