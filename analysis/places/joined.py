"""Everything that a study knows about counties: the indices, joined to each of its tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text.cells import find_column, plain_name
from ..text.prose import plural, some, upper_first
from . import covid_study, kinds
from .choices import CountyFile
from .county_table import tidy_counties
from .geography import counties, states_of
from .marks import SMALL
from .measures import RESIDENTS, Kind, Measure, Measured, find_measures
from .names import named
from .segregation import INDICES, Tracts, measure_segregation

CENSUS = "2010 Census"
STATE = "state"


@dataclass(frozen=True)
class TableReport:
    """What became of one file."""

    name: str
    counties: int
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Places:
    """A row for every county on the map or in any table, so that no join loses one."""

    values: pd.DataFrame
    marks: pd.DataFrame
    measures: dict[str, Measure]
    reports: tuple[TableReport, ...]
    """The tract counts first, then each county table."""

    @cached_property
    def states(self) -> pd.Series:
        """Each row's state."""
        return states_of(self.values.index)

    @cached_property
    def with_states(self) -> pd.DataFrame:
        """The values in one block, as models read them, beside a `state` column."""
        return self.values.copy().assign(**{STATE: self.states.astype("category")})

    def of_kind(self, *wanted: Kind) -> list[str]:
        """Name the measures of some kinds, in the order of the kinds."""
        return [name for kind in wanted for name, measure in self.measures.items() if measure.kind == kind]

    def find(self, wanted: str) -> Measure:
        """Look a measure up by its column, its label, or the column of its logarithm."""
        if wanted in self.measures:
            return self.measures[wanted]
        for measure in self.measures.values():
            if plain_name(wanted) in (plain_name(measure.label), plain_name(measure.log or measure.name)):
                return measure
        return self.measures[find_column(self.measures, wanted)]

    def smallest_count(self, measure: Measure) -> np.ndarray:
        """The least number of people above zero that each county's value reveals; NaN where it reveals none."""
        counts = [self.values[name].to_numpy() for name in measure.counts]
        counts += [np.where(self.marks[name] == SMALL, 1, np.nan) for name in measure.counts]
        for count, population in zip(measure.counts, measure.populations, strict=False):
            people = self.values[population].to_numpy()
            counts += [people, people - self.values[count].to_numpy()]
        revealed = np.array([np.full(len(self.values), np.nan), *counts])
        return np.fmin.reduce(np.where(revealed > 0, revealed, np.nan))


def assemble(tracts: Tracts, tables: Sequence[tuple[CountyFile, pd.DataFrame]] = (), *, source: str = CENSUS) -> Places:
    """Measure segregation, and join each table to it by county."""
    indices = measure_segregation(tracts).rename(columns={"population": RESIDENTS})
    measures = {name: Measure(name, label, "index", table=source) for name, label in INDICES.items()}
    measures[RESIDENTS] = Measure(RESIDENTS, "Residents", "population", table=source)
    single = int((indices["populated_tracts"] < 2).sum())
    notes = (
        (*tracts.notes, f"No index for {plural(single, 'county')} with one populated tract.")
        if single
        else tracts.notes
    )
    reports = [TableReport(source, len(indices), (*notes, *_unmatched(indices.index, counties().index, "the map")))]
    values, marks = [indices[list(measures)].astype(float)], []

    for file, table in tables:
        try:
            found = _measure(file, table, indices[RESIDENTS])
        except InputError as error:
            raise InputError(f"{file.file.name}: {error}") from None
        taken = {STATE, *(name for frame in values for name in frame)}
        keys = {name: f"{file.title}: {name}" if name in taken else name for name in found.values}
        values.append(found.values.rename(columns=keys))
        marks.append(found.marks.rename(columns=keys))
        labels = {measure.label for measure in measures.values()}
        measures |= {
            keys[m.name]: _in_study(m, keys, file, table.attrs.get("labels", {}), labels) for m in found.measures
        }
        unmatched = _unmatched(found.values.index, indices.index, "the tract counts")
        earlier = (
            _unmatched(found.values.index, v.index, f"'{r.name}'")
            for v, r in zip(values[1:], reports[1:], strict=False)
        )
        notes = (*found.notes, *unmatched, *(note for some_notes in earlier for note in some_notes))
        reports.append(TableReport(file.title, len(found.values), notes))

    index = counties().index.append([frame.index for frame in values]).unique().sort_values()
    joined = pd.concat([frame.reindex(index) for frame in values], axis=1)
    why = pd.concat([pd.DataFrame(index=index), *(frame.reindex(index, fill_value=0) for frame in marks)], axis=1)
    return Places(joined, why.reindex(columns=joined.columns, fill_value=0).astype(np.int8), measures, tuple(reports))


def _measure(file: CountyFile, table: pd.DataFrame, residents: pd.Series) -> Measured:
    labels = table.attrs.get("labels", {})
    # County Health Rankings names its columns v015_numerator and so on, and only their labels say what they hold.
    table = table.rename(columns={name: labels[name] for name in named(labels, r"v\d{3} .*")})
    table.attrs.pop("labels", None)
    tidy = tidy_counties(table, column=file.county or None)
    if covid_study.is_covid_study(tidy.values.columns):
        return covid_study.describe_covid_study(tidy, labels)
    names = tidy.values.columns
    counts = {find_column(names, count): find_column(names, people) for count, people in file.counts.items()}
    not_counts = [find_column(names, name) for name in file.not_counts]
    return find_measures(tidy, residents=residents, counts=counts, not_counts=not_counts)


def _in_study(
    measure: Measure, keys: dict[str, str], file: CountyFile, labels: dict[str, str], taken: set[str]
) -> Measure:
    """Point a table's measure at the joined columns, and label it so that it reads well beside other tables'."""
    label, group = measure.label, measure.group
    if label == measure.name:
        label = labels.get(label) or label.replace("_", " ").removesuffix(" raw value")
        if measure.kind == "value" and ": " in label:
            group, label = label.split(": ", 1)
        if not kinds.stem(label):
            label = f"{file.title} {label.lower().removeprefix('number of ')}"
        label = upper_first(label)
    if label in taken:
        label = f"{label} ({file.title}, {measure.name})"
    taken.add(label)
    return replace(
        measure,
        name=keys[measure.name],
        label=label,
        group=group or file.title,
        counts=tuple(keys[name] for name in measure.counts),
        populations=tuple(keys[name] for name in measure.populations),
        interval=tuple(keys[name] for name in measure.interval),
        log=keys.get(measure.log, ""),
        index=keys.get(measure.index, measure.index),
        table=file.title,
        simulated=file.simulated and measure.kind != "population",
        true_effect=file.true_effects.get(measure.counts[0]) if measure.kind == "rate" and measure.counts else None,
    )


def _unmatched(fips: pd.Index, known: pd.Index, where: str) -> tuple[str, ...]:
    missing = fips.difference(known)
    return (f"Not in {where}: {plural(len(missing), 'county')} ({some(list(missing))}).",) if len(missing) else ()
