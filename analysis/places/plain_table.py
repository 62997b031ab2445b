"""Any one table as the input of a model, with no study."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.cells import find_column
from .county_rows import locate_rows
from .geography import RECODED, states_of
from .joined import STATE
from .marks import read_numbers
from .measures import Measure
from .names import one_spelling, plural
from .outcomes import crude_rate, log_rate
from .question import Posed
from .sample import Specification
from .segregation import INDICES, measure_segregation
from .tracts import census_2010


def pose_on_table(table: pd.DataFrame, asked: Specification, *, population: str | None = None) -> Posed:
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
        if STATE in (asked.fixed_effects, asked.cluster) and STATE not in table.columns.str.lower():
            table = table.assign(**{STATE: states_of(fips).to_numpy()})
        if asked.exposure in INDICES and asked.exposure not in table.columns.str.lower():
            indices = measure_segregation(census_2010())
            table = table.assign(**{asked.exposure: indices[asked.exposure].reindex(fips).to_numpy()})
            notes.append(f"'{asked.exposure}' is from the 2010 Census.")

    def found(name: str) -> str:
        return find_column(table.columns, name)

    spec = replace(
        asked,
        outcome=found(asked.outcome),
        exposure=found(asked.exposure),
        controls=tuple(map(found, asked.controls)),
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
        name = f"{spec.outcome} per 100,000"
        outcome = Measure(name, name, "rate", log=f"{name} (log)")
        columns |= {name: crude_rate(count, people), outcome.log: log_rate(count, people)}
        spec = replace(spec, outcome=outcome.log)
    exposure = Measure(spec.exposure, spec.exposure, "value")
    return Posed(pd.DataFrame(columns), spec, np.ones(len(table), dtype=bool), outcome, exposure, tuple(notes))


def _numbers(cells: pd.Series) -> np.ndarray:
    if (read := read_numbers(cells)) is None:
        raise InputError(
            f"Column '{cells.name}' does not hold numbers. A column of categories can be the fixed effects."
        )
    return read[0]
